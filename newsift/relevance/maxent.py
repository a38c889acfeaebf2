"""Fits a lexicon and its maximum-entropy weights to labelled articles."""

from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array, hstack

from newsift.relevance.batch import Batch, Cells, Flags, Numbers, sums
from newsift.relevance.features import PATTERNS, Method, features_of
from newsift.relevance.lexicon import Lexicon, Tag, Word, most_telling, strength, tag_of, usual_form, z_score
from newsift.relevance.model import DIGITS, MOST_PAIRS, Model, Offsets, probability
from newsift.text.terms import term_of
from newsift.text.words import split_words

_LEAST_Z = 0.5
# With fewer examples of a class than this, even a word seen once is worth having.
_FEW_EXAMPLES = 100

WORD_OPINIONS = 3
_LEAST_PAIR_COUNT = 3
# The inverse of the strength of the Gaussian prior.
_SENTENCE_FREEDOM = 20.0
_STRENGTH_FREEDOM = 50.0
_RARITY_FREEDOM = 1000.0
_SMOOTHING = 0.01


class Examples:
    """`sentence_labels` overrides the rule that a sentence has its article's label."""

    def __init__(self, batch: Batch, labels: Flags, sentence_labels: Flags | None = None) -> None:
        self.batch = batch
        self.labels = labels
        self.sentence_labels = labels[batch.article] if sentence_labels is None else sentence_labels
        self._terms, firsts, places = np.unique(batch.terms, return_index=True, return_inverse=True)
        # A word counts once in an article, so that one article's hobby-horse does not pass for the topic's.
        sightings = np.unique(
            (batch.article[batch.sentence] * len(firsts) + places) * 2 + self.sentence_labels[batch.sentence]
        )
        self._in_topic = (sightings & 1).astype(bool)
        self._articles, self._words = np.divmod(sightings >> 1, max(len(firsts), 1))
        self._vocabulary = _vocabulary(batch, np.unique(batch.sentence[firsts]).tolist())

    def lexicon(self, articles: Flags, method: Method) -> Lexicon:
        """The characteristic words of the marked articles, still without weights."""
        size, used = len(self._terms), articles[self._articles]
        a, b = (sums(self._words, used & side, size) for side in (self._in_topic, ~self._in_topic))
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


def fit(examples: Examples, articles: Flags, method: Method) -> tuple[Model, Numbers]:
    """On the marked articles, which include both classes.

    The model is not yet calibrated. With it come rows of weights for its words in whole articles.
    """
    batch, lexicon = examples.batch, examples.lexicon(articles, method)
    scale = strength(lexicon.z) if method.z_values else np.ones(len(lexicon.z))
    features = features_of(batch, lexicon, method)
    sentences = articles[batch.article]

    used = np.flatnonzero(sentences[features.pairs.rows])
    keys, firsts, counts = np.unique(features.pairs.columns[used], return_index=True, return_counts=True)
    common = np.argsort(-counts, kind="stable")[:MOST_PAIRS]
    common = np.sort(common[counts[common] >= _LEAST_PAIR_COUNT])

    families = [
        (features.words, scale),
        (features.pairs.among(keys[common]), np.ones(len(common))),
        (features.patterns, np.ones(len(PATTERNS))),
    ]
    of_words, of_pairs, of_patterns, offset = _weights(
        families, examples.sentence_labels, batch.share * sentences, _SENTENCE_FREEDOM
    )
    opinions = np.zeros((WORD_OPINIONS, len(scale)))
    if method.reinforcement and len(scale):
        opinions = _article_weights(batch.bags.among(lexicon.terms), scale, examples.labels, articles)
    pairs = map(tuple, features.pair_terms[used[firsts[common]]].tolist())
    lexicon, offsets = lexicon.weighted(lexicon.article_weights, of_words), Offsets(offset.item(), 0, 0, 0)
    return Model(
        method, lexicon, dict(zip(pairs, of_pairs.tolist(), strict=True)), of_patterns, offsets
    ), opinions


def _article_weights(bags: Cells, strengths: Numbers, labels: Flags, articles: Flags) -> Numbers:
    """Three ways to weigh the words. One suits topics that hang on a few words, the others broad ones."""
    size, importance = len(strengths), articles.astype(float)
    rarity = np.log((1 + articles.sum()) / sums(bags.columns, articles[bags.rows], size).clip(1))
    inside, outside = (
        _SMOOTHING + sums(bags.columns, bags.values * (articles & side)[bags.rows], size)
        for side in (labels, ~labels)
    )
    by_strength = _weights([(bags, strengths)], labels, importance, _STRENGTH_FREEDOM)[0]
    by_rarity = _weights([(bags, np.sqrt(rarity) / 2)], labels, importance, _RARITY_FREEDOM, 0.001)[0]
    return np.array([by_strength, by_rarity, np.log(inside / inside.sum() * outside.sum() / outside)])


def _weights(
    families: list[tuple[Cells, Numbers]],
    labels: Flags,
    importance: Numbers,
    freedom: float,
    tolerance: float = 0.01,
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
    matrix, labels = hstack([*parts, csr_array(np.ones((len(rows), 1)))], "csr"), labels[rows]
    totals = sums(labels.astype(np.intp), importance[rows], 2)
    balanced = freedom * importance[rows] * totals.mean() / totals[labels.astype(np.intp)]

    def loss(weights: Numbers) -> tuple[float, Numbers]:
        return log_loss(weights, matrix, labels, balanced, 0)

    def curvature(weights: Numbers, way: Numbers) -> Numbers:
        chance = probability(matrix @ weights)
        return np.asarray(way + (balanced * chance * (1 - chance) * (matrix @ way)) @ matrix)

    best = np.zeros(matrix.shape[1])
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
