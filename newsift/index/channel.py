"""One channel's index: segments of consecutive articles find candidates, and outlines rank them.

New articles go to a FAISS index. On a GPU they stay there; on a CPU a full one becomes posting lists, which
are merged as they age. A segment is rebuilt once half of it is removed, so no step costs more than one.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from newsift.index.flat import Device, Flat
from newsift.index.outline import NO_TERMS, Comparer, Ids, Outline
from newsift.text.terms import Floats

Entry = tuple[int, float, Outline]
"""An article's `seq`, arrival time and outline."""

_REMOVED = -np.inf
_LATEST = 3
_LATEST_FROM = (0.3, 0.55, 0.8)
"""The latest articles above each of these rough cosines are ranked too, however many score higher."""


class Finder(Protocol):
    shortlist: int
    """How many of its finds are worth ranking."""

    def find(self, queries: Sequence[Outline], gone: int) -> Iterable[tuple[Ids, Floats]]:
        """For each query, places that may be close, with rough cosines. Up to `gone` places do not count."""


class _Segment:
    def __init__(self, device: Device, *, merged: bool) -> None:
        self.merged, self._device = merged, device
        self.seqs: Ids = np.zeros(0, np.int64)
        self.arrived = np.zeros(0)
        self.outlines: list[Outline] = []
        self.count = 0

    def extend(self, seqs: Sequence[int] | Ids, arrived: ArrayLike, outlines: Iterable[Outline]) -> None:
        self.seqs, self.arrived = np.append(self.seqs, seqs), np.append(self.arrived, arrived)
        self.outlines += outlines
        self.count += len(seqs)

    def remove(self, seq: int) -> None:
        place = self.seqs.searchsorted(seq)
        self.arrived[place], self.outlines[place] = _REMOVED, NO_TERMS
        self.count -= 1

    def candidates(self, queries: Sequence[Outline], oldest: Sequence[float]) -> Iterator[Ids]:
        if len(self.outlines) <= Flat.shortlist:
            yield from (np.flatnonzero(self.arrived >= moment) for moment in oldest)
            return
        gone = int((self.arrived < max(oldest)).sum())
        for (places, scores), moment in zip(self._finder.find(queries, gone), oldest, strict=True):
            if gone:
                current = self.arrived[places] >= moment
                places, scores = places[current], scores[current]
            yield _shortlist(places, scores, self._finder.shortlist)

    @cached_property
    def _finder(self) -> Finder:
        if not self.merged:
            return Flat(self._device, self.outlines)
        from newsift.index.postings import Postings  # scipy is slow to import, and few channels need it

        return Postings(self.outlines)


class ChannelIndex:
    def __init__(self, compare: Comparer, device: Device) -> None:
        self._compare, self._device = compare, device
        self._segments: list[_Segment] = []

    def __len__(self) -> int:
        return sum(each.count for each in self._segments)

    def add(self, entries: Sequence[Entry]) -> None:
        """In the order of `seq`."""
        segments, (_, flat_size, merged_size) = self._segments, self._device
        while entries:
            if not segments or segments[-1].merged or len(segments[-1].seqs) == flat_size:
                segments.append(_Segment(self._device, merged=False))
            room = flat_size - len(segments[-1].seqs)
            segments[-1].extend(*zip(*entries[:room], strict=True))
            entries = entries[room:]
            if merged_size and len(segments[-1].seqs) == flat_size:
                # Like carrying in a binary counter: an article is entered again only a few times.
                first, size = len(segments) - 1, segments[-1].count
                while first and segments[first - 1].count <= min(1.5 * size, merged_size - size):
                    first -= 1
                    size += segments[first].count
                segments[first:] = [self._rebuilt(segments[first:], merged=True)]

    def remove(self, seqs: Iterable[int]) -> None:
        """Each must be present."""
        firsts = [int(each.seqs[0]) for each in self._segments]
        for seq in seqs:
            self._segments[bisect_right(firsts, seq) - 1].remove(seq)
        self._segments = [
            self._rebuilt([each], merged=each.merged) if 2 * each.count < len(each.seqs) else each
            for each in self._segments
            if each.count
        ]

    def search(self, queries: Sequence[Outline], oldest: Sequence[float]) -> Iterator[tuple[Ids, Floats]]:
        """For each query, the `seq` and cosine of its candidates that arrived from its `oldest` on."""
        found = [segment.candidates(queries, oldest) for segment in self._segments]
        for query in queries:
            seqs: list[Ids] = [np.zeros(0, np.int64)]
            outlines: list[Outline] = []
            for segment, places in zip(self._segments, map(next, found), strict=True):
                seqs.append(segment.seqs[places])
                outlines += map(segment.outlines.__getitem__, places.tolist())
            yield np.concatenate(seqs), self._compare(query, outlines)

    def _rebuilt(self, parts: Sequence[_Segment], *, merged: bool) -> _Segment:
        whole = _Segment(self._device, merged=merged)
        for part in parts:
            kept = part.arrived > _REMOVED
            whole.extend(part.seqs[kept], part.arrived[kept], compress(part.outlines, kept.tolist()))
        return whole


def _shortlist(places: Ids, scores: Floats, wanted: int) -> Ids:
    """The best, the later of equals first, and the latest of those that are close."""
    if len(places) <= wanted:
        return places
    best = (scores + places * 1e-13).argpartition(-wanted)[-wanted:]
    if scores[best[0]] < _LATEST_FROM[0]:
        return places[best]
    latest = [np.sort(places[scores >= floor])[-_LATEST:] for floor in _LATEST_FROM]
    return np.unique(np.concatenate([places[best], *latest]))
