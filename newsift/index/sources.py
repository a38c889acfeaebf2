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
_SLACK = 0.9
"""An outline's cosine may fall short of the exact one by this factor."""

Candidate = tuple[float, int]
"""A cosine from outlines, and a `seq`."""


class Match(NamedTuple):
    similarity: float
    seq: int
    delivered: Delivered


def plausible(seqs: Ids, cosines: Floats) -> list[Candidate]:
    close = cosines >= _SLACK * _SUPPORTING
    return list(zip(cosines[close].tolist(), seqs[close].tolist(), strict=True))


def worth_comparing(candidates: list[Candidate], counts: Callable[[int], object]) -> list[int]:
    """The latest near copy, and then the closest. Candidates that do not count are passed over."""
    candidates.sort(reverse=True)
    closest = list(islice((each for each in candidates if counts(each[1])), MAX_SOURCES))
    if not closest or closest[0][0] < _SLACK * _RELATED:
        return []
    copies = sorted(
        (seq for _, seq in takewhile(lambda each: each[0] >= NEAR_COPY, candidates)), reverse=True
    )
    floor = _SLACK * _floor(closest[0][0])
    chosen = [*islice(filter(counts, copies), 1), *(seq for cosine, seq in closest if cosine >= floor)]
    return list(dict.fromkeys(chosen))[:MAX_SOURCES]


def sources_among(own: list[Match], others: list[Match]) -> list[Match]:
    """Closest first."""
    others = sorted(others, key=_closeness)
    kept = own + others[: close_enough([match.similarity for match in others])]
    return sorted(kept[:MAX_SOURCES], key=_closeness)


def close_enough(similarities: Sequence[float]) -> int:
    """How many of these, which are in falling order, make sources."""
    if not similarities or similarities[0] < _RELATED:
        return 0
    return sum(similarity >= _floor(similarities[0]) for similarity in similarities[:MAX_SOURCES])


def _floor(best: float) -> float:
    return max(_SUPPORTING, _SHARE_OF_BEST * best)


def _closeness(match: Match) -> tuple[float, int]:
    return -match.similarity, -match.seq
