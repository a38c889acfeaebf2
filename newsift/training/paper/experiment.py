"""Cross-validates the models of Jo et al. (2020)."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from newsift.classifier.model import Manifest
from newsift.classifier.rows import RowBuilder
from newsift.encoder.protocol import Encoder
from newsift.text.analysis import Analyser
from newsift.training.cases import Case
from newsift.training.evaluation import Trial, intervals, measure
from newsift.training.fit import Schedule, fit
from newsift.training.novelty_model import paper_examples
from newsift.training.paper.baselines import BASELINES, regression_logits, word_counts
from newsift.training.splits import Fold, folds_of

Learner = Callable[[Fold], list[float]]
"""Trains on a fold's first part, and gives logits for its second."""


class Experiment:
    """Every model meets the same folds."""

    def __init__(
        self, cases: Sequence[Case], encoder: Encoder | None, epochs: int, folds: int, seed: int, device: str
    ) -> None:
        self._cases = cases
        self._encoder = encoder
        self._schedule = Schedule(epochs=epochs)
        self._seed = seed
        self._device = device
        self.folds = {
            "random": folds_of(cases, folds, seed, by_event=False),
            "by_event": folds_of(cases, folds, seed, by_event=True),
        }

    def run(self, model: str, say: Callable[[str], None]) -> Iterator[tuple[str, dict[str, Any]]]:
        """For each way of folding, the figures from all its folds' answers together."""
        learn = self._baseline(model) if model in BASELINES else self._network(model)
        for scheme, folds in self.folds.items():
            answers = []
            for number, fold in enumerate(folds, 1):
                if model not in BASELINES:
                    say(f"{model}, {scheme.replace('_', ' ')}: fold {number} of {len(folds)}")
                for at, logit in zip(fold[1], learn(fold), strict=True):
                    case = self._cases[at]
                    answers.append(Trial(case.event, case.novel, logit, logit >= 0, logit >= 0))
            if answers:
                scores = measure(answers)
                interval = intervals(answers).get("macro_f1")
                yield scheme, {"macro_f1": scores["macro_f1"], "interval": interval, "auc": scores["auc"]}

    def _baseline(self, name: str) -> Learner:
        analyse = Analyser()
        counts = (word_counts(analyse(c.article), list(map(analyse, c.sources))) for c in self._cases)
        features = np.array([BASELINES[name](*each) for each in counts])
        return lambda fold: regression_logits(
            features[fold[0]], [self._cases[at].novel for at in fold[0]], features[fold[1]]
        )

    def _network(self, variant: str) -> Learner:
        rows = RowBuilder(Manifest(variant=variant, evidence=False), self._encoder)
        examples = paper_examples(self._cases, rows)

        def learn(fold: Fold) -> list[float]:
            network = fit([examples[at] for at in fold[0]], self._schedule, self._seed, device=self._device)
            logits: list[float] = network.logits([examples[at].rows for at in fold[1]]).tolist()
            return logits

        return learn
