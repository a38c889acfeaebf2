"""Fits a lexicon and its maximum-entropy weights to labelled articles."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix, hstack

from newsift.relevance.batch import Batch, Cells, Flags, Numbers, Places, sums
from newsift.relevance.features import PATTERNS, Method, features_of, known, stacked
from newsift.relevance.lexicon import TAGS, TRAINED, Lexicon, strength, tag_of, usual_form, z_score
from newsift.relevance.model import Model, Offsets, Pairs, probability
from newsift.text.terms import term_of
from newsift.text.words import split_words

_LEAST_Z = 0.5
# With fewer examples of a class than this, even a word seen once is worth having.
_FEW_EXAMPLES = 100

MOST_PAIRS = 5000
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
        terms, firsts, places = np.unique(batch.terms, return_index=True, return_inverse=True)
        # A word counts once in an article, so that one article's hobby-horse does not pass for the topic's.
        sightings = np.unique(
            (batch.article[batch.sentence] * len(terms) + places) * 2 + self.sentence_labels[batch.sentence]
        )
        self._in_topic = (sightings & 1).astype(bool)
        self._articles, self._words = np.divmod(sightings >> 1, max(len(terms), 1))
        blank, unnamed = np.zeros(len(terms)), np.full(len(terms), "", object)
        self._vocabulary = Lexicon(
            terms, unnamed, unnamed.copy(), blank, np.zeros(len(terms), np.intp),
            np.full(len(terms), TRAINED), blank, blank,
        )  # fmt: skip
        self._first_sentences = batch.sentence[firsts]
        self._written: dict[int, tuple[str, str]] = {}
        """A word for each term, and its language."""

    def lexicon(self, articles: Flags, method: Method) -> Lexicon:
        """The characteristic words of the marked articles, still without weights."""
        size, used = len(self._vocabulary), articles[self._articles]
        a, b = (sums(self._words, used & side, size) for side in (self._in_topic, ~self._in_topic))
        z = z_score(a, b, a.sum() - a, b.sum() - b)
        least = [1 if (articles & side).sum() < _FEW_EXAMPLES else 2 for side in (self.labels, ~self.labels)]
        related = (z >= _LEAST_Z) & (a + b >= least[0])
        unrelated = (z <= -_LEAST_Z) & (a + b >= least[1]) & method.unrelated
        chosen = replace(self._vocabulary, z=z)[related | unrelated].capped()
        rows = self._vocabulary.terms.searchsorted(chosen.terms)
        self._name(rows[self._vocabulary.words[rows] == ""])
        named = replace(self._vocabulary, z=z)[rows]
        return named[named.words != ""]

    def _name(self, rows: Places) -> None:
        """Terms are hashes, so each is looked up in the first sentence that holds it."""
        vocabulary = self._vocabulary
        for row, term in zip(rows.tolist(), vocabulary.terms[rows].tolist(), strict=True):
            if term not in self._written:
                self._read(self._first_sentences[row])
            if term in self._written:
                word, language = self._written[term]
                word = usual_form(word) if language in ("en", "zh") else word
                vocabulary.words[row], vocabulary.languages[row] = word, language
                vocabulary.tags[row] = TAGS.index(tag_of(word))

    def _read(self, sentence: int) -> None:
        language = self.batch.analyses[self.batch.article[sentence]].language
        for word in split_words(self.batch.text_of(sentence), language):
            if term := term_of(word, language):
                known, _ = self._written.get(term, ("", ""))
                if not known or (not word.islower(), len(word)) < (not known.islower(), len(known)):
                    self._written[term] = word, language


class Fitted(NamedTuple):
    """A model that is not yet calibrated."""

    model: Model
    sentence_odds: Numbers
    """For every sentence of the examples, fitted on or not."""
    article_weights: Numbers
    """Rows of weights for the lexicon's words in whole articles, which calibration mixes into one."""


