"""Fits a lexicon and its maximum-entropy weights to labelled articles."""

from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array, hstack

from newsift.relevance.batch import Batch, Cells, Flags, Numbers, sums
from newsift.relevance.features import PATTERNS, Method, features_of
from newsift.relevance.lexicon import Lexicon, Tag, Word, most_telling, tag_of, usual_form, z_score
from newsift.relevance.model import DIGITS, MOST_PAIRS, Model, Offsets, probability
from newsift.text.terms import term_of
from newsift.text.words import split_words

_LEAST_Z = 0.5
# With fewer examples of a class than this, even a word seen once is worth having.
_FEW_EXAMPLES = 100

_LEAST_PAIR_COUNT = 3
# The inverse of the strength of the Gaussian prior.
_SENTENCE_FREEDOM = 20.0
_STRENGTH_FREEDOM = 50.0
_RARITY_FREEDOM = 1000.0
_SMOOTHING = 0.01


class Examples:
    """Labelled articles, with what all folds of a cross-validation need to know of their words."""

    def __init__(self, batch: Batch, labels: Flags, sentence_labels: Flags | None = None) -> None:
        self.batch = batch
        self.labels = labels
        self.sentence_labels = labels[batch.article] if sentence_labels is None else sentence_labels
        self._terms, firsts, places = np.unique(batch.terms, return_index=True, return_inverse=True)
        self._vocabulary = _vocabulary(batch, np.unique(batch.sentence[firsts]).tolist())
        # A word counts once in an article, so that one article's hobby-horse does not pass for the topic's.
        cells, related = (batch.article[batch.sentence], places), self.sentence_labels[batch.sentence]
        self._uses = [csr_array((side, cells), (batch.size, len(firsts))) for side in (related, ~related)]

    def lexicon(self, articles: Flags, method: Method) -> Lexicon:
        """The characteristic words of the marked articles, still without weights."""
        a, b = (articles.astype(float) @ uses for uses in self._uses)
        z = z_score(a, b, a.sum() - a, b.sum() - b).round(DIGITS)
        least = [1 if (articles & side).sum() < _FEW_EXAMPLES else 2 for side in (self.labels, ~self.labels)]
        related = (z >= _LEAST_Z) & (a + b >= least[0])
        unrelated = (z <= -_LEAST_Z) & (a + b >= least[1]) & method.unrelated
        chosen = zip(self._terms[related | unrelated].tolist(), z[related | unrelated].tolist(), strict=True)
        known = self._vocabulary
        return most_telling({term: Word(*known[term], score) for term, score in chosen if term in known})


def _vocabulary(batch: Batch, sentences: list[int]) -> dict[int, tuple[str, str, Tag]]:
    """Terms are hashes, so a word is looked up for each: in lower case if there is one, and short."""
    languages = {at: batch.analyses[batch.article[at]].language for at in sentences}
    found = {(word, own) for at, own in languages.items() for word in split_words(batch.text_of(at), own)}
    best_last = sorted(found, key=lambda each: (each[0].islower(), -len(each[0]), each))
    chosen = {term: each for each in best_last if (term := term_of(*each))}
    return {
        term: (usual := usual_form(word) if language in ("en", "zh") else word, language, tag_of(usual))
        for term, (word, language) in chosen.items()
    }


def sentence_model(examples: Examples, articles: Flags, method: Method) -> Model:
    """Fitted to the sentences of the marked articles, and not yet calibrated."""
    batch, lexicon = examples.batch, examples.lexicon(articles, method)
    words, pairs, patterns = features_of(batch, lexicon, method)
    used = articles[batch.article]
    columns, counts = np.unique(pairs.columns[used[pairs.rows]], return_counts=True)
    common = np.argsort(-counts, kind="stable")[:MOST_PAIRS]
    columns = np.sort(columns[common[counts[common] >= _LEAST_PAIR_COUNT]])
    families = [
        (words, method.strengths(lexicon.z)),
        (pairs.among(columns), np.ones(len(columns))),
        (patterns, np.ones(len(PATTERNS))),
    ]
    importance = _SENTENCE_FREEDOM * batch.share * used
    of_words, of_pairs, of_patterns, offset = _weights(families, examples.sentence_labels, importance)
    first, second = (lexicon.terms[each].tolist() for each in np.divmod(columns, len(lexicon.terms)))
    weighted = dict(zip(zip(first, second, strict=True), of_pairs.tolist(), strict=True))
    lexicon = lexicon.weighted(lexicon.article_weights, of_words)
    return Model(method, lexicon, weighted, of_patterns, Offsets(offset.item(), 0, 0, 0))


