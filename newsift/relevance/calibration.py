"""Sets the weight of each opinion, and the level boundaries, from scores of held-out examples."""

import numpy as np
from scipy.optimize import minimize

from newsift.relevance.batch import Flags, Numbers
from newsift.relevance.levels import Boundaries
from newsift.relevance.model import probability

# What the opinions weigh, per standard deviation, until enough examples say otherwise.
_USUAL_WEIGHTS = (0.7, 0.8, 1.0, 0.5)
_PRIOR_STRENGTH = 1.0
# In log odds. Blurring the count keeps a single example from deciding the boundary.
_BLUR = 0.4
_LEVEL_2_RECALL = 0.99
# A few other articles do not show how varied the rest of the news is, so level 3 then starts higher.
_CAUTION = 1.0
_FEW_OTHERS = 50
# With fewer relevant examples the best cut is mostly luck, and is pulled towards the usual one.
_ENOUGH_RELEVANT = 30
_USUAL_CUT = 0.2


def combine(opinions: Numbers, brevity: Numbers, labels: Flags, importance: Numbers) -> Numbers:
    """Weights that turn the columns of `opinions`, then `brevity` and then 1, into log odds."""
    means = [np.average(opinions[side], 0, importance[side]) for side in (labels, ~labels)]
    centre = np.array([*np.mean(means, 0), np.average(brevity, weights=importance)])
    spread = np.array([*np.maximum(opinions.std(0), 1e-3), 0.5])
    inputs = np.c_[(np.c_[opinions, brevity] - centre) / spread, np.ones(len(labels))]
    usual = np.array([*_USUAL_WEIGHTS, 0, 0])

    def loss(weights: Numbers) -> tuple[float, Numbers]:
        odds, away = inputs @ weights, weights - usual
        value = importance @ (np.logaddexp(0, odds) - labels * odds) + _PRIOR_STRENGTH * away @ away / 2
        return value, (importance * (probability(odds) - labels)) @ inputs + _PRIOR_STRENGTH * away

    bounds = [(0.05, None)] * len(_USUAL_WEIGHTS) + [(None, None)] * 2
    best = minimize(loss, usual, jac=True, method="L-BFGS-B", bounds=bounds).x
    weights = best[:-1] / spread
    return np.array([*weights, best[-1] - weights @ centre])


def boundaries_for(scores: Numbers, labels: Flags) -> Boundaries:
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
