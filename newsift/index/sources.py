"""Which of an article's candidates become its sources."""

from collections.abc import Callable, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from newsift.index.outline import Ids
from newsift.store.changes import Delivered
from newsift.text.terms import Floats

MAX_SOURCES = 4
OWN_REVISIONS = 2
"""How many of an edited article's own deliveries are sources, however little they share."""
NEAR_COPY = 0.6
"""The latest article this close is always a source: it tells how things stand, though others are closer."""
_RELATED = 0.13
_SUPPORTING = 0.08
"""Beside one related article, others count from this cosine."""
_SHARE_OF_BEST = 0.3

Candidate = tuple[float, int]
"""A cosine and a `seq`."""


class Match(NamedTuple):
    similarity: float
    seq: int
    delivered: Delivered


def plausible(seqs: Ids, cosines: Floats) -> list[Candidate]:
    close = cosines >= _SUPPORTING
    return list(zip(cosines[close].tolist(), seqs[close].tolist(), strict=True))


def sources_among(
    own: list[Candidate], candidates: list[Candidate], delivery: Callable[[int], Delivered | None]
) -> list[Match]:
    """Closest first. Candidates without a delivery that counts are passed over."""
    candidates.sort(reverse=True)
    copies = sorted(takewhile(lambda each: each[0] >= NEAR_COPY, candidates), key=lambda each: -each[1])

    def first(count: int, among: list[Candidate]) -> list[Match]:
        matches = (Match(cosine, seq, found) for cosine, seq in among if (found := delivery(seq)))
        return list(islice(matches, count))

    closest = first(MAX_SOURCES, candidates)
    del closest[close_enough([each.similarity for each in closest]) :]
    chosen = {each.seq: each for each in [*first(OWN_REVISIONS, own), *first(1, copies), *closest]}
    return sorted(islice(chosen.values(), MAX_SOURCES), reverse=True)


def close_enough(similarities: Sequence[float]) -> int:
    """How many of these, which are in falling order, make sources."""
    if not similarities or similarities[0] < _RELATED:
        return 0
    floor = max(_SUPPORTING, _SHARE_OF_BEST * similarities[0])
    return sum(similarity >= floor for similarity in similarities[:MAX_SOURCES])
