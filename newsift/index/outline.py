"""Outlines: bags of terms at four bytes a term, small enough to hold for every article in a window."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from newsift.text.analysis import Analysis, Bag, once_per_text
from newsift.text.terms import Floats

RECIPE = 3
"""Changes whenever the same text would get another outline, so that stored ones are made again."""
MAX_TERMS = 512
UNIT = 4000
"""Weights are whole numbers out of this. Their products add up exactly in float32, in any order."""
KEY_BITS = 20
KEY_MASK = 2**KEY_BITS - 1

Outline = bytes
"""Entries of 32 bits, heaviest first, at least one: a term's weight, then `KEY_BITS` of its hash."""
Entries = NDArray[np.uint32]
Ids = NDArray[np.int64]

_ENTRY = np.dtype("<u4")
NO_TERMS: Outline = bytes(_ENTRY.itemsize)


def outline(bag: Bag) -> Outline:
    terms, weights = bag
    if len(terms) > MAX_TERMS:
        heaviest = np.lexsort((terms, -weights))[:MAX_TERMS]
        terms, weights = terms[heaviest], weights[heaviest] / np.linalg.norm(weights[heaviest])
    entries = (weights * UNIT + 0.5).astype(np.int64) << KEY_BITS | terms >> 8 & KEY_MASK
    entries.sort()
    return entries[::-1].astype(_ENTRY).tobytes() or NO_TERMS


@once_per_text
def outline_of(analysis: Analysis) -> Outline:
    return outline(analysis.bag)


def unpack(outlines: Sequence[Outline], most: int | None = None) -> tuple[Entries, NDArray[np.intp]]:
    """The entries of all, or the heaviest `most` of each, and how many belong to each."""
    if most:
        outlines = [each[: most * _ENTRY.itemsize] for each in outlines]
    lengths = np.fromiter(map(len, outlines), np.intp, len(outlines)) // _ENTRY.itemsize
    return np.frombuffer(b"".join(outlines), _ENTRY), lengths


class Comparer:
    """Cosines of one outline with many. They are exact but for rounding, shared keys and `MAX_TERMS`."""

    def __init__(self) -> None:
        self._weights = np.zeros(2**KEY_BITS, np.uint16)

    def __call__(self, query: Outline, others: Sequence[Outline]) -> Floats:
        if not others:
            return np.zeros(0, np.float32)
        own = np.frombuffer(query, _ENTRY)
        keys = (own & KEY_MASK).astype(np.intp)
        entries, lengths = unpack(others)
        self._weights[keys] = own >> KEY_BITS
        products = self._weights.take(entries & KEY_MASK, mode="wrap") * (entries >> KEY_BITS)
        self._weights[keys] = 0
        totals = np.add.reduceat(products, lengths.cumsum() - lengths, dtype=np.uint32)
        cosines: Floats = (totals * UNIT**-2).astype(np.float32)
        return cosines
