"""A million articles in one channel beside ten thousand: speed, memory, restart and recall.

Both channels hold the same ten thousand articles and then judge the same later ones. The large one also
holds the older articles of `scale_filler`. Each window is exactly full, so articles expire as fast as they
come. The two filters run in processes of their own, with state on disk, and take turns. The cross-encoder is
left out: its cost does not depend on size, and would hide the search's.

The million takes 3 GB of disk. With `--folder` it is kept, and a later run goes on from where the stream
stood. `--queries 0` leaves only the timings.
"""

import argparse
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.scale_filler import fill
from benchmarks.scale_process import FilterProcess, timed_sift, total, usage, without_reading
from benchmarks.scale_recall import measure_recall
from benchmarks.scale_stream import DATA, Material, Stream, store
from newsift import Article, NoveltyFilter
from newsift.records import DEFAULT_CHANNEL

SMALL = 10_000
TURN = 1024
ALONE = 300
_NEXT = "benchmark/next"


class Trial:
    def __init__(self, material: Material, size: int, first: int, state: Path) -> None:
        """`first` is the number of the first article to be judged."""
        self.size = size
        self.state = state
        self.stream = Stream(material, size, reach=SMALL)
        self.clock = Stream(None, size).arrived
        with NoveltyFilter(state) as novelty_filter, novelty_filter.memory.transaction():
            self._next = int(novelty_filter.positions.get(_NEXT) or 0)
            if not self._next:
                fill(novelty_filter, self.stream, range(first - size, first - SMALL))
                self._next = first - SMALL
                store(novelty_filter, self.stream, self.take(SMALL), DEFAULT_CHANNEL)
                _mark(novelty_filter, self._next)
        self.timings = []

    def take(self, count: int) -> list[Article]:
        self._next += count
        return self.stream.articles(self._next - count, count)

    def start(self, stack: ExitStack, device: str) -> None:
        articles, began = self.take(1), time.perf_counter()
        self.process = stack.enter_context(FilterProcess(self.state, clock=self.clock, device=device))
        self.process.call(without_reading)
        self.process.call(timed_sift, articles)
        wall, used = time.perf_counter() - began, self.process.call(usage)
        print(f"{used['articles']:,} articles: first verdict after {wall:.1f} s ({used['cpu']:.1f} s of CPU)")

    def sift(self, count: int, *size: int) -> list:
        articles = self.take(count)
        self.process.call(_mark, self._next)
        return self.process.call(timed_sift, articles, *size)

    def report(self) -> None:
        wall, cpu, count = total(self.timings)
        alone = np.percentile(self.sift(ALONE, 1), 99, axis=0) * 1000
        slowest, used = np.max(self.timings, axis=0), self.process.call(usage)
        print(
            f"{used['articles']:,} articles: {count / wall:.0f} a second ({count / cpu:.0f} a CPU second);"
            f" slowest batch {slowest[0]:.2f} s ({slowest[1]:.2f} of CPU);"
            f" one at a time, p99 {alone[0]:.0f} ms ({alone[1]:.0f} of CPU);"
            f" peak memory {used['peak MB']:.0f} MB; disk {used['disk MB']:.0f} MB"
        )

    def recall(self, count: int, device: str) -> None:
        articles = self.stream.articles(self._next, count)
        clock = partial(_standing, self.stream.arrived(articles[0]))
        with NoveltyFilter(self.state, clock=clock, device=device) as novelty_filter:
            without_reading(novelty_filter)
            print(f"Exact search's sources found among {self.size:,} articles")
            for line in measure_recall(novelty_filter, self.stream, articles):
                print(f"  {line}")


def compare(trials: Sequence[Trial], options: argparse.Namespace) -> None:
    with ExitStack() as stack:
        for trial in trials:
            trial.start(stack, options.device)
            trial.sift(options.warm_up)
        for _ in range(options.turns):
            for trial in trials:
                trial.timings += trial.sift(TURN)
        for trial in trials:
            trial.report()
    small, large = (total(trial.timings) for trial in trials)
    print(f"Speed, large to small: {small.wall / large.wall:.2f} ({small.cpu / large.cpu:.2f} by CPU time)")


def _mark(novelty_filter: NoveltyFilter, number: int) -> None:
    novelty_filter.positions.put({_NEXT: b"%d" % number})


def _standing(moment: float, article: Article) -> float:
    return moment


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--articles", type=int, default=1_000_000)
    parser.add_argument("--folder", type=Path, help="keeps the states, for runs with the same --articles")
    parser.add_argument("--warm-up", type=int, default=2000, help="articles, to fill the caches")
    parser.add_argument("--turns", type=int, default=3, help=f"of {TURN} timed articles each; 0 for none")
    parser.add_argument("--queries", type=int, default=500, help="from the stream, for recall; 0 for none")
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    options = parser.parse_args()
    material = Material(DATA)
    with tempfile.TemporaryDirectory() as scratch:
        trials = [
            Trial(material, size, options.articles, (options.folder or Path(scratch)) / str(size))
            for size in (SMALL, options.articles)
        ]
        if options.turns:
            compare(trials, options)
        for trial in reversed(trials) if options.queries else ():
            trial.recall(options.queries, options.device)


if __name__ == "__main__":
    main()
