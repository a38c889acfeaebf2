"""A thousand small channels in one process: its memory once every channel has judged articles.

Subscribers share feeds, so each channel holds its own sample of one week of 20,000 articles.
"""

import argparse
import random
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks.scale_process import FilterProcess, usage
from benchmarks.scale_stream import DATA, Material, Stream, store
from newsift import NoveltyFilter
from newsift.filter.novelty_filter import in_batches
from newsift.records import Arrival

WEEK = 20_000


def judge(novelty_filter: NoveltyFilter, arrivals: Sequence[Arrival]) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    for batch in in_batches(arrivals):
        novelty_filter.commit(batch, novelty_filter.decide(batch))
    return time.perf_counter() - wall, time.process_time() - cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--channels", type=int, default=1000)
    parser.add_argument("--each", type=int, default=500, help="articles in each channel")
    parser.add_argument("--rounds", type=int, default=12, help="of one article for each channel")
    options = parser.parse_args()
    stream, dice = Stream(Material(DATA), WEEK), random.Random(0)
    week, names = stream.articles(0, WEEK), [f"channel-{number}" for number in range(options.channels)]
    with tempfile.TemporaryDirectory() as state:
        with NoveltyFilter(state) as novelty_filter, novelty_filter.memory.transaction():
            for name in names:
                sample = sorted(dice.sample(week, options.each), key=stream.arrived)
                store(novelty_filter, stream, sample, name)
        now = stream.arrived(week[-1])
        with FilterProcess(Path(state)) as process:
            rounds = []
            for number in range(options.rounds):
                articles = stream.articles(WEEK + number * len(names), len(names))
                arrivals = [Arrival(*pair, now) for pair in zip(articles, names, strict=True)]
                rounds.append(process.call(judge, arrivals))
            used = process.call(usage)
    (wall, cpu), (last_wall, last_cpu) = rounds[0], rounds[-1]
    print(f"{len(names):,} channels, {used['articles']:,} articles: peak memory {used['peak MB']:.0f} MB")
    print(f"First round, which loads every channel: {wall:.1f} s ({cpu:.1f} s of CPU)")
    print(f"Last round: {len(names) / last_wall:.0f} a second ({len(names) / last_cpu:.0f} a CPU second)")


if __name__ == "__main__":
    main()
