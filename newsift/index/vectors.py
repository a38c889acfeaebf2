"""One channel's index: FAISS finds candidates, in the way that suits the size, and outlines rank them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from newsift.index.flat import ON_CPU, FlatFinder, FlatKind
from newsift.index.inverted import InvertedFinder, Shape
from newsift.index.outline import Comparer, Outline
from newsift.index.rows import Finder, Ids, Rows
from newsift.index.threads import one_thread
from newsift.text.terms import Floats

SHAPES = {
    1500: Shape(2**13, 2000),
    4000: Shape(2**15, 2000),
    16_000: Shape(2**17, 2500),
    100_000: Shape(2**19, 4000),
}
"""On the CPU, a channel has an inverted file from these sizes on, and a flat index below them."""

RANKED_WHOLE = 256
"""Up to this size, ranking every article costs about as much as finding candidates."""

_SHORTLIST = 64
_FOUND_PER_RANKED = 64
_LATEST = 3
_LATEST_FROM = (0.3, 0.55, 0.8)
"""The latest rows above each of these rough cosines are ranked too, however many score higher."""


class Entry(NamedTuple):
    seq: int
    arrived: float
    outline: Outline


class VectorIndex:
    def __init__(
        self, compare: Comparer, gpu: FlatKind | None, stored: Iterable[Sequence[Entry]] = ()
    ) -> None:
        self._compare = compare
        self._gpu = gpu
        self._rows = Rows()
        for entries in stored:
            self._rows.append(*zip(*entries, strict=True))
        self._build()

    def __len__(self) -> int:
        return len(self._rows)

    def add(self, entries: Sequence[Entry]) -> None:
        """In the order of `seq`."""
        rows = self._rows.append(*zip(*entries, strict=True))
        if self._tier_of(len(self)) > self._tier:
            self._build()
        else:
            with one_thread():
                self._finder.add(rows)

    def remove(self, seqs: Sequence[int]) -> None:
        rows, outlines = self._rows.remove(seqs)
        if self._tier_of(2 * len(self)) < self._tier:  # with a margin, or it might be built again and again
            self._build()
        else:
            with one_thread():
                self._finder.remove(rows, outlines)

    def search(self, queries: Sequence[Outline], oldest: Sequence[float]) -> list[tuple[Ids, Floats]]:
        """For each query, the `seq` and cosine of its candidates that arrived from its `oldest` on."""
        nothing = np.zeros(0, np.int64), np.zeros(0, np.float32)
        if len(self) <= RANKED_WHOLE:
            present = np.concatenate([nothing[0], *self._rows.present()])
            shortlists = [present[self._rows.current(present, moment)] for moment in oldest]
        else:
            with one_thread():
                found = zip(self._finder.find(queries, oldest), oldest, strict=True)
                shortlists = [self._shortlist(rows, scores, moment) for (rows, scores), moment in found]
        return [
            (self._rows.seqs(rows), self._compare(query, self._rows.outlines(rows))) if len(rows) else nothing
            for query, rows in zip(queries, shortlists, strict=True)
        ]

    def _shortlist(self, rows: Ids, scores: Floats, oldest: float) -> Ids:
        """The best current rows, the later of equals first, and the latest of those that are close."""
        wanted = max(_SHORTLIST, len(rows) // _FOUND_PER_RANKED)
        kept = None
        if len(rows) > 2 * wanted:
            # Checking a row costs a cache miss, so try the better ones alone.
            least = np.partition(scores, -2 * wanted)[-2 * wanted]
            kept = (scores >= min(least, _LATEST_FROM[0])).nonzero()[0]
            kept = kept[self._rows.current(rows[kept], oldest)]
        if kept is None or len(kept) < wanted:
            kept = self._rows.current(rows, oldest).nonzero()[0]
        if len(kept) <= wanted:
            return rows[kept]
        kept = kept[rows[kept].argsort(kind="stable")]
        rows, scores = rows[kept], scores[kept]
        best = scores.argsort(kind="stable")[-wanted:]
        if scores[best[0]] < _LATEST_FROM[0]:
            return rows[best]
        latest = [(scores >= floor).nonzero()[0][-_LATEST:] for floor in _LATEST_FROM]
        chosen: Ids = rows[np.unique(np.concatenate([best, *latest]))]
        return chosen

    def _tier_of(self, size: int) -> int:
        return 0 if self._gpu else max((least for least in SHAPES if size >= least), default=0)

    def _build(self) -> None:
        self._tier = self._tier_of(len(self))
        self._finder: Finder = (
            InvertedFinder(self._rows, SHAPES[self._tier])
            if self._tier
            else FlatFinder(self._rows, self._gpu or ON_CPU)
        )
        with one_thread():
            for rows in self._rows.present():
                self._finder.add(rows)
