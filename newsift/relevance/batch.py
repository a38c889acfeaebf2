"""Many articles' terms in flat arrays, so that a whole batch is scored with a few numpy calls."""

from collections.abc import Sequence
from functools import cached_property
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsift.text.analysis import Analysis
from newsift.text.terms import Terms, weights_of

Numbers = NDArray[np.float64]
Places = NDArray[np.intp]
Flags = NDArray[np.bool_]

_TERM_BITS = 40


class Cells(NamedTuple):
    """A sparse matrix. Cells in the same place add up."""

    rows: Places
    columns: Places
    values: Numbers

    def times(self, weights: Numbers, height: int) -> Numbers:
        return sums(self.rows, self.values * weights[self.columns], height)

    def among(self, keys: Terms) -> "Cells":
        """The cells whose columns are among the sorted `keys`, with columns renumbered to follow them."""
        places = keys.searchsorted(self.columns).clip(max=len(keys) - 1)
        found = np.flatnonzero(keys[places] == self.columns) if len(keys) else places[:0]
        return Cells(self.rows[found], places[found], self.values[found])


def sums(groups: Places, values: NDArray[Any], size: int) -> Numbers:
    return np.bincount(groups, values, size).astype(np.float64, copy=False)


class Batch:
    """`cuts` gives the most sentences to take from each article, or None for all of them."""

    def __init__(self, analyses: Sequence[Analysis], positions: bool = True, cuts: Sequence[int | None] = ()):
        self.analyses = analyses
        self.size = len(analyses)
        bounds = [each.layout.bounds[: cut and cut + 1] for each, cut in zip_longest(analyses, cuts)]
        counts = np.array([len(each) - 1 for each in bounds])
        self.starts: Places = np.concatenate([[0], counts.cumsum()])
        """Article `k` holds the sentences from `starts[k]` up to `starts[k + 1]`."""
        self.article: Places = np.arange(self.size).repeat(counts)
        """The article of each sentence."""
        self.sentence_count = len(self.article)
        self.terms: Terms = np.concatenate(
            [each.layout.terms[: own[-1]] for each, own in zip(analyses, bounds, strict=True)]
        )
        lengths = np.concatenate([own[1:] - own[:-1] for own in bounds])
        self.sentence: Places = np.arange(self.sentence_count).repeat(lengths)
        """The sentence of each term."""
        position = np.arange(self.sentence_count) - self.starts[self.article]
        self.emphasis: Numbers = 1 + 2 * positions / (1 + position)
        # A line with no content word is no sentence, unless the article has nothing else.
        weights = self.emphasis * np.where(lengths, 1, 1e-9)
        self.share: Numbers = weights / sums(self.article, weights, self.size)[self.article]
        """Each sentence's part in its article."""
        self.brevity: Numbers = 1 / (1 + sums(self.article, lengths, self.size) / 15)
        """About 0.7 for a headline, and near 0 for a long article."""

    def mean(self, of_sentences: Numbers | Flags) -> Numbers:
        return sums(self.article, self.share * of_sentences, self.size)

    def text_of(self, sentence: int) -> str:
        article = self.article[sentence]
        return self.analyses[article].sentences[sentence - self.starts[article]]  # type: ignore[no-any-return]

    @cached_property
    def words(self) -> Cells:
        """Each sentence's terms in order, as columns, with weights of unit length."""
        values = unit_length(self.sentence, weights_of(self.terms).astype(np.float64), self.sentence_count)
        return Cells(self.sentence, self.terms, values)

    @cached_property
    def bags(self) -> Cells:
        """Each article's distinct terms, as columns, with weights of unit length."""
        keys, places = np.unique(self.article[self.sentence] << _TERM_BITS | self.terms, return_inverse=True)
        articles, terms = keys >> _TERM_BITS, keys & ((1 << _TERM_BITS) - 1)
        values = np.log1p(sums(places, self.emphasis[self.sentence], len(keys)))
        values *= weights_of(terms)
        return Cells(articles, terms, unit_length(articles, values, self.size))


def unit_length(groups: Places, values: Numbers, size: int) -> Numbers:
    return values / np.sqrt(sums(groups, values * values, size))[groups]
