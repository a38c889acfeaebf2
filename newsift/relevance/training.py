"""Trains a model. Cross-validation weighs its parts against each other, and sets its levels."""

from collections import Counter
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize

from newsift.relevance.batch import Batch, Flags, Numbers
from newsift.relevance.features import Method
from newsift.relevance.maxent import Examples, article_weights, log_loss, sentence_model
from newsift.relevance.model import DIGITS, Boundaries, Model, Offsets, probability, reinforced, rel_score
from newsift.text.analysis import Analysis

# Each example is tested whole, as a bare headline and as a teaser.
_SENTENCES_KEPT = (None, 1, 2)
_IMPORTANCE = (1, 0.1, 0.1)
_LEAST_LANGUAGE_SHARE = 0.05
_ENOUGH_FOR_A_LANGUAGE = 20

# What the three `article_weights` and the sentences weigh, per standard deviation, until examples tell.
_USUAL_WEIGHTS = (0.7, 0.8, 1.0, 0.5)
_LEAST_WEIGHT = 0.05
# In log odds. Blurring the count keeps a single example from deciding the boundary.
_BLUR = 0.4
_LEVEL_2_RECALL = 0.99
# A few other articles do not show how varied the rest of the news is, so level 3 then starts higher.
_CAUTION = 1.0
_FEW_OTHERS = 50
# With fewer relevant examples the best cut is mostly luck, and is pulled towards the usual one.
_ENOUGH_RELEVANT = 30
_USUAL_CUT = 0.2


def train(analyses: list[Analysis], labels: Flags, method: Method, sentences: Flags | None = None) -> Model:
    """`sentences` labels each sentence. Without it, a sentence has its article's label."""
    examples = Examples(Batch(analyses, method.positions), labels, sentences)
    everything = np.ones_like(labels)
    model = sentence_model(examples, everything, method)
    cuts = [cut for cut in _SENTENCES_KEPT for _ in analyses]
    tested = Batch(analyses * len(_SENTENCES_KEPT), method.positions, cuts)
    odds, of_words = _held_out(examples, tested, method)
    if method.reinforcement:
        *shares, of_mean, brevity, offset = _combine(np.c_[of_words.T, tested.mean(odds)], tested, labels)
        weights = np.dot(shares, article_weights(examples, everything, model)).round(DIGITS)
        offsets = Offsets(model.offsets.sentence, *np.round([offset, brevity, of_mean], DIGITS).tolist())
        lexicon = model.lexicon.weighted(weights, model.lexicon.sentence_weights)
        model = replace(model, lexicon=lexicon, offsets=offsets)
        odds = reinforced(tested, odds, shares @ of_words, offsets)
    boundaries = _boundaries(rel_score(tested, probability(odds), method)[: len(labels)], labels)
    languages = _languages(Counter(each.language for each in compress(analyses, labels)))
    return replace(model, boundaries=boundaries, languages=languages, evidence=float(len(labels)))


def _held_out(examples: Examples, tested: Batch, method: Method) -> tuple[Numbers, Numbers]:
    """Each sentence's log odds, and each article's by all `article_weights`, from models that never saw it.

    Fitted scores would be far too sure.
    """
    labels, odds, of_words = examples.labels, np.zeros(tested.sentence_count), np.zeros((3, tested.size))
    # Every fold has both classes, so a lone example leaves a single fold.
    count = min(labels.sum(), (~labels).sum(), 5 if len(labels) <= 3000 else 3)
    folds = np.where(labels, labels.cumsum(), (~labels).cumsum()) % count
    for fold in range(count):
        seen, held = (folds != fold) | (count == 1), np.resize(folds == fold, tested.size)
        model = sentence_model(examples, seen, method)
        odds += held[tested.article] * model.sentence_odds(tested)
        if method.reinforcement:
            bags, weights = tested.bags.among(model.lexicon.terms), article_weights(examples, seen, model)
            of_words += held * [bags.times(each, tested.size) for each in weights]
    return odds, of_words


def _languages(counts: Counter[str]) -> tuple[str, ...]:
    """Commonest first, less the odd stray."""
    least = min(_ENOUGH_FOR_A_LANGUAGE, _LEAST_LANGUAGE_SHARE * counts.total())
    return tuple(language for language, count in counts.most_common() if count >= least)


def _combine(opinions: Numbers, tested: Batch, labels: Flags) -> Numbers:
    """Weights that turn the columns of `opinions`, then an article's brevity and then 1, into log odds."""
    importance, labels = np.repeat(_IMPORTANCE, len(labels)), np.resize(labels, tested.size)
    means = [np.average(opinions[side], 0, importance[side]) for side in (labels, ~labels)]
    centre = np.array([*np.mean(means, 0), np.average(tested.brevity, weights=importance)])
    spread = np.array([*np.maximum(opinions.std(0), 1e-3), 0.5])
    inputs = np.c_[(np.c_[opinions, tested.brevity] - centre) / spread, np.ones(len(labels))]
    usual = np.array([*_USUAL_WEIGHTS, 0, 0])
    bounds = [(_LEAST_WEIGHT, None)] * len(_USUAL_WEIGHTS) + [(None, None)] * 2
    best = minimize(log_loss, usual, (inputs, labels, importance, usual), jac=True, bounds=bounds).x
    weights = best[:-1] / spread
    return np.array([*weights, best[-1] - weights @ centre])


def _boundaries(scores: Numbers, labels: Flags) -> Boundaries:
    """Level 3 starts where F is best. Level 2 catches most of the misses; 3, 4 and 5 share the rest."""
    clipped = scores.clip(1e-3, 1 - 1e-3)
    odds = np.log(clipped / (1 - clipped))
    cuts = np.linspace(-2.5, 1.5, 81)
    passing = (probability((odds - cut) / _BLUR) for cut in cuts)
    best = cuts[np.argmax([each @ labels / (each.sum() + labels.sum()) for each in passing])]
    relevant, others = int(labels.sum()), int((~labels).sum())
    best += _CAUTION * _FEW_OTHERS / (_FEW_OTHERS + others)
    trust = min(1, relevant / _ENOUGH_RELEVANT)
    # A lone example cannot be held out, so its score says nothing about where the boundary lies.
    third = float(probability(trust * best + (1 - trust) * _USUAL_CUT)) if min(relevant, others) > 1 else 0.5
    second = float(np.clip(np.quantile(scores[labels], 1 - _LEVEL_2_RECALL), third / 5, third / 2))
    # As parts of the way from level 3 to a score of 1.
    above = np.append((scores[labels & (scores >= third)] - third) / (1 - third), 0.5)
    fourth, fifth = np.clip(np.quantile(above, [1 / 3, 2 / 3]), [0.2, 0.6], [0.55, 0.9]) * (1 - third) + third
    return round(second, 4), round(third, 4), round(float(fourth), 4), round(float(fifth), 4)


class Measures(NamedTuple):
    precision: float
    recall: float
    f: float


def measure(labels: ArrayLike, answers: ArrayLike) -> Measures:
    wanted, given = np.asarray(labels, bool), np.asarray(answers, bool)
    right, relevant, passed = int((wanted & given).sum()), int(wanted.sum()), int(given.sum())
    return Measures(right / max(passed, 1), right / max(relevant, 1), 2 * right / max(relevant + passed, 1))
