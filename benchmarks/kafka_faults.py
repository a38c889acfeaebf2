"""The fault trial on three brokers. Exits with 1 if a verdict is lost or doubled, or too many differ."""

import argparse
import os
import random
import sys
import tempfile
from collections import Counter
from contextlib import nullcontext
from itertools import chain, count, cycle
from pathlib import Path

from tests.kafka.broker import replicated
from tests.kafka.faults import ON_ALL_BROKERS, ON_ONE_BROKER, ON_WORKERS
from tests.kafka.trial import run_trial, short_articles

_ON_BROKERS = (*ON_ONE_BROKER, *["kill leader"] * 3, ON_ALL_BROKERS)


def plan(faults, chance):
    """Rounds that take turns: a fault on each kind of worker at once, then one on the brokers."""

    def endless(kinds):
        while True:
            yield from chance.sample(kinds, len(kinds))

    on_workers = [
        endless([fault for fault in ON_WORKERS if fault.endswith(role)])
        for role in ("novelty", "relevance", "crawl")
    ]
    rounds, sources = [], cycle([on_workers, [endless(_ON_BROKERS)]])
    while left := faults - sum(map(len, rounds)):
        rounds.append([next(each) for each in next(sources)[:left]])
    return rounds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--articles-per-fault", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--folder", type=Path, help="a new folder that keeps the logs and the brokers' data")
    options = parser.parse_args()
    data = Path(os.environ.get("NEWSIFT_DATA", "../shared/data"))
    articles = short_articles(data, options.articles_per_fault * options.faults)
    rounds, numbers = plan(options.faults, random.Random(options.seed)), count(1)

    def progress(together, seconds):
        print(f"{next(numbers)} of {len(rounds)}: {', '.join(together)}: {seconds:.1f} s", file=sys.stderr)

    with (
        nullcontext(options.folder) if options.folder else tempfile.TemporaryDirectory() as folder,
        replicated(Path(folder)) as brokers,
    ):
        found = run_trial(
            brokers, Path(folder), articles, rounds, options.seed,
            session_timeout=10, poll_seconds=15, progress=progress,
        )  # fmt: skip
    for name, value in (found | {"faults": Counter(chain(*rounds))}).items():
        print(f"{name}: {f'{value.total()} {dict(value)}' if isinstance(value, Counter) else value}")
    exact = not (found["lost"] or found["twice"] or found["scored twice"])
    complete = found["novel-documents complete"] and found["subscriber got the same"]
    sys.exit(0 if exact and complete and found["same as filter"] >= 0.995 else 1)


if __name__ == "__main__":
    main()
