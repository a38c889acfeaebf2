"""Evidence: for each sentence of the target, how much of it the sources already hold."""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from newsift.classifier.thesaurus import thesaurus
from newsift.encoder.static import static_vectors
from newsift.text.analysis import Analysis
from newsift.text.terms import Floats, Terms, contains, weights_of

COLUMNS = {
    "word coverage": ("coverage",),
    "soft matches": ("soft coverage", "cosine"),
    "names and figures": ("new rare words", "new figures"),
    "length and position": ("length", "position", "headline", "article length"),
}
"""The columns in order, in the groups that the ablation leaves out."""

_RARE_FROM = 3.5
_UNRELATED_COSINE = 0.3


class Overlap:
    """What a target's words share with its sources. Each part is worked out when first asked for."""

    def __init__(self, target: Analysis, sources: Sequence[Analysis]) -> None:
        self.target = target
        self.sources = sources

    @cached_property
    def source_terms(self) -> Terms:
        """Sorted."""
        if len(self.sources) == 1:
            return self.sources[0].bag.terms
        return np.sort(np.concatenate([source.bag.terms for source in self.sources]), kind="stable")

    @cached_property
    def coverage(self) -> float:
        """The weighted share of the target's distinct words that the sources contain."""
        weights = weights_of(self.target.bag.terms)
        return float(weights.dot(self._known) / max(weights.sum(), 1e-6))

    @property
    def new_figures(self) -> int:
        return int((self.target.bag.terms[~self._known] & 1).sum())

    @cached_property
    def sentence_weights(self) -> Floats:
        return self._sum(1.0)

    @cached_property
    def sentence_coverage(self) -> Floats:
        return self._share(self._covered)

    @cached_property
    def source_sentences(self) -> list[str]:
        return [sentence for source in self.sources for sentence in source.sentences]

    @cached_property
    def likeness(self) -> Floats:
        """For each target sentence and source sentence, Dice's coefficient on their weighted words."""
        present, their_weights = self._source_rows
        shared = np.minimum(self._target_rows @ present, their_weights)
        alike: Floats = 2 * shared / np.maximum(self.sentence_weights[:, None] + their_weights, 1e-6)
        return alike

    def context(self, at: int, closest: int, extra: int) -> list[str]:
        """The source sentences most like this one, then those that hold most of its remaining words."""
        sentences, present = self.source_sentences, self._source_rows[0]
        chosen: dict[str, int] = {}
        for place in (-self.likeness[at]).argsort(kind="stable")[: 4 * closest].tolist():
            if len(chosen) < closest:
                chosen.setdefault(sentences[place], place)
        own = self._target_rows[at].nonzero()[0]
        present, weights = present[own], self._target_rows[at, own]
        for _ in range(extra):
            gains = (weights * (1 - present[:, list(chosen.values())].max(1))) @ present
            if not gains.any():
                break
            place = int((gains + self.likeness[at]).argmax())
            chosen.setdefault(sentences[place], place)
        return list(chosen)

    @cached_property
    def _target_rows(self) -> Floats:
        """The weight of each of the target's distinct terms in each of its sentences."""
        layout, vocabulary = self.target.layout, self.target.bag.terms
        width = len(vocabulary) + 1
        cells = layout.sentence * width + vocabulary.searchsorted(layout.terms)
        rows = np.bincount(cells, layout.weights, len(self.target.sentences) * width)
        return rows.astype(np.float32).reshape(-1, width)

    @cached_property
    def _source_rows(self) -> tuple[Floats, Floats]:
        """Which of those terms each source sentence has, and each source sentence's whole weight."""
        layouts, vocabulary = [source.layout for source in self.sources], self.target.bag.terms
        firsts = list(accumulate((len(source.sentences) for source in self.sources), initial=0))
        terms = np.concatenate([each.terms for each in layouts])
        owner = np.concatenate([each.sentence + first for each, first in zip(layouts, firsts, strict=False)])
        found = contains(vocabulary, terms)
        present = np.zeros((len(vocabulary) + 1, firsts[-1]), np.float32)
        present[vocabulary.searchsorted(terms[found]), owner[found]] = 1
        return present, np.bincount(owner, weights_of(terms), firsts[-1]).astype(np.float32)

    def columns(self, cosines: Floats) -> Floats:
        """One row for each sentence, centred on zero and of a size near one."""
        layout, place = self.target.layout, np.arange(len(self.target.sentences))
        rare, figure = layout.weights >= _RARE_FROM, (layout.terms & 1).astype(bool)
        columns = (
            (self.sentence_coverage - 0.65) * 4,
            (self._share(self._soft_cover()) - 0.75) * 4,
            (cosines.max(1) - 0.7) * 4,
            np.log1p(self._sum(rare & ~self._covered) / 4),
            np.log1p(self._sum(figure & ~self._covered) / 2),
            np.log1p(self.sentence_weights) - 3,
            1 / (1 + place),
            (place == 0) * bool(self.target.title),
            np.full(len(place), np.log1p(len(layout.terms)) / 2 - 2),
        )
        return np.array(columns, np.float32).T

    @cached_property
    def _known(self) -> NDArray[np.bool_]:
        return contains(self.source_terms, self.target.bag.terms)

    @cached_property
    def _covered(self) -> NDArray[np.bool_]:
        return contains(self.source_terms, self.target.layout.terms)

    def _soft_cover(self) -> Floats:
        """A word that no source has still counts as far as a source has one like it."""
        cover = self._covered.astype(np.float32)
        missing = self.target.layout.terms[~self._covered]
        if len(missing) and len(self.source_terms):
            vectors = static_vectors()
            nearest = (vectors.of_terms(missing) @ vectors.of_terms(np.unique(self.source_terms)).T).max(1)
            alike = ((nearest - _UNRELATED_COSINE) / (1 - _UNRELATED_COSINE)).clip(0)
            synonym = thesaurus(self.target.language).have_synonyms(missing, self.source_terms)
            cover[~self._covered] = np.maximum(alike, 0.7 * synonym)
        return cover

    def _sum(self, per_word: Floats | NDArray[np.bool_] | float) -> Floats:
        layout = self.target.layout
        return np.bincount(layout.sentence, layout.weights * per_word, len(layout.bounds) - 1).astype(
            np.float32
        )

    def _share(self, per_word: Floats | NDArray[np.bool_]) -> Floats:
        """A sentence without content words counts as covered."""
        missing: Floats = self.sentence_weights - self._sum(per_word)
        return (1 - missing / np.maximum(self.sentence_weights, 1e-6)).astype(np.float32)
