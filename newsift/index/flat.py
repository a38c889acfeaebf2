"""Compares a query's sketch with every article's: for a small channel, and for any channel on a GPU."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import faiss
import numpy as np
from numpy.typing import NDArray

from newsift.index.outline import Outline
from newsift.index.rows import Ids, Rows
from newsift.index.sketch import SCALE, WIDTH, sketch
from newsift.text.terms import Floats

_FOUND = 64
_FOUND_IN_A_CROWD = 2048
"""The most that faiss-gpu returns."""
_CROWDED_FROM = 0.5 * SCALE**2


class FlatKind(NamedTuple):
    """All that differs between the devices."""

    new_index: Callable[[], Any]
    segment_size: int


def _bytes_index() -> Any:
    return faiss.IndexScalarQuantizer(
        WIDTH, faiss.ScalarQuantizer.QT_8bit_direct_signed, faiss.METRIC_INNER_PRODUCT
    )


ON_CPU = FlatKind(_bytes_index, 4096)


@dataclass
class _Segment:
    index: Any
    first: int
    rows: Ids = field(default_factory=lambda: np.zeros(0, np.int64))
    removed: int = 0


class FlatFinder:
    """Uses only `add` and `search`, because a GPU index can neither remove nor filter.

    Removed rows stay in their segment, and a search takes more results to make up for them, until they are
    half of it and it is built again. So expiry never costs more than one segment at a time.
    """

    def __init__(self, rows: Rows, kind: FlatKind) -> None:
        self._rows = rows
        self._kind = kind
        self._segments: list[_Segment] = []

    def add(self, rows: Ids) -> None:
        while len(rows):
            if not self._segments or len(self._segments[-1].rows) == self._kind.segment_size:
                self._segments.append(_Segment(self._kind.new_index(), int(rows[0])))
            room = self._kind.segment_size - len(self._segments[-1].rows)
            self._extend(self._segments[-1], rows[:room])
            rows = rows[room:]

    def remove(self, rows: Ids, outlines: Sequence[Outline]) -> None:
        firsts = [segment.first for segment in self._segments]
        for row in rows.tolist():
            self._segments[bisect_right(firsts, row) - 1].removed += 1
        self._segments = [each for each in self._segments if each.removed < len(each.rows)]
        for at, segment in enumerate(self._segments):
            if 2 * segment.removed > len(segment.rows):
                self._segments[at] = _Segment(self._kind.new_index(), segment.first)
                self._extend(self._segments[at], segment.rows[self._rows.current(segment.rows)])

    def find(self, queries: Sequence[Outline], oldest: Sequence[float]) -> Iterator[tuple[Ids, Floats]]:
        sketches = sketch(queries)
        found = [self._search(segment, sketches, np.array(oldest)) for segment in self._segments]
        for parts in zip(*found, strict=True):
            rows, scores = zip(*parts, strict=True)
            yield np.concatenate(rows), np.concatenate(scores) / np.float32(SCALE**2)

    def _extend(self, segment: _Segment, rows: Ids) -> None:
        segment.index.add(sketch(self._rows.outlines(rows)))
        segment.rows = np.concatenate([segment.rows, rows])

    def _search(
        self, segment: _Segment, sketches: Floats, oldest: NDArray[np.float64]
    ) -> list[tuple[Ids, Floats]]:
        size = len(segment.rows)
        found: dict[int, tuple[Ids, Floats]] = {}
        wanted = np.arange(len(sketches))
        for count in (_FOUND * size // (size - segment.removed), _FOUND_IN_A_CROWD):
            scores, places = segment.index.search(sketches[wanted], min(count, size))
            rows = segment.rows[places]
            found.update(zip(wanted.tolist(), zip(rows, scores, strict=True), strict=True))
            current = self._rows.current(rows, oldest[wanted, None])
            # Look further when near-copies may hide the latest of them, or expired rows hide current ones.
            wanted = wanted[(scores[:, -1] >= _CROWDED_FROM) | (current.sum(axis=1) < _FOUND // 2)]
            if count >= size or not len(wanted):
                break
        return list(found.values())
