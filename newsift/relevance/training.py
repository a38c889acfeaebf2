"""Trains a model by cross-validation, which also weighs its opinions and sets its levels."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize

from newsift.relevance.batch import Batch, Flags, Numbers
from newsift.relevance.features import Method
from newsift.relevance.maxent import WORD_OPINIONS, Examples, fit, log_loss
from newsift.relevance.model import DIGITS, Boundaries, Model, Offsets, probability, reinforced, rel_score

# Articles are also calibrated as a bare headline and as a teaser: (sentences kept, importance).
_CUT_SHORT = ((1, 0.1), (2, 0.1))
_LEAST_LANGUAGE_SHARE = 0.05
_ENOUGH_FOR_A_LANGUAGE = 20

# What the opinions weigh, per standard deviation, until enough examples say otherwise.
_USUAL_WEIGHTS = (0.7, 0.8, 1.0, 0.5)
# In log odds. Blurring the count keeps a single example from deciding the boundary.
_BLUR = 0.4
_LEVEL_2_RECALL = 0.99
# A few other articles do not show how varied the rest of the news is, so level 3 then starts higher.
_CAUTION = 1.0
_FEW_OTHERS = 50
# With fewer relevant examples the best cut is mostly luck, and is pulled towards the usual one.
_ENOUGH_RELEVANT = 30
_USUAL_CUT = 0.2


def train(examples: Examples, method: Method) -> Model:
    whole, labels = examples.batch, examples.labels
    views = [whole]
    if method.reinforcement:
        views += [Batch(whole.analyses, positions=method.positions, first=first) for first, _ in _CUT_SHORT]
    model, article_weights = final = fit(examples, np.ones(whole.size, bool), method)

    # What each example gets from a model that never saw it. Fitted scores would be far too sure.
    opinions = np.zeros((len(views), whole.size, WORD_OPINIONS + 1))
    odds = np.zeros(whole.sentence_count)
    # Every fold has both classes, so a lone example leaves a single fold.
    count = min(labels.sum(), (~labels).sum(), 5 if len(labels) <= 3000 else 3)
    for fold in range(count):
        held = np.where(labels, labels.cumsum(), (~labels).cumsum()) % count == fold
        fitted, rows = final if held.all() else fit(examples, ~held, method)
        for view, own in zip(views, opinions, strict=True):
            of_sentences, bags = fitted.sentence_odds(view), view.bags.among(fitted.lexicon.terms)
            own[held] = np.c_[*(bags.times(each, view.size) for each in rows), view.mean(of_sentences)][held]
            if view is whole:
                odds = np.where(held[whole.article], of_sentences, odds)

    if method.reinforcement:
        importance = np.repeat([1, *(weight for _, weight in _CUT_SHORT)], whole.size)
        brevity = np.concatenate([view.brevity for view in views])
        weights = _combine(np.concatenate(list(opinions)), brevity, np.tile(labels, len(views)), importance)
        of_words, others = np.split(weights, [WORD_OPINIONS])
        offsets = Offsets(model.offsets.sentence, *others[::-1].round(DIGITS).tolist())
        lexicon = model.lexicon.weighted(
            (of_words @ article_weights).round(DIGITS), model.lexicon.sentence_weights
        )
        model = replace(model, lexicon=lexicon, offsets=offsets)
        odds = reinforced(whole, odds, opinions[0, :, :WORD_OPINIONS] @ of_words, offsets)
    boundaries = _boundaries(rel_score(whole, probability(odds), method), labels)
    return replace(model, boundaries=boundaries, languages=_languages(examples), evidence=float(whole.size))


def _languages(examples: Examples) -> tuple[str, ...]:
    """Those of the relevant examples, commonest first, less the odd stray."""
    analyses = examples.batch.analyses
    counts = Counter(analyses[at].language for at in np.flatnonzero(examples.labels).tolist())
    least = min(_ENOUGH_FOR_A_LANGUAGE, _LEAST_LANGUAGE_SHARE * counts.total())
    return tuple(language for language, count in counts.most_common() if count >= least)


def _combine(opinions: Numbers, brevity: Numbers, labels: Flags, importance: Numbers) -> Numbers:
    """Weights that turn the columns of `opinions`, then `brevity` and then 1, into log odds."""
    means = [np.average(opinions[side], 0, importance[side]) for side in (labels, ~labels)]
    centre = np.array([*np.mean(means, 0), np.average(brevity, weights=importance)])
    spread = np.array([*np.maximum(opinions.std(0), 1e-3), 0.5])
    inputs = np.c_[(np.c_[opinions, brevity] - centre) / spread, np.ones(len(labels))]
    usual = np.array([*_USUAL_WEIGHTS, 0, 0])
    bounds = [(0.05, None)] * len(_USUAL_WEIGHTS) + [(None, None)] * 2
    best = minimize(
        log_loss, usual, (inputs, labels, importance, usual), jac=True, method="L-BFGS-B", bounds=bounds
    ).x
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
