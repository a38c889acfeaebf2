"""The corpora that the shipped models may be trained on."""

import gzip
import zlib
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from newsift.errors import InputError
from newsift.records import Article

Record = dict[str, Any]


class Written(NamedTuple):
    """An invented article with model-labelled statements about it, from `corpus/statements-*.txt`."""

    event: str
    article: Article
    statements: dict[str, list[str]]
    """By tag. H is a headline and S a sentence; = adds no fact, + is a development, x is a look-alike."""


class Corpora:
    def __init__(self, data: Path, written: Path) -> None:
        self.data = data
        self._written = written

    def records(self, name: str) -> list[Record]:
        """Never those of a test split."""
        path = self.data / f"{name}.jsonl.gz"
        if not path.is_file():
            raise InputError(f"{path} is missing; name the data folder in NEWSIFT_DATA")
        found: list[Record] = msgspec.json.Decoder().decode_lines(gzip.decompress(path.read_bytes()))
        return [record for record in found if record.get("split") != "test"]

    def events(self, name: str) -> dict[str, list[Record]]:
        grouped = defaultdict(list)
        for record in self.records(name):
            if len(record["text"]) > 200:
                grouped[f"{name}/{record['event']}"].append(record)
        return dict(grouped)

    def lines(self, name: str) -> list[str]:
        return [line for line in (self._written / name).read_text("utf-8").splitlines() if line.strip()]

    def blocks(self, name: str) -> list[str]:
        return (self._written / name).read_text("utf-8").strip().split("\n\n")

    def written(self) -> list[Written]:
        events = []
        for path in sorted(self._written.glob("statements-*.txt")):
            for number, block in enumerate(self.blocks(path.name)):
                tagged = defaultdict(list)
                for line in block.strip().splitlines():
                    tagged[line[:2]].append(line[3:].strip())
                article = Article(title=tagged["T:"][0], text=tagged["B:"][0])
                events.append(Written(f"{path.stem}/{number}", article, tagged))
        return events


def article_of(record: Record) -> Article:
    return Article(id=record["id"], title=record["title"], text=record["text"])


def fold_of(event: str, folds: int) -> int:
    return zlib.crc32(event.encode()) % folds
