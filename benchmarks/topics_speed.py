"""What topics cost: `python -m benchmarks.topics_speed [ARTICLES]`."""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.topics_data import rows

TRAINING_SIZE = 10_000
ROUNDS = 3


def timed(folder: Path, *arguments: str) -> tuple[float, float]:
    """Seconds on the clock and of CPU, start-up included."""

    def cpu() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    clock, used = time.perf_counter(), cpu()
    done = subprocess.run(
        [sys.executable, "-m", "newsift", *arguments],
        cwd=folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )
    if done.returncode:
        sys.exit(done.stderr.decode())
    return time.perf_counter() - clock, cpu() - used


def write(path: Path, articles: list[dict]) -> None:
    path.write_text("".join(json.dumps(row) + "\n" for row in articles), "utf-8")


def main(folder: Path, count: int) -> None:
    wire = rows("reuters21578")
    # There are too few long articles, so bbc is repeated.
    for title, articles, label in (("long", rows("bbc") * 5, "sport"), ("wire", wire, "crude")):
        write(folder / "train.jsonl", articles[-TRAINING_SIZE:])
        clock, used = timed(folder, "topic", "train", "train.jsonl", "--label", label, "--out", "topic.json")
        print(
            f"training on {TRAINING_SIZE:,} {title} articles: {clock:.1f} s ({used:.1f} s of CPU)", flush=True
        )

    write(folder / "stream.jsonl", wire[:count])
    # At level 1 nothing is turned away, so the topic saves novelty no work.
    channels = {
        "no topic": "",
        "topic, min_level 1": 'topic = "topic.json"\nmin_level = 1',
        "topic, min_level 3": 'topic = "topic.json"',
    }
    times: dict[str, list[tuple[float, float]]] = {title: [] for title in channels}
    for _ in range(ROUNDS):
        for title, settings in channels.items():
            (folder / "newsift.toml").write_text(f"[channels.default]\n{settings}\n")
            times[title].append(timed(folder, "filter", "stream.jsonl", "--clock", "published"))
    best = {title: [min(column) for column in zip(*each, strict=True)] for title, each in times.items()}
    print(f"filter on {count:,} wire articles, best of {ROUNDS}")
    for title, (clock, used) in best.items():
        more = [value / base - 1 for value, base in zip((clock, used), best["no topic"], strict=True)]
        print(f"{title:19} {clock:5.1f} s ({more[0]:+.0%})  CPU {used:5.1f} s ({more[1]:+.0%})")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 10_000)
