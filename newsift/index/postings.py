"""Posting lists, for a large channel's older articles on the CPU, where comparing with each is too slow.

An article is entered in the list of each of its heaviest terms. A query reads its most telling lists up to
a budget, so the cost of a search is bounded.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from newsift.index.outline import KEY_BITS, KEY_MASK, UNIT, Ids, Outline, unpack
from newsift.text.terms import Floats

LONGEST_LIST = 2048
"""A common term's list keeps only its latest articles."""

_ENTERED_TERMS = 64
_ASKED_TERMS = 96
_BUDGET = 1500
_LEAST_SHARE = 0.2
"""Of a query's squared weight. Reading goes on to this, so that a new figure cannot hide a near copy."""
_UTMOST_BUDGET = 3 * LONGEST_LIST


class Postings:
    shortlist = 32

    def __init__(self, outlines: Sequence[Outline]) -> None:
        entries, lengths = unpack(outlines, _ENTERED_TERMS)
        order = np.sort((entries & KEY_MASK).astype(np.int64) << 32 | np.arange(len(entries)))
        keys, order = order >> 32, order & 0xFFFFFFFF
        kept = np.ones(len(keys), bool)
        kept[:-LONGEST_LIST] = keys[:-LONGEST_LIST] != keys[LONGEST_LIST:]
        keys, order = keys[kept], order[kept]
        bounds = np.flatnonzero(np.diff(keys, prepend=-1, append=-1)).astype(np.int32)
        places = np.arange(len(outlines), dtype=np.int32).repeat(lengths)[order]
        self._keys, self._sizes = keys[bounds[:-1]].astype(np.int32), np.diff(bounds)
        weights = (entries[order] >> KEY_BITS).astype(np.float32)
        self._lists = csr_array((weights, places, bounds), (len(self._keys), len(outlines)))

    def find(self, queries: Sequence[Outline], gone: int) -> Iterator[tuple[Ids, Floats]]:
        found = self._lists_to_read(queries) @ self._lists
        for start, end in pairwise(found.indptr.tolist()):
            yield found.indices[start:end], found.data[start:end]

    def _lists_to_read(self, queries: Sequence[Outline]) -> csr_array:
        """Weighted so that an article with all those terms, as the query has them, scores 1."""
        entries, lengths = unpack(queries, _ASKED_TERMS)
        table = np.zeros((len(queries), _ASKED_TERMS), np.uint32)
        table[np.arange(_ASKED_TERMS) < lengths[:, None]] = entries
        keys, weights = (table & KEY_MASK).astype(np.int32), (table >> KEY_BITS) / UNIT
        lists = self._keys.searchsorted(keys).clip(max=len(self._keys) - 1)
        sizes = self._sizes[lists] * (self._keys[lists] == keys) * (weights > 0)
        order = (sizes / (weights**2 + 1e-12)).argsort(axis=1, kind="stable")
        lists, sizes, weights = (np.take_along_axis(each, order, 1) for each in (lists, sizes, weights))
        shares = weights**2 * (sizes > 0)
        spent, covered = sizes.cumsum(axis=1) - sizes, shares.cumsum(axis=1) - shares
        chosen = (sizes > 0) & ((spent < _BUDGET) | (covered < _LEAST_SHARE) & (spent < _UTMOST_BUDGET))
        weights /= UNIT * (shares * chosen).sum(axis=1, keepdims=True).clip(1e-9)
        bounds = np.append(0, chosen.sum(axis=1).cumsum())
        # In the types of the lists, which scipy would otherwise convert for every product.
        parts = weights[chosen].astype(np.float32), lists[chosen].astype(np.int32), bounds.astype(np.int32)
        return csr_array(parts, (len(queries), len(self._keys)))
