"""Times every page and feed over a million stored verdicts, while more are being stored.

The store repeats one labelled stream of real feed items under fresh ids, in one channel, spread over the
30 days for which verdicts are kept. The labels stand in for the judge, which runs in another process than
the pages. Every hundredth verdict is in a single story. The reader has muted 20 stories and made 200
corrections.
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
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, wait
from contextlib import closing
from itertools import count, islice
from multiprocessing import get_context
from pathlib import Path
from statistics import median, quantiles
from urllib.parse import quote

from newsift import Article, Settings, Verdict
from newsift.config.watch import SettingsWatcher
from newsift.feeds.record import RECORD_FORMAT, FeedRecord, position_name
from newsift.records import DAY, Source, stable_id
from newsift.store.database import Database
from newsift.store.mutes import Mute, editing_mutes
from newsift.store.positions import Positions
from newsift.store.search import keep_up
from newsift.store.stories import Stories
from newsift.store.verdicts import VerdictLog
from newsift.training import feedback
from newsift.web.server import serve
from tests.web.running import children

STREAM = "streams/train/world-2023-09-26.jsonl.gz"
DAYS = 30
FEEDS = [f"https://wire{number}.example/rss" for number in range(400)]
LONG_STORY = "long"
SEARCHES = ["oil", "said", "bank rate", '"interest rates"', "zebra", "wheat tokyo strike", "of the in a to"]
BATCH = 2000
STORED_A_SECOND = 100


def stream_rows() -> list[dict]:
    with gzip.open(Path(os.environ.get("NEWSIFT_DATA", "../shared/data")) / STREAM, "rt") as lines:
        return list(map(json.loads, lines))


def verdicts(run: str) -> Iterator[Verdict]:
    rows = stream_rows()
    titles = {row["id"]: row["title"] for row in rows}
    for lap in (f"{run}/{number}" for number in count()):
        for at, row in enumerate(rows):
            kind = {"new": "new", "repeat": "redundant"}.get(row["label"], "update")
            earlier = row["of"] in titles and stable_id(row["of"], lap)
            name, feed = stable_id(row["id"], lap), FEEDS[at % len(FEEDS)]
            yield Verdict(
                id=name,
                channel="default",
                article=Article(id=name, title=row["title"], text=row["text"], url=row["url"], feed=feed),
                kind=kind,
                deliver=kind != "redundant",
                novelty=at % 50 / 100 + (kind != "redundant") / 2,
                story=LONG_STORY if at % 100 == 0 else stable_id(row["event"], lap),
                sources=[Source(earlier, titles[row["of"]], None, 0.8, earlier)] if earlier else [],
                new_sentences=[row["text"]] if kind != "redundant" else [],
                reason="Its label says so.",
            )


def fill(database: Database, state: Path, size: int) -> None:
    log, source, now, began = VerdictLog(database), verdicts("stored"), time.time(), time.thread_time()
    while (done := log.last_seq()) < size:
        arrived = now - DAYS * DAY * (1 - done / size)
        with database.transaction():
            log.append((each, arrived + at / 1000) for at, each in enumerate(islice(source, BATCH)))
            database.sql.execute("UPDATE verdicts SET stored = arrived WHERE seq > ?", (done,))
    print(f"making and storing a verdict: {(time.thread_time() - began) / size * 1000:.3f} ms of CPU")
    record = FeedRecord(v=RECORD_FORMAT, title="Wire", last_success=now, last_new_item=now, next_poll=now)
    Positions(database).put({position_name(feed): record.to_bytes() for feed in FEEDS})
    stories = Stories(database)
    with editing_mutes(state) as mutes:
        mutes |= dict.fromkeys(stories.top("default", 100)[5::5], Mute("default", "A story"))
    for each in stories.at(stories.in_channel("default", delivered=False, count=200)):
        feedback.store(database, each.verdict, state, deliver=True)


def index(database: Database) -> None:
    began, indexed = time.thread_time(), 0
    while added := keep_up(database):
        indexed += added
    if indexed:
        print(f"indexing a verdict for search: {(time.thread_time() - began) / indexed * 1000:.3f} ms of CPU")


def addresses(database: Database) -> dict[str, list[str]]:
    last = VerdictLog(database).last_seq()
    query = "SELECT seq, id, story FROM verdicts WHERE seq >= ? AND kind = ? LIMIT 1"
    places = random.Random(0).sample(range(last - BATCH), 200)
    updates, repeats = (
        [database.sql.execute(query, (place, kind)).fetchone() for place in places]
        for kind in ("update", "redundant")
    )
    return {
        "front page": ["/"],
        "after a day away": [f"/?since={last - last // DAYS}"],
        "latest": [f"/channels/default/latest?before={seq}" for seq, _, _ in updates],
        "held back": ["/channels/default/held-back"],
        "story": [f"/stories/{story}" for _, _, story in updates],
        "longest story": [f"/stories/{LONG_STORY}"],
        "repeats": [f"/stories/{story}/repeats" for _, _, story in repeats],
        "verdict": [f"/verdicts/{verdict}" for _, verdict, _ in repeats],
        "search": [f"/search?q={quote(words)}&channel=default" for words in SEARCHES],
        "pasted headline": [f"/search?q={quote(row['title'])}" for row in stream_rows()],
        "corrections": ["/channels/default/corrections"],
        "feeds": ["/feeds"],
        "problems": ["/problems"],
        "Atom": ["/channels/default.atom"],
        "JSON Feed": ["/channels/default.json"],
        "held-back Atom": ["/channels/default/held-back.atom"],
        "digest Atom": ["/channels/default/digest.atom"],
    }


def processor_seconds(pid: int) -> float:
    """Of all its threads, on Linux. Unlike the time that passes, other work on the machine adds little."""
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(each.read_text().split()[0]) for each in threads) / 1e9


def visit(url: str, server: int, paths: dict[str, list[str]], rounds: int) -> dict[str, list[tuple]]:
    """Each request's milliseconds, on the clock and of the server's CPU. Runs in a process of its own."""
    results = defaultdict(list)
    for number in range(rounds):
        for name, choices in paths.items():
            used, began = processor_seconds(server), time.perf_counter()
            urllib.request.urlopen(url + choices[number % len(choices)]).read()
            results[name].append(
                ((time.perf_counter() - began) * 1000, (processor_seconds(server) - used) * 1000)
            )
    return results


def measure(state: Path, size: int, rounds: int) -> None:
    settings = Settings(feeds=[{"url": feed} for feed in FEEDS])
    with closing(Database(state, judging=True)) as database:
        log = VerdictLog(database)
        if log.last_seq() < size:
            fill(database, state, size)
        index(database)
        stored, paths = log.last_seq(), addresses(database)
        with serve(SettingsWatcher(lambda: settings, []), state, "127.0.0.1:0") as url:
            urllib.request.urlopen(f"{url}/healthz").read()
            (server,) = children(os.getpid())
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                visits, source = pool.submit(visit, url, server, paths, rounds), verdicts(str(stored))
                while wait([visits], timeout=1).not_done:
                    log.append((each, time.time()) for each in islice(source, STORED_A_SECOND))
    sizes = {file.name: f"{file.stat().st_size / 1e9:.2f} GB" for file in sorted(state.glob("*.sqlite"))}
    print(f"{stored:,} verdicts stored {sizes}; load average {os.getloadavg()[0]:.1f}")
    print(f"ms, {rounds} requests each: first, median and p95 on the clock, then of the server's CPU")
    for name, results in visits.result().items():
        figures = [
            figure
            for times in zip(*results, strict=True)
            for figure in (times[0], median(times), quantiles(times, n=20, method="inclusive")[-1])
        ]
        print(f"{name:20}", *(f"{figure:8.0f}" for figure in figures))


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
