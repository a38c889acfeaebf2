"""Trains and calibrates a model by cross-validation."""

from collections import Counter
from dataclasses import replace

import numpy as np

from newsift.relevance.batch import Batch, Flags, Numbers, Places
from newsift.relevance.calibration import boundaries_for, combine
from newsift.relevance.examples import Examples
from newsift.relevance.features import features_of, known
from newsift.relevance.maxent import WORD_OPINIONS, Fitted, fit
from newsift.relevance.method import Method
from newsift.relevance.model import Model, Offsets, probability, reinforced, rel_score

# Articles are also calibrated as a bare headline and as a teaser: (sentences kept, importance).
_CUT_SHORT = ((1, 0.1), (2, 0.1))
_LEAST_LANGUAGE_SHARE = 0.05
_ENOUGH_FOR_A_LANGUAGE = 20


def train(examples: Examples, method: Method) -> Model:
    whole, labels = examples.batch, examples.labels
    views = [whole]
    if method.reinforcement:
        views += [Batch(whole.analyses, positions=method.positions, first=first) for first, _ in _CUT_SHORT]
    final = fit(examples, np.ones(whole.size, bool), method)

    # What each example gets from a model that never saw it. Fitted scores would be far too sure.
    opinions = np.zeros((len(views), whole.size, WORD_OPINIONS + 1))
    odds = np.zeros(whole.sentence_count)
    folds = folds_for(labels)
    for fold in range(folds.max() + 1):
        held = folds == fold
        fitted = final if held.all() else fit(examples, ~held, method)
        odds[held[whole.article]] = fitted.sentence_odds[held[whole.article]]
        for view, own in zip(views, opinions, strict=True):
            own[held] = _opinions(fitted, view, fitted.sentence_odds if view is whole else None)[held]

    model = final.model
    if method.reinforcement:
        importance = np.repeat([1, *(weight for _, weight in _CUT_SHORT)], whole.size)
        brevity = np.concatenate([view.brevity for view in views])
        *of_words, of_sentences, of_brevity, offset = combine(
            np.concatenate(list(opinions)), brevity, np.tile(labels, len(views)), importance
        ).tolist()
        weights = np.array(of_words) @ final.article_weights
        offsets = Offsets(model.offsets.sentence, offset, of_brevity, of_sentences)
        model = replace(model, lexicon=replace(model.lexicon, article_weights=weights), offsets=offsets)
        odds = reinforced(whole, odds, opinions[0, :, :WORD_OPINIONS] @ of_words, offsets)
    boundaries = boundaries_for(rel_score(whole, probability(odds), method), labels)
    return replace(
        model.rounded(), boundaries=boundaries, languages=_languages(examples), evidence=float(whole.size)
    )


def folds_for(labels: Flags) -> Places:
    """A fold for each example, with both classes in every fold. A lone example leaves a single fold."""
    count = min(labels.sum(), (~labels).sum(), 5 if len(labels) <= 3000 else 3)
    return np.where(labels, labels.cumsum(), (~labels).cumsum()) % count


def _opinions(fitted: Fitted, batch: Batch, odds: Numbers | None) -> Numbers:
    """For each article: one by each row of word weights, and one by its sentences."""
    model = fitted.model
    if odds is None:
        odds = model.sentence_odds(features_of(batch, model.lexicon, model.method), batch.sentence_count)
    bags = known(batch.bags, model.lexicon.terms)
    by_words = [bags.times(each, batch.size) for each in fitted.article_weights]
    return np.column_stack([*by_words, batch.mean(odds)])


def _languages(examples: Examples) -> tuple[str, ...]:
    """Those of the relevant examples, commonest first, less the odd stray."""
    analyses = examples.batch.analyses
    counts = Counter(analyses[at].language for at in np.flatnonzero(examples.labels).tolist())
    least = min(_ENOUGH_FOR_A_LANGUAGE, _LEAST_LANGUAGE_SHARE * counts.total())
    return tuple(language for language, count in counts.most_common() if count >= least)
