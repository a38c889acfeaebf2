"""Reads labelled sentence pairs: SNLI's own files, or JSON Lines with `a`, `b` and `label`."""

import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from newsift.errors import InputError, OnError, reading
from newsift.feeds.files import read_records

LABELS = ("entailment", "neutral", "contradiction")

_MIN_PAIRS = 20
_KEYS = (("a", "b"), ("sentence1", "sentence2"), ("premise", "hypothesis"))
_SPLITS = {"train": "train", "dev": "dev", "val": "dev", "validation": "dev", "test": "test"}


class NliPair(NamedTuple):
    premise: str
    hypothesis: str
    label: int


class Splits(NamedTuple):
    train: list[NliPair]
    dev: list[NliPair]
    test: dict[str, list[NliPair]]
    """By file."""


def read_splits(paths: Sequence[Path], on_error: OnError) -> Splits:
    """A pair's split is its `split`, or else is in its file's name. A tested premise is never trained on."""
    parts: dict[str, list[NliPair]] = defaultdict(list)
    test: dict[str, list[NliPair]] = defaultdict(list)
    for file in (file for path in paths for file in _files(path)):
        named = next((word for word in re.findall("[a-z]+", file.name.lower()) if word in _SPLITS), "train")
        read = _table if file.suffix in (".txt", ".tsv") else read_records
        for split, pair in filter(None, read(file, _pair, on_error)):
            split = _SPLITS[split or named]
            (test[file.name] if split == "test" else parts[split]).append(pair)
    dev = parts["dev"] or _tenth(parts["train"])
    tested = {pair.premise for pairs in (dev, *test.values()) for pair in pairs}
    train = [pair for pair in parts["train"] if pair.premise not in tested]
    origin = ", ".join(map(str, paths))
    if len(train) < _MIN_PAIRS:
        raise InputError(f"{origin}: too few pairs: {len(train)} to train on; training needs {_MIN_PAIRS}")
    if len({pair.label for pair in train}) < 2:
        raise InputError(f"{origin}: only one class: every pair is labelled {LABELS[train[0].label]}")
    return Splits(train, dev, dict(test))


def _files(path: Path) -> list[Path]:
    """SNLI's folder has each split twice, as JSON Lines and as a table."""
    inside = sorted(path.rglob("[!.]*.jsonl*")) or sorted(path.rglob("[!.]*_*.txt"))
    return inside if path.is_dir() else [path]


def _table(file: Path, make: Callable[[dict[str, Any], str], Any], on_error: OnError) -> Iterator[Any]:
    """SNLI's tables know no quoting."""
    with file.open(encoding="utf-8-sig", errors="replace") as lines:
        rows = (line.rstrip("\n").split("\t") for line in lines)
        heading = next(rows, [])
        for number, row in enumerate(rows, 2):
            with reading(place := f"{file}:{number}", on_error):
                yield make(dict(zip(heading, row, strict=False)), place) if any(row) else None


def _pair(fields: dict[str, Any], place: str) -> tuple[str, NliPair] | None:
    """With its split, if it names one. None if its labellers did not agree."""
    if (split := str(fields.get("split") or "")) not in ("", *_SPLITS):
        raise InputError(f"unknown split {split[:40]!r}; use train, dev or test")
    first, second = next((keys for keys in _KEYS if keys[0] in fields), _KEYS[0])
    for key in (first, second):
        if not (isinstance(fields.get(key), str) and fields[key].strip()):
            raise InputError(f"the pair has no text in `{key}`")
    label = str(fields.get("gold_label", fields.get("label"))).strip().lower()
    if label in ("-", "-1"):
        return None
    if label not in (*LABELS, "0", "1", "2"):
        raise InputError(f"unknown label {label[:40]!r}; use {', '.join(LABELS)}")
    number = int(label) if label.isdigit() else LABELS.index(label)
    return split, NliPair(fields[first], fields[second], number)


def _tenth(pairs: Sequence[NliPair]) -> list[NliPair]:
    """Every pair of a tenth of the premises."""
    premises = sorted({pair.premise for pair in pairs}, key=lambda text: (zlib.crc32(text.encode()), text))
    chosen = set(premises[::10])
    return [pair for pair in pairs if pair.premise in chosen]
