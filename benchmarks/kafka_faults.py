"""The fault trial at full size. Exits with 1 if a verdict is lost or doubled, or too many differ."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from tests.kafka.broker import Broker
from tests.kafka.trial import run_trial
from tests.support import corpus


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=10_000)
    parser.add_argument("--faults", type=int, default=27)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    articles = corpus(
        Path(os.environ.get("NEWSIFT_DATA", "../shared/data")), "reuters21578", options.articles
    )
    with tempfile.TemporaryDirectory() as folder, Broker(Path(folder) / "broker") as broker:
        found = run_trial(broker, Path(folder), articles, options.faults, options.seed, session_timeout=5)
    for name, value in found.items():
        print(f"{name}: {dict(value) if isinstance(value, dict) else value}")
    exact = (
        not (found["lost"] or found["twice"] or found["scored twice"]) and found["novel-documents complete"]
    )
    sys.exit(0 if exact and found["same as filter"] >= 0.995 else 1)


if __name__ == "__main__":
    main()