def article_weights(examples: Examples, articles: Flags, model: Model) -> list[Numbers]:
    """Three ways to weigh the words. One suits topics that hang on a few words, the others broad ones."""
    lexicon, labels, used = model.lexicon, examples.labels, articles.astype(float)
    bags, size = examples.batch.bags.among(lexicon.terms), len(lexicon.terms)
    rarity = np.log((1 + articles.sum()) / sums(bags.columns, articles[bags.rows], size).clip(1))
    inside, outside = (
        _SMOOTHING + sums(bags.columns, bags.values * (articles & side)[bags.rows], size)
        for side in (labels, ~labels)
    )
    strengths, rarities = model.method.strengths(lexicon.z), np.sqrt(rarity) / 2
    by_strength, _ = _weights([(bags, strengths)], labels, _STRENGTH_FREEDOM * used)
    by_rarity, _ = _weights([(bags, rarities)], labels, _RARITY_FREEDOM * used, tolerance=0.001)
    return [by_strength, by_rarity, np.log(inside / inside.sum() * outside.sum() / outside)]


def _weights(
    families: list[tuple[Cells, Numbers]], labels: Flags, importance: Numbers, tolerance: float = 0.01
) -> list[Numbers]:
    """For each family of features, and for an offset. The two classes weigh the same.

    Logistic regression is the maximum-entropy model of two classes. A family's numbers multiply its columns
    for the fit, and are folded into the weights that come back.
    """
    rows = np.flatnonzero(importance)
    parts = [
        csr_array((values * scales[columns], (own, columns)), (len(labels), len(scales)))[rows]
        for (own, columns, values), scales in families
    ]
    inputs, labels = hstack([*parts, csr_array(np.ones((len(rows), 1)))], "csr"), labels[rows]
    totals = sums(labels.astype(np.intp), importance[rows], 2)
    balanced = importance[rows] * totals.mean() / totals[labels.astype(np.intp)]

    def loss(weights: Numbers) -> tuple[float, Numbers]:
        return log_loss(weights, inputs, labels, balanced, 0)

    def curvature(weights: Numbers, way: Numbers) -> Numbers:
        chance = probability(inputs @ weights)
        return np.asarray(way + (balanced * chance * (1 - chance) * (inputs @ way)) @ inputs)

    best = np.zeros(inputs.shape[1])
    if labels.any() and not labels.all():
        enough = tolerance * min(labels.mean(), 1 - labels.mean()) * np.linalg.norm(loss(best)[1])
        options = {"gtol": max(enough, 1e-9), "initial_trust_radius": 100, "maxiter": 100}
        best = minimize(loss, best, method="trust-ncg", jac=True, hessp=curvature, options=options).x
    scales = [each for _, each in families]
    return np.split((best * np.concatenate([*scales, [1]])).round(DIGITS), np.cumsum(list(map(len, scales))))


def log_loss(
    weights: Numbers, inputs: Any, labels: Flags, importance: Numbers, usual: Any
) -> tuple[float, Numbers]:
    """Of a logistic regression with a Gaussian prior round the `usual` weights, and its gradient."""
    odds, away = inputs @ weights, weights - usual
    value = importance @ (np.logaddexp(0, odds) - labels * odds) + away @ away / 2
    return value, importance * (probability(odds) - labels) @ inputs + away
