"""newsift beside what its users would build instead: `python -m benchmarks.speed`.

Every figure is a whole process, start-up included, with state on disk and default settings. newsift and
the tuned baseline get the same file, and so pay for their start over the same articles. The slices lie apart
from those that newsift was tuned on (the first 10,000 Reuters and 1,000 Timeline17 articles).
"""

import argparse
import json
import os
import subprocess
import sys
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np

from benchmarks.labelled import DATA, ROOT
from newsift import NoveltyFilter
from newsift.encoder.reader import shared_reader
from newsift.feeds.files import read_articles
from newsift.records import Arrival
from newsift.stream.embedded import Pipeline

SLICES = {
    "streams/test/world-2023-12-13": (0, 1783),
    "streams/test/polish-2023-12-12": (0, 1006),
    "streams/test/chinese-2025-11-11": (0, 1291),
    "reuters21578": (10_000, 5000),
    "timeline17": (2000, 1000),
    "agnews_test": (0, 7600),
    "sogou_zh": (0, 800),
}
NEWSIFT = [sys.executable, "-m", "newsift"]
CONTENDER = [sys.executable, "-m", "benchmarks.contenders"]
REFERENCE = [sys.executable, DATA.parent / "reference_pipeline.py"]
TUNED = "tuned baseline"
ALONE = 500


def seconds(*command):
    start = time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, cwd=ROOT)
    if done.returncode:
        raise RuntimeError(done.stderr.strip().splitlines()[-1][:200])
    return time.perf_counter() - start


def written(articles, path):
    path.write_bytes(b"".join(msgspec.json.encode(each) + b"\n" for each in articles))
    return path


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


def through_run(articles, folder):
    """As JSON feeds of 100 items on loopback."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        feeds = []
        for start in range(0, len(articles), 100):
            items = [
                {"id": a.id, "title": a.title, "content_text": a.text} for a in articles[start : start + 100]
            ]
            feed = {"version": "https://jsonfeed.org/version/1.1", "title": "Feed", "items": items}
            (folder / f"{start}.json").write_text(json.dumps(feed))
            feeds += ["--feed", f"http://127.0.0.1:{server.server_port}/{start}.json"]
        try:
            return seconds(
                *NEWSIFT, "run", "--once", "--first-poll", "all", "--state", folder / "run", *feeds
            )
        finally:
            server.shutdown()


def race(articles, folder, options):
    """Articles a second. The plain baseline, which is slow on a CPU, gets an even sample of the slice."""

    def command(*words, share=1.0, last=()):
        part = articles[:: round(1 / share)]
        return lambda: len(part) / seconds(*words, written(part, folder / "articles.jsonl"), *last)

    entries = {
        "newsift filter": command(*NEWSIFT, "filter", "--state", folder / "state"),
        TUNED: command(*REFERENCE),
        "plain baseline": command(
            *REFERENCE, share=1 if options.device == "cuda" else 0.04, last=["--plain"]
        ),
        "Python, in bulk": command(*CONTENDER, "bulk"),
        "Python, one at a time": command(*CONTENDER, "singly"),
        "newsift run": lambda: len(articles) / through_run(articles, folder),
        "MinHash": command(*CONTENDER, "minhash"),
        "SemHash": command(*CONTENDER, "semhash"),
    }
    rates = {}
    for name, entry in list(entries.items())[: 2 if options.quick else None]:
        try:
            rates[name] = entry()
        except RuntimeError as error:
            print(f"  {name}: did not run: {error}")
    for name, rate in rates.items():
        print(f"  {name:<24}{rate:8.0f} a second {rate / rates[TUNED]:6.1f}x", flush=True)


def timed(work, *arguments):
    """Seconds on the clock and of CPU."""
    start = np.array([time.perf_counter(), time.process_time()])
    work(*arguments)
    return [time.perf_counter(), time.process_time()] - start


def in_process(articles, folder):
    """The second pass finds every pair answered, so it shows what a cross-encoder at no cost would leave."""
    reader = shared_reader("cuda" if os.environ["NEWSIFT_DEVICE"] == "cuda" else None)
    before = reader.pairs_read
    with NoveltyFilter(folder / "warm") as novelty_filter:
        novelty_filter.sift(articles[:-ALONE])
        times = [timed(novelty_filter.sift, [article]) for article in articles[-ALONE:]]
    print(f"  pairs read for an article: {(reader.pairs_read - before) / len(articles):.2f}")
    for name, (median, p99) in zip(("", " of CPU"), 1000 * np.percentile(times, [50, 99], 0).T, strict=True):
        print(f"  one article, warm memory: median {median:.1f} ms{name}, p99 {p99:.1f} ms{name}")
    before = reader.pairs_read
    with NoveltyFilter(folder / "again") as novelty_filter:
        _, cpu = timed(novelty_filter.sift, articles)
    again = reader.pairs_read - before
    print(f"  without the cross-encoder: {len(articles) / cpu:.0f} a CPU second ({again} pairs read anew)")


def into_channels(articles, folder, count=1000):
    with NoveltyFilter(folder / "channels") as novelty_filter:
        arrivals = [Arrival(each, f"c{number}", time.time()) for each in articles for number in range(count)]
        wall, cpu = timed(Pipeline(novelty_filter, lambda verdicts: None).judge, arrivals)
    print(f"{len(articles)} articles into {count:,} channels: {wall:.0f} s ({cpu:.0f} s of CPU)")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=list(SLICES))
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    parser.add_argument("--quick", action="store_true", help="only the command and the tuned baseline")
    parser.add_argument("--alone", action="store_true", help="only what is measured within this process")
    options = parser.parse_args()
    os.environ["NEWSIFT_DEVICE"] = options.device
    for words in () if options.alone else ("--help", "demo"):
        print(f"newsift {words}: {min(seconds(*NEWSIFT, words) for _ in range(3)):.2f} s")
    for name in options.corpora:
        start, count = SLICES[name]
        articles = list(read_articles(DATA / f"{name}.jsonl.gz", lambda error: None))[start : start + count]
        print(f"{name}: {len(articles)} articles")
        with TemporaryDirectory() as folder:
            if not options.alone:
                race(articles, Path(folder), options)
            if not options.quick:
                in_process(articles, Path(folder))
                if "world" in name:
                    into_channels(articles[:100], Path(folder))


if __name__ == "__main__":
    main()
