"""Lists the unlabelled pairs that the cross-encoder is least sure of: `python -m recipes.doubts DATA`.

Their labels go into `pair-labels.txt`, by item id and without the text.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random

from newsift.classifier.passages import opening_pair
from newsift.encoder.reader import Reader
from recipes.corpora import records
from recipes.streams import READER_LEARNS_BEFORE, Stream

_ITEMS_AT_ONCE = 1500
_CLOSE = (0.33, 0.75)
_IN_DOUBT = (-0.8, 2.6)


def doubts(data: Path, chunks: int, pairs_in_each: int) -> Iterator[str]:
    rows = [
        row for row in records(data, "streams/unlabelled/english") if row["published"] < READER_LEARNS_BEFORE
    ]
    random, reader = Random(0), Reader()
    for start in random.sample(range(0, len(rows) - _ITEMS_AT_ONCE, _ITEMS_AT_ONCE), chunks):
        stream = Stream(rows[start : start + _ITEMS_AT_ONCE])
        close = [
            (at, source)
            for at, row in enumerate(stream.rows)
            for source in stream.nearest(at, at, 1, _CLOSE[0])
            if stream.cosines[at, source] < _CLOSE[1] and row["feed"] != stream.rows[source]["feed"]
        ]
        for at, source in random.sample(close, min(len(close), pairs_in_each)):
            pair = opening_pair(stream.analyses[at], stream.analyses[source])
            if _IN_DOUBT[0] < reader.read([pair])[0].told < _IN_DOUBT[1]:
                yield "\t".join([stream.rows[source]["id"], stream.rows[at]["id"], *pair])


if __name__ == "__main__":
    for line in doubts(Path(sys.argv[1]), 36, 130):
        print(line, flush=True)
