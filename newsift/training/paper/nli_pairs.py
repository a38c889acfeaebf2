"""Reads labelled sentence pairs: SNLI's own files, or JSON Lines with `a`, `b` and `label`."""

import csv
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from newsift.errors import InputError
from newsift.feeds.files import read_records
from newsift.feeds.files.source import OnError, Record

LABELS = ("entailment", "neutral", "contradiction")

_MIN_PAIRS = 20
_NO_AGREEMENT = ("-", "-1")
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
    parts: dict[str, list[NliPair]] = {"train": [], "dev": []}
    test: dict[str, list[NliPair]] = defaultdict(list)
    for file in (file for path in paths for file in _files(path)):
        named = next((word for word in re.findall("[a-z]+", file.name.lower()) if word in _SPLITS), "train")
        for place, fields in _table(file, on_error) if _is_table(file) else read_records(file, on_error):
            try:
                if (split := _SPLITS.get(str(fields.get("split") or named))) is None:
                    raise InputError(f"unknown split {str(fields['split'])[:40]!r}; use train, dev or test")
                if pair := _pair(fields):
                    (test[file.name] if split == "test" else parts[split]).append(pair)
            except InputError as error:
                on_error(InputError(f"{place}: {error}"))
    dev = parts["dev"] or _tenth(parts["train"])
    tested = {pair.premise for pairs in (dev, *test.values()) for pair in pairs}
    train = [pair for pair in parts["train"] if pair.premise not in tested]
    origin = ", ".join(map(str, paths))
    if len(train) < _MIN_PAIRS:
        raise InputError(
            f"{origin}: too few pairs: {len(train)} to train on, and training needs {_MIN_PAIRS}"
        )
    if len({pair.label for pair in train}) < 2:
        raise InputError(f"{origin}: only one class: every pair is labelled {LABELS[train[0].label]}")
    return Splits(train, dev, dict(test))


def _files(path: Path) -> list[Path]:
    """SNLI's folder has each split twice, as JSON Lines and as a table."""
    if not path.is_dir():
        return [path]
    return sorted(path.rglob("[!.]*.jsonl*")) or sorted(path.rglob("[!.]*_*.txt"))


def _is_table(file: Path) -> bool:
    return file.suffix in (".txt", ".tsv")


def _table(file: Path, on_error: OnError) -> Iterator[Record]:
    try:
        with file.open(encoding="utf-8-sig", newline="") as lines:
            for number, row in enumerate(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE), 2):
                yield Record(f"{file}:{number}", row)
    except (OSError, UnicodeError, csv.Error) as error:
        on_error(InputError(f"{file}: {error}"))


def _pair(fields: dict[str, Any]) -> NliPair | None:
    first, second = next((keys for keys in _KEYS if keys[0] in fields), _KEYS[0])
    for key in (first, second):
        if not (isinstance(fields.get(key), str) and fields[key].strip()):
            raise InputError(f"the pair has no text in `{key}`")
    label = str(fields.get("gold_label", fields.get("label"))).strip().lower()
    if label in _NO_AGREEMENT:
        return None
    if label not in (*LABELS, "0", "1", "2"):
        raise InputError(f"unknown label {label[:40]!r}; use {', '.join(LABELS)}")
    return NliPair(fields[first], fields[second], int(label) if label.isdigit() else LABELS.index(label))


def _tenth(pairs: Sequence[NliPair]) -> list[NliPair]:
    """Every pair of a tenth of the premises."""
    premises = sorted({pair.premise for pair in pairs}, key=lambda text: (zlib.crc32(text.encode()), text))
    chosen = set(premises[::10])
    return [pair for pair in pairs if pair.premise in chosen]
