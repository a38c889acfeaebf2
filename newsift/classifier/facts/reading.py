"""An article's sentences, sorted by what they could add to its sources."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from newsift.classifier.evidence import Overlap
from newsift.classifier.facts.sameness import is_cut_short, is_retitled, swapped_lines
from newsift.classifier.furniture import is_footer, is_furniture
from newsift.records import FactChange

_MOSTLY_KNOWN = 0.65
_NEW_BELOW = 0.6
_MAX_NEW_SENTENCES = 10
_MARGINS = (3, 10)
"""Furniture is looked for among this many sentences at the start and at the end."""


class Reading:
    """Sentences are named by their place; a headline is at 0."""

    def __init__(self, overlap: Overlap) -> None:
        self.overlap = overlap
        self.target = overlap.target

    def is_headline(self, at: int) -> bool:
        return at == 0 and bool(self.target.title)

    @cached_property
    def news(self) -> list[int]:
        """All but the furniture; never empty."""
        coverage = self.overlap.sentence_coverage.tolist()
        places = range(len(coverage))
        return [at for at in places if not self._is_furniture(at, coverage[at])] or list(places)

    @cached_property
    def body(self) -> list[int]:
        return [at for at in self.news if not self.is_headline(at)]

    @cached_property
    def altered(self) -> list[int]:
        """The news that no source has word for word."""
        sentences, verbatim = self.target.sentences, set(self.overlap.source_sentences)
        places = [
            at for at in self.news if not (sentences[at] in verbatim or is_cut_short(sentences[at], verbatim))
        ]
        if places and self.is_headline(places[0]):
            same_body = bool(self.body) and len(places) == 1
            if any(is_retitled(self.target.title, each.title, same_body) for each in self.overlap.sources):
                del places[0]
        return places

    @property
    def rearranged(self) -> list[FactChange]:
        return swapped_lines(self.target.sentences, [each.sentences for each in self.overlap.sources])

    @cached_property
    def likeness(self) -> list[float]:
        """Of each sentence with the source sentence most like it."""
        best: list[float] = self.overlap.likeness.max(1).tolist()
        return best

    @cached_property
    def is_close_copy(self) -> bool:
        """Half of the body comes from the sources, or most of the closest source is in it."""
        if sum(self.likeness[at] >= 0.9 for at in self.body) >= max(1, 0.5 * len(self.body)):
            return True
        return bool(len(self._kept) and self._kept.mean() >= 0.7)

    @cached_property
    def extends_closest(self) -> bool:
        return bool(self._kept.all()) or len(self.body) > len(self._kept)

    @cached_property
    def source_terms(self) -> set[int]:
        return set(self.overlap.source_terms.tolist())

    def new_sentences(self, changes: Sequence[FactChange]) -> list[str]:
        """What to read, in order: the changed sentences, and the first of those that are mostly new."""
        sentences, coverage = self.target.sentences, self.overlap.sentence_coverage.tolist()
        limit = max(_NEW_BELOW, min(min(coverage), 0.99) + 1e-6)
        fresh = (
            at for at, share in enumerate(coverage) if share < limit and not self._is_furniture(at, share)
        )
        wanted = {change.now for change in changes}
        wanted.update(sentences[at] for at in islice(fresh, _MAX_NEW_SENTENCES))
        return [sentence for sentence in dict.fromkeys(sentences) if sentence in wanted]

    def _is_furniture(self, at: int, coverage: float) -> bool:
        """A line made of the sources' words is an edit of their news, even if it looks like furniture."""
        if self.is_headline(at):
            return False
        if coverage > _MOSTLY_KNOWN:
            return is_footer(self.target.sentences[at])
        marginal = at < _MARGINS[0] or at >= len(self.target.sentences) - _MARGINS[1]
        return (marginal or coverage < 0.1) and is_furniture(self.target.sentences[at])

    @cached_property
    def _kept(self) -> NDArray[np.bool_]:
        """For each sentence in the closest source's body, whether the article still has it."""
        closest = self.overlap.sources[0]
        body = self.overlap.likeness[:, bool(closest.title) : len(closest.sentences)]
        kept: NDArray[np.bool_] = body.max(0) >= 0.9
        return kept
