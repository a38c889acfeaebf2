"""A channel's delivered articles as the indexes know them: numbered in order, each with its outline."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from newsift.index.outline import Outline
from newsift.text.terms import Floats

Ids = NDArray[np.int64]

_REMOVED = -np.inf
_LISTED_AT_ONCE = 8192


class Rows:
    """A row keeps its number for good, so that an index may go on naming one that has been removed."""

    def __init__(self) -> None:
        self.end = 0
        """The number of the next row."""
        self._count = 0
        # Place 0 is a removed row that stands for all those before it too.
        self._first = -1
        self._seqs: Ids = np.full(1, -1)
        self._arrived = np.full(1, _REMOVED)
        self._outlines = np.full(1, None, object)

    def __len__(self) -> int:
        return self._count

    def append(self, seqs: Sequence[int], arrived: Sequence[float], outlines: Sequence[Outline]) -> Ids:
        """`seqs` ascend, and follow all earlier ones."""
        if self.end + len(seqs) - self._first > len(self._seqs):
            self._make_room(len(seqs))
        rows = np.arange(self.end, self.end + len(seqs))
        places = rows - self._first
        self._seqs[places], self._arrived[places] = seqs, arrived
        self._outlines[places] = np.fromiter(outlines, object)
        self.end += len(seqs)
        self._count += len(seqs)
        return rows

    def remove(self, seqs: Sequence[int]) -> tuple[Ids, list[Outline]]:
        """Each must be present. Returns their rows, and the outlines that they had."""
        places = self._seqs[: self.end - self._first].searchsorted(seqs)
        outlines = self._outlines[places].tolist()
        self._arrived[places], self._outlines[places] = _REMOVED, None
        self._count -= len(places)
        return places + self._first, outlines

    def current(self, rows: Ids, oldest: float | NDArray[np.float64] = -1e300) -> NDArray[np.bool_]:
        """Which are present, and arrived no earlier than `oldest`."""
        return self._arrived.take(rows - self._first, mode="clip") >= oldest

    def present(self) -> Iterator[Ids]:
        for first in range(self._first, self.end, _LISTED_AT_ONCE):
            rows = np.arange(first, min(first + _LISTED_AT_ONCE, self.end))
            if len(rows := rows[self.current(rows)]):
                yield rows

    def seqs(self, rows: Ids) -> Ids:
        return self._seqs[rows - self._first]

    def outlines(self, rows: Ids) -> list[Outline]:
        outlines: list[Outline] = self._outlines[rows - self._first].tolist()
        return outlines

    def _make_room(self, wanted: int) -> None:
        used = self.end - self._first
        dropped = int((self._arrived[:used] > _REMOVED).argmax()) - 1 if self._count else used - 1
        room = wanted + (used - dropped) // 4
        self._seqs = np.concatenate([self._seqs[dropped:used], np.zeros(room, np.int64)])
        self._arrived = np.concatenate([self._arrived[dropped:used], np.full(room, _REMOVED)])
        self._outlines = np.concatenate([self._outlines[dropped:used], np.full(room, None, object)])
        self._first += dropped


class Finder(Protocol):
    """A FAISS index over `Rows`, told of each change after them."""

    def add(self, rows: Ids) -> None: ...

    def remove(self, rows: Ids, outlines: Sequence[Outline]) -> None: ...

    def find(self, queries: Sequence[Outline], oldest: Sequence[float]) -> Iterator[tuple[Ids, Floats]]:
        """For each query, distinct rows that may be close, with rough cosines. Not all need be current."""
