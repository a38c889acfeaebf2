"""The data that the shipped models may be trained on."""

import gzip
import zlib
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from newsift.errors import InputError
from newsift.records import Article

Record = dict[str, Any]
INVENTED = Path(__file__).parent.parent / "corpus"
_FIELDS = ("id", "title", "text", "url", "feed", "published")


class Written(NamedTuple):
    """An invented article with model-labelled statements about it, from `corpus/statements-*.txt`."""

    event: str
    article: Article
    statements: dict[str, list[str]]
    """By tag. H is a headline and S a sentence; = adds no fact, + is a development, x is a look-alike."""


def records(data: Path, name: str) -> list[Record]:
    """Never those of a test split."""
    path = data / f"{name}.jsonl.gz"
    if not path.is_file():
        raise InputError(f"{path} is missing; name the data folder in NEWSIFT_DATA")
    found: list[Record] = msgspec.json.Decoder().decode_lines(gzip.decompress(path.read_bytes()))
    return [record for record in found if record.get("split") != "test"]


def article_of(record: Record) -> Article:
    return Article(**{name: record[name] for name in _FIELDS if record.get(name)})


def lines(name: str) -> list[str]:
    return [line for line in (INVENTED / name).read_text("utf-8").splitlines() if line.strip()]


def written(language: str = "") -> list[Written]:
    events = []
    for path in sorted(INVENTED.glob(f"statements-{language}*.txt")):
        for number, block in enumerate(path.read_text("utf-8").strip().split("\n\n")):
            tagged = defaultdict(list)
            for line in block.strip().splitlines():
                tagged[line[:2]].append(line[3:].strip())
            article = Article(title=tagged["T:"][0], text=tagged["B:"][0])
            events.append(Written(f"{path.stem}/{number}", article, tagged))
    return events


def fold_of(event: str, folds: int) -> int:
    return zlib.crc32(event.encode()) % folds


def is_kept_from_reader(event: str) -> bool:
    """The CNN must learn how far to trust the cross-encoder on events that the cross-encoder has not seen."""
    return fold_of(event, 3) == 0
