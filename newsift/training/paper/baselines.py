"""The paper's four baselines: measures on counts of stemmed words, each for a logistic regression."""

from collections.abc import Callable, Sequence
from typing import Any, SupportsFloat

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from newsift.text.analysis import Analyser
from newsift.training.cases import Case
from newsift.training.fit import Example

Counts = NDArray[np.float64]
"""A column for each word of one case: a vector for the target, a row for each source."""

_PRIOR_WORDS = 100


def set_difference(target: Counts, sources: Counts) -> list[float]:
    """How many of the target's distinct words are not in a source."""
    return _nearest_and_joined(sources, lambda source: np.sum((target > 0) & (source == 0)))


def geometric_distance(target: Counts, sources: Counts) -> list[float]:
    """The cosine distance between word counts."""
    length = np.linalg.norm
    return _nearest_and_joined(sources, lambda s: 1 - target @ s / max(float(length(target) * length(s)), 1))


def language_model(target: Counts, sources: Counts) -> list[float]:
    """The KL divergence between unigram models, each with a Dirichlet prior from the case's own texts."""
    everything = target + sources.sum(0)
    prior = _PRIOR_WORDS * everything / max(everything.sum(), 1)

    def smoothed(counts: Counts) -> Any:
        return (counts + prior) / (counts.sum() + _PRIOR_WORDS)

    return _nearest_and_joined(sources, lambda s: smoothed(target) @ np.log(smoothed(target) / smoothed(s)))


def idf_novelty(target: Counts, sources: Counts) -> list[float]:
    """The mean inverse document frequency of the target's words, among the sources."""
    idf = np.log((len(sources) + 1) / ((sources > 0).sum(0) + 0.5))
    return [float(target @ idf / max(target.sum(), 1))]


BASELINES = {
    "lr-sd": set_difference,
    "lr-gd": geometric_distance,
    "lr-lm": language_model,
    "lr-idf": idf_novelty,
}


def baseline_examples(cases: Sequence[Case], name: str) -> list[Example]:
    analyse, examples = Analyser(), []
    for case in cases:
        texts = [analyse(each).layout.terms for each in (case.article, *case.sources)]
        words = np.unique(np.concatenate(texts))
        counts = np.array([np.bincount(words.searchsorted(t), minlength=len(words)) for t in texts], float)
        examples.append(Example(np.array(BASELINES[name](counts[0], counts[1:])), case.novel, case.event))
    return examples


def regression_logits(seen: list[Example], unseen: list[Example]) -> Any:
    model = make_pipeline(StandardScaler(), LogisticRegression())
    model.fit([each.rows for each in seen], [each.label for each in seen])
    return model.decision_function([each.rows for each in unseen])


def _nearest_and_joined(sources: Counts, distance: Callable[[Counts], SupportsFloat]) -> list[float]:
    """To the nearest source, and to all of them as one text."""
    return [min(float(distance(source)) for source in sources), float(distance(sources.sum(0)))]
