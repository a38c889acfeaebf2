"""Memory, disk and speed over many windows of simulated time, with default settings and state on disk.

The process's clock follows the stream, so the log of verdicts expires too. Ids and hashes are kept for 90
days, which is 13 windows: until then they add a little to the disk.
"""

import argparse
import tempfile
from collections.abc import Sequence
from pathlib import Path
from unittest.mock import patch

from benchmarks.scale_process import FilterProcess, Timing, timed_sift, total, usage, without_reading
from benchmarks.scale_stream import DATA, Material, Stream
from newsift import Article, NoveltyFilter
from newsift.filter.novelty_filter import in_batches


def live_through(novelty_filter: NoveltyFilter, articles: Sequence[Article], span: int) -> Timing:
    timings = []
    for batch in in_batches(articles):
        with patch("time.time", Stream(None, span).arrived(batch[0]).__float__):
            timings += timed_sift(novelty_filter, batch)
    return total(timings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--windows", type=int, default=16)
    parser.add_argument("--articles", type=int, default=6000, help="in each window")
    parser.add_argument("--unread", action="store_true", help="leaves the cross-encoder out")
    options = parser.parse_args()
    stream = Stream(Material(DATA), options.articles)
    print("window  remembered  memory MB  disk MB  a second  a CPU second")
    with tempfile.TemporaryDirectory() as state, FilterProcess(Path(state)) as process:
        if options.unread:
            process.call(without_reading)
        for window in range(options.windows):
            articles = stream.articles(window * stream.span, stream.span)
            wall, cpu, count = process.call(live_through, articles, stream.span)
            used = process.call(usage)
            print(
                f"{window + 1:6} {used['articles']:11} {used['MB']:10.0f} {used['disk MB']:8.0f}"
                f" {count / wall:9.0f} {count / cpu:13.0f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
