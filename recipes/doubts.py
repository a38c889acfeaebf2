"""Lists pairs for `labels/`: `python -m recipes.doubts DATA english|polish`.

Each line has the ids of an item and its sources, and then the two passages to read.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from newsift.classifier.passages import opening_pair
from recipes.corpora import records
from recipes.streams import READER_LEARNS_BEFORE, Stream

_ITEMS_AT_ONCE = 1500
_CLOSE = (0.25, 0.8)


def unlabelled_streams(data: Path, name: str) -> Iterator[Stream]:
    rows = records(data, f"streams/unlabelled/{name}")
    rows = [row for row in rows if name != "english" or row["published"] < READER_LEARNS_BEFORE]
    for start in range(0, len(rows), _ITEMS_AT_ONCE):
        yield Stream(rows[start : start + _ITEMS_AT_ONCE])


def doubts(data: Path, name: str) -> Iterator[str]:
    for stream in unlabelled_streams(data, name):
        for at, row in enumerate(stream.rows):
            near = [n for n in stream.nearest(at, at, 4, _CLOSE[0]) if stream.rows[n]["feed"] != row["feed"]]
            if near and stream.cosines[at, near[0]] < _CLOSE[1]:
                target, source, *further = (stream.analyses[each] for each in (at, *near[:2]))
                ids = [*(stream.rows[each]["id"] for each in (at, *near)), "-"][:3]
                yield "\t".join([*ids, *opening_pair(target, source, further)])


if __name__ == "__main__":
    for line in doubts(Path(sys.argv[1]), sys.argv[2]):
        print(line)
