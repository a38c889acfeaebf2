"""Everything that a topic consists of."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from newsift.records import Relevance
from newsift.relevance.batch import Batch
from newsift.relevance.kept import Kept
from newsift.relevance.keywords import Keywords
from newsift.relevance.model import Model
from newsift.text.analysis import Analysis

_BATCH_SIZE = 512


class Contents(NamedTuple):
    """It has keywords, a model or both."""

    keywords: Keywords
    model: Model | None = None
    kept: tuple[Kept, ...] = ()
    version: int = 1

    @property
    def languages(self) -> tuple[str, ...]:
        return tuple(sorted(self.model.languages)) if self.model else ()

    def assess(self, analyses: Sequence[Analysis]) -> list[Relevance]:
        by_keywords: list[int] = []
        by_model: list[int] = []
        for at, analysis in enumerate(analyses):
            (by_model if self._is_for_model(analysis.language) else by_keywords).append(at)
        found: dict[int, Relevance] = {}
        for model, places in ((None, by_keywords), (self.model, by_model)):
            for start in range(0, len(places), _BATCH_SIZE):
                own = places[start : start + _BATCH_SIZE]
                batch = Batch([analyses[at] for at in own], positions=not model or model.method.positions)
                scored = self._by_model(model, batch) if model else self.keywords.assess(batch)
                found.update(zip(own, scored, strict=True))
        return [found[at] for at in range(len(analyses))]

    def _by_model(self, model: Model, batch: Batch) -> list[Relevance]:
        if not self.keywords:
            return model.assess(batch)
        sentences, keywords, vetoed = self.keywords.search(batch)
        found = model.assess(batch, np.bincount(sentences, minlength=batch.sentence_count) > 0)
        for article, keyword in zip(batch.article[sentences].tolist(), keywords.tolist(), strict=True):
            if found[article].relevant and self.keywords.written[keyword] not in found[article].words:
                found[article].words.append(self.keywords.written[keyword])
        return [Relevance(0.0, 1, False) if out else each for each, out in zip(found, vetoed, strict=True)]

    def _is_for_model(self, language: str) -> bool:
        """Keywords are matched in every language that the model has not learned."""
        return language in self.languages or not self.keywords
