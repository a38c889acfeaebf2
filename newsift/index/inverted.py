"""Looks only at articles that share a query's rarest terms: for a large channel on the CPU.

It is a FAISS inverted file whose lists belong to terms, not to trained centroids. An article is entered in
the list of each of its heaviest terms, as a vector of one number, its weight there. A query reads its most
telling lists up to a budget, so the cost of a search is bounded at any size.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import faiss
import numpy as np
from numpy.typing import NDArray

from newsift.index.outline import KEY_BITS, UNIT, Outline, unpack
from newsift.index.rows import Ids, Rows
from newsift.text.terms import Floats

LONGEST_LIST = 8192
"""A common term's list keeps only its latest articles."""

_ENTERED_TERMS = 64
_ASKED_TERMS = 96
_ARTICLES_PER_ENTRY = 80
"""Lists grow with the channel, so its budget does too, up to `_LARGEST_BUDGET`."""
_LARGEST_BUDGET = 12_000
_LEAST_SHARE = 0.2
"""Of a query's squared weight. Reading goes on to this, so that a new figure cannot hide a near-copy."""
_UTMOST_BUDGET = 3 * LONGEST_LIST
_QUERIES_AT_ONCE = 16


class Shape(NamedTuple):
    lists: int
    """A power of two. Terms share lists by their hash."""
    budget: int
    """Entries to read for one query, at least."""


class InvertedFinder:
    def __init__(self, rows: Rows, shape: Shape) -> None:
        lists, self._budget = shape
        self._rows = rows
        self._mask = lists - 1
        self._index = faiss.IndexIVFFlat(faiss.IndexFlatIP(1), 1, lists, faiss.METRIC_INNER_PRODUCT)
        self._index.is_trained = True
        # For each list: present articles entered in it, entries that it holds, removals since it was tidied.
        self._present, self._held, self._removed = np.zeros((3, lists), np.int64)

    def add(self, rows: Ids) -> None:
        entries, lengths = unpack(self._rows.outlines(rows), _ENTERED_TERMS)
        # In the order of the lists, which spares the cache, and within each list in the order of the rows.
        keys = np.sort((entries & self._mask).astype(np.int64) << 32 | np.arange(len(entries)))
        lists, order = keys >> 32, keys & 0xFFFFFFFF
        weights, owners = (entries >> KEY_BITS).astype(np.float32)[order], rows.repeat(lengths)[order]
        self._index.add_core(len(lists), *map(faiss.swig_ptr, (weights, owners, lists)))
        np.add.at(self._present, lists, 1)
        np.add.at(self._held, lists, 1)
        self._tidy(lists[self._held[lists] > LONGEST_LIST * 9 // 8])

    def remove(self, rows: Ids, outlines: Sequence[Outline]) -> None:
        lists = (unpack(outlines, _ENTERED_TERMS)[0] & self._mask).astype(np.int64)
        np.subtract.at(self._present, lists, 1)
        np.add.at(self._removed, lists, 1)
        self._tidy(lists[self._removed[lists] > self._held[lists] // 3 + 3])

    def find(self, queries: Sequence[Outline], oldest: Sequence[float]) -> Iterator[tuple[Ids, Floats]]:
        lists, weights, chosen = self._choose_lists(queries)
        for first in range(0, len(queries), _QUERIES_AT_ONCE):
            part = slice(first, first + _QUERIES_AT_ONCE)
            limits, products, rows = self._index.range_search_preassigned(
                weights[part][chosen[part], None], 0, lists[part][chosen[part], None], None
            )
            bounds = limits[np.append(0, chosen[part].sum(axis=1).cumsum())].tolist()
            read = (weights[part] ** 2 * chosen[part]).sum(axis=1).clip(1)
            for (start, end), whole in zip(pairwise(bounds), read, strict=True):
                found, totals = _totals(rows[start:end], products[start:end])
                yield found, totals / whole

    def _choose_lists(self, queries: Sequence[Outline]) -> tuple[Ids, Floats, NDArray[np.bool_]]:
        """For each query its lists, most telling first, its weights in them, and which to read."""
        entries, lengths = unpack(queries, _ASKED_TERMS)
        table = np.zeros((len(queries), _ASKED_TERMS), np.int64)
        table[np.arange(_ASKED_TERMS) < lengths[:, None]] = entries
        shares = ((table >> KEY_BITS) / UNIT) ** 2
        order = (self._present[table & self._mask] / (shares + 1e-12)).argsort(axis=1, kind="stable")
        table, shares = np.take_along_axis(table, order, 1), np.take_along_axis(shares, order, 1)
        lists = table & self._mask
        sizes = np.minimum(self._present[lists], LONGEST_LIST) * (shares > 0)
        shares *= sizes > 0
        spent, covered = sizes.cumsum(axis=1) - sizes, shares.cumsum(axis=1) - shares
        budget = max(self._budget, min(len(self._rows) // _ARTICLES_PER_ENTRY, _LARGEST_BUDGET))
        chosen = (spent < budget) | (covered < _LEAST_SHARE) & (spent < _UTMOST_BUDGET)
        chosen &= sizes > 0
        chosen[:, 0] = True  # FAISS wants something to search for
        return lists, (table >> KEY_BITS).astype(np.float32), chosen

    def _tidy(self, lists: Ids) -> None:
        """In place, list by list: `remove_ids` would read every list, and put them out of order."""
        stored = self._index.invlists
        for number in set(lists.tolist()):
            if size := stored.list_size(number):
                rows = faiss.rev_swig_ptr(stored.get_ids(number), size)
                weights = faiss.rev_swig_ptr(stored.get_codes(number), 4 * size).view(np.float32)
                kept = self._rows.current(rows).nonzero()[0][-LONGEST_LIST:]
                rows[: len(kept)], weights[: len(kept)] = rows[kept], weights[kept]
                stored.resize(number, len(kept))
                self._held[number] = len(kept)
        self._removed[lists] = 0


def _totals(rows: Ids, products: Floats) -> tuple[Ids, Floats]:
    """Each distinct row, with the sum of its products."""
    if not len(rows):
        return rows, products
    keys = rows << 24 | products.astype(np.int64)  # a product is at most UNIT squared
    keys.sort()
    rows = keys >> 24
    keys &= 0xFFFFFF
    last = np.concatenate([rows[1:] != rows[:-1], [True]]).nonzero()[0]
    totals = keys.cumsum().take(last)
    totals[1:] -= totals[:-1]
    return rows.take(last), totals.astype(np.float32)
