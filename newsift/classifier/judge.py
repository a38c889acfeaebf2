"""Provisional: word coverage alone."""

from collections.abc import Sequence

import numpy as np

from newsift.classifier.comparison import Comparison, Judgement
from newsift.config import Settings
from newsift.records import FactChange
from newsift.text.analysis import Analysis


class Judge:
    def __init__(self, settings: Settings, device: str) -> None:
        pass

    def judge(self, comparisons: Sequence[Comparison]) -> list[Judgement]:
        out = []
        for c in comparisons:
            bag = c.target.bag
            covered = np.isin(bag.terms, np.concatenate([s.bag.terms for s in c.sources]))
            novelty = min(1.0, 2 * float(bag.weights[~covered].sum() / max(bag.weights.sum(), 1e-6)))
            out.append(
                Judgement(
                    novelty, self.same_event(c), c.target.sentences[:2] if novelty >= c.threshold else [], []
                )
            )
        return out

    def same_event(self, comparison: Comparison) -> int | None:
        return 0 if comparison.similarities[0] > 0.35 else None

    def contradictions(self, target: Analysis, source: Analysis) -> list[FactChange]:
        return []