def fit(examples: Examples, articles: Flags, method: Method) -> Fitted:
    """On the marked articles, which include both classes."""
    batch, lexicon = examples.batch, examples.lexicon(articles, method)
    scale = strength(lexicon.z) if method.z_values else np.ones(len(lexicon))
    features = features_of(batch, lexicon, method)
    sentences = articles[batch.article]

    used = np.flatnonzero(sentences[features.pairs.rows])
    keys, firsts, counts = np.unique(features.pairs.columns[used], return_index=True, return_counts=True)
    common = np.argsort(-counts, kind="stable")[:MOST_PAIRS]
    common = np.sort(common[counts[common] >= _LEAST_PAIR_COUNT])
    pairs = known(features.pairs, keys[common])

    ends = np.cumsum([len(lexicon), len(common), len(PATTERNS)])
    cells = stacked(
        [
            features.words,
            pairs._replace(columns=pairs.columns + ends[0]),
            features.patterns._replace(columns=features.patterns.columns + ends[1]),
        ]
    )
    scales = np.concatenate([scale, np.ones(ends[2] - ends[0])])
    weights, offset = _weights(
        cells, scales, examples.sentence_labels, batch.share * sentences, _SENTENCE_FREEDOM
    )
    of_words, of_pairs, of_patterns = np.split(weights, ends[:2])
    lexicon = replace(lexicon, sentence_weights=of_words)

    opinions = np.zeros((WORD_OPINIONS, len(lexicon)))
    if method.reinforcement and len(lexicon):
        opinions = _article_weights(known(batch.bags, lexicon.terms), scale, examples.labels, articles)

    first, second = (terms[used[firsts[common]]] for terms in features.pair_terms)
    model = Model(method, lexicon, Pairs(first, second, of_pairs), of_patterns, Offsets(offset))
    return Fitted(model, model.sentence_odds(features, batch.sentence_count), opinions)


def _article_weights(bags: Cells, strengths: Numbers, labels: Flags, articles: Flags) -> Numbers:
    """Three ways to weigh the words. One suits topics that hang on a few words, the others broad ones."""
    size, importance = len(strengths), articles.astype(float)
    rarity = np.log((1 + articles.sum()) / sums(bags.columns, articles[bags.rows], size).clip(1))
    inside, outside = (
        _SMOOTHING + sums(bags.columns, bags.values * (articles & side)[bags.rows], size)
        for side in (labels, ~labels)
    )
    return np.array(
        [
            _weights(bags, strengths, labels, importance, _STRENGTH_FREEDOM)[0],
            _weights(bags, np.sqrt(rarity) / 2, labels, importance, _RARITY_FREEDOM, tolerance=0.001)[0],
            np.log(inside / inside.sum() * outside.sum() / outside),
        ]
    )


def _weights(
    cells: Cells, scales: Numbers, labels: Flags, importance: Numbers, freedom: float, tolerance: float = 0.01
) -> tuple[Numbers, float]:
    """Logistic regression is the maximum-entropy model of two classes. Here they weigh the same.

    `scales` multiplies each column for the fit, and is folded into the weights that come back.
    """
    rows = np.flatnonzero(importance)
    labels, shape = labels[rows], (len(importance), len(scales))
    if labels.all() or not labels.any():
        return np.zeros(len(scales)), 0.0
    matrix = csr_matrix((cells.values * scales[cells.columns], (cells.rows, cells.columns)), shape)[rows]
    matrix = hstack([matrix, csr_matrix(np.ones((len(rows), 1)))], "csr")
    totals = sums(labels.astype(np.intp), importance[rows], 2)
    balanced = freedom * importance[rows] * totals.mean() / totals[labels.astype(np.intp)]

    def loss(weights: Numbers) -> tuple[float, Numbers]:
        value, slope = log_loss(matrix, labels, balanced, weights)
        return value + float(weights @ weights) / 2, slope + weights

    def curvature(weights: Numbers, way: Numbers) -> Numbers:
        chance = probability(matrix @ weights)
        return np.asarray(way + (balanced * chance * (1 - chance) * (matrix @ way)) @ matrix)

    start = np.zeros(len(scales) + 1)
    enough = tolerance * min(labels.mean(), 1 - labels.mean()) * np.linalg.norm(loss(start)[1])
    options = {"gtol": max(enough, 1e-9), "initial_trust_radius": 100, "maxiter": 100}
    best = minimize(loss, start, method="trust-ncg", jac=True, hessp=curvature, options=options).x
    return best[:-1] * scales, float(best[-1])


def log_loss(inputs: Any, labels: Flags, importance: Numbers, weights: Numbers) -> tuple[float, Numbers]:
    """Of a logistic regression, with its gradient."""
    odds = inputs @ weights
    return importance @ (np.logaddexp(0, odds) - labels * odds), importance * (
        probability(odds) - labels
    ) @ inputs
