"""Times every page and feed over a million stored verdicts, while articles are being judged.

The store repeats the real verdicts on 4,000 Reuters articles under fresh ids, all in one channel and one
day, with every hundredth in a single story. The rest of Reuters is then judged at full speed.
"""

import argparse
import gzip
import json
import os
import random
import tempfile
import time
import urllib.request
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from itertools import count
from multiprocessing import get_context
from pathlib import Path
from statistics import median, quantiles

from msgspec.structs import replace

from newsift import Article, NoveltyFilter, Settings, Verdict
from newsift.feeds.record import RECORD_FORMAT, FeedRecord, position_name
from newsift.filter.novelty_filter import in_batches
from newsift.index.search import SearchIndex
from newsift.records import stable_id
from newsift.web import serve

JUDGED_FOR_REAL = 4000
FEEDS = [f"https://wire{number}.example/rss" for number in range(400)]
LONG_STORY = "long"
SEARCHES = ["oil", "said", "bank+rate", "cocoa+bahia", "%22interest+rates%22", "zebra", "wheat+tokyo+strike"]


def reuters() -> list[Article]:
    file = Path(os.environ.get("NEWSIFT_DATA", "../shared/data")) / "reuters21578.jsonl.gz"
    with gzip.open(file, "rt") as lines:
        rows = [row for row in map(json.loads, lines) if row["title"] or row["text"]]
    return [
        Article(
            title=row["title"],
            text=row["text"],
            url=f"https://wire.example/{at}",
            feed=FEEDS[at % len(FEEDS)],
        )
        for at, row in enumerate(rows)
    ]


def copy(verdict: Verdict, lap: str, *, in_long_story: bool) -> Verdict:
    return replace(
        verdict,
        id=stable_id(verdict.id, lap),
        story=LONG_STORY if in_long_story else stable_id(verdict.story, lap),
        sources=[replace(source, verdict=stable_id(source.verdict, lap)) for source in verdict.sources],
    )


def fill(novelty_filter: NoveltyFilter, articles: list[Article], size: int) -> None:
    log = novelty_filter.log
    real = [verdict for verdict in novelty_filter.sift(articles) if verdict.kind != "seen"]
    costs = []
    while log.last_seq() < size:
        lap = str(log.last_seq())
        copies = [(copy(each, lap, in_long_story=at % 100 == 0), time.time()) for at, each in enumerate(real)]
        began = time.thread_time()
        for batch in in_batches(copies):
            log.append(batch)
        costs.append((time.thread_time() - began) / len(copies) * 1000)
    empty, full = median(costs[:5]), median(costs[-5:])
    print(f"storing a verdict: {empty:.3f} ms of CPU at first, {full:.3f} ms when full")
    record = FeedRecord(
        v=RECORD_FORMAT, last_success=time.time(), last_new_item=time.time(), next_poll=time.time()
    )
    novelty_filter.positions.put({position_name(feed): record.to_bytes() for feed in FEEDS})


def index(novelty_filter: NoveltyFilter, state: Path) -> None:
    began, indexed = time.thread_time(), 0
    while added := SearchIndex(state).keep_up(novelty_filter.database):
        indexed += added
    if indexed:
        print(f"indexing a verdict for search: {(time.thread_time() - began) / indexed * 1000:.3f} ms of CPU")


def addresses(novelty_filter: NoveltyFilter) -> dict[str, list[str]]:
    last = novelty_filter.log.last_seq()
    query = "SELECT seq, id, story FROM verdicts WHERE seq >= ? AND kind = ? LIMIT 1"
    places = random.Random(0).sample(range(last - JUDGED_FOR_REAL), 200)
    updates, repeats = (
        [novelty_filter.database.sql.execute(query, (place, kind)).fetchone() for place in places]
        for kind in ("update", "redundant")
    )
    return {
        "front page": ["/"],
        "older stories": [f"/channels/default?before={seq}" for seq, _, _ in updates],
        "held back": ["/channels/default/held-back"],
        "story": [f"/stories/{story}" for _, _, story in updates],
        "longest story": [f"/stories/{LONG_STORY}"],
        "repeats": [f"/stories/{story}/repeats" for _, _, story in repeats],
        "verdict": [f"/verdicts/{verdict}" for _, verdict, _ in repeats],
        "search": [f"/search?q={words}&channel=default" for words in SEARCHES],
        "feed health": ["/feeds"],
        "Atom": ["/channels/default.atom"],
        "JSON Feed": ["/channels/default.json"],
        "held-back Atom": ["/channels/default/held-back.atom"],
        "held-back JSON Feed": ["/channels/default/held-back.json"],
    }


def visit(url: str, paths: dict[str, list[str]], rounds: int) -> dict[str, list[tuple[float, int]]]:
    """Milliseconds and bytes for each request. Runs in a process of its own, as a browser would."""
    urllib.request.urlopen(f"{url}/healthz").read()
    results = defaultdict(list)
    for number in range(rounds):
        for name, choices in paths.items():
            began = time.perf_counter()
            size = len(urllib.request.urlopen(url + choices[number % len(choices)]).read())
            results[name].append(((time.perf_counter() - began) * 1000, size))
    return results


def measure(state: Path, size: int, rounds: int) -> None:
    articles = reuters()
    settings = Settings(feeds=[{"url": feed} for feed in FEEDS])
    with NoveltyFilter(state, config=settings) as novelty_filter:
        if novelty_filter.log.last_seq() < size:
            fill(novelty_filter, articles[:JUDGED_FOR_REAL], size)
        index(novelty_filter, state)
        stored, paths = novelty_filter.log.last_seq(), addresses(novelty_filter)
        with (
            serve(lambda: settings, state, "127.0.0.1:0") as url,
            ProcessPoolExecutor(1, get_context("spawn")) as pool,
        ):
            visits, began = pool.submit(visit, url, paths, rounds), time.perf_counter()
            # Each lap has a mark of its own, so that none of its articles is `seen`.
            stream = (
                replace(each, id=f"{stored}/{lap}/{each.id}", text=f"{each.text} ({stored + lap})")
                for lap in count()
                for each in articles[JUDGED_FOR_REAL:]
            )
            for batch in in_batches(stream):
                novelty_filter.sift(batch)
                if visits.done():
                    break
            speed = (novelty_filter.log.last_seq() - stored) / (time.perf_counter() - began)
    sizes = {file.name: f"{file.stat().st_size / 1e9:.2f} GB" for file in sorted(state.glob("*.sqlite"))}
    print(f"{stored:,} verdicts stored {sizes}; {speed:.0f} articles judged a second meanwhile")
    print(f"{'':20} {'first':>8} {'median':>8} {'p95':>8} {'kB':>8}   (ms, {rounds} requests each)")
    for name, results in visits.result().items():
        times = [each for each, _ in results]
        p95 = quantiles(times, n=20, method="inclusive")[-1]
        print(f"{name:20} {times[0]:8.1f} {median(times):8.1f} {p95:8.1f} {results[-1][1] / 1000:8.0f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--verdicts", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument(
        "--keep", type=Path, help="Build the store in this folder, and use it again next time."
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(options.keep or Path(scratch), options.verdicts, options.rounds)
