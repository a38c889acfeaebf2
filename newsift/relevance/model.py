"""A trained topic: from lexicons and weights to sentence probabilities, `Rel_score` and levels."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsift.records import Relevance
from newsift.relevance.batch import Batch, Cells, Flags, Numbers, Places, leaders, sums
from newsift.relevance.features import Features, Method, features_of, known, pair_keys
from newsift.relevance.lexicon import Lexicon
from newsift.text.terms import Terms

# How far a sentence may stand from its article, as a part of how far the sentence model puts it.
_OWN_VOICE = 0.5
# In log odds. A keyword counts even if self-learning never met it.
_KEYWORD_BONUS = 3.0

Boundaries = tuple[float, float, float, float]
"""The lowest scores of levels 2, 3, 4 and 5."""

RELEVANT_LEVEL = 3
_WORDS_SHOWN = 5
_SENTENCES_SHOWN = 3
_LONGEST_SENTENCE_SHOWN = 500


@dataclass(frozen=True)
class Pairs:
    """Word pairs and their weights, in the order of `keys`."""

    first: Terms
    second: Terms
    weights: Numbers

    @classmethod
    def of(cls, first: Terms, second: Terms, weights: Numbers) -> "Pairs":
        """From pairs in any order. The weights of a repeated pair add up."""
        keys, rows, places = np.unique(pair_keys(first, second), return_index=True, return_inverse=True)
        return cls(first[rows], second[rows], sums(places, weights, len(keys)))

    @cached_property
    def keys(self) -> Terms:
        return pair_keys(self.first, self.second)


class Offsets(NamedTuple):
    """The parts of the log odds that no feature carries."""

    sentence: float
    article: float = 0.0
    brevity: float = 0.0
    """Added to an article in the measure that it is short."""
    sentences_in_article: float = 0.0
    """The weight of the sentences' mean log odds in their article's."""


class Scores(NamedTuple):
    articles: Numbers
    sentences: Numbers
    """The probability that each is relevant."""
    words: Cells
    """What each word of the lexicon added to each article."""


@dataclass(frozen=True)
class Model:
    method: Method
    lexicon: Lexicon
    pairs: Pairs
    patterns: Numbers
    offsets: Offsets
    boundaries: Boundaries = (0.25, 0.5, 0.7, 0.9)
    languages: tuple[str, ...] = ()
    evidence: float = 0.0
    """How many labelled articles it is worth. The more, the less one update moves it."""

    def rounded(self) -> "Model":
        """With numbers short enough to read, so that the saved model is exactly this one."""
        lexicon = replace(
            self.lexicon,
            z=np.sign(self.lexicon.z) * np.abs(self.lexicon.z).round(4).clip(1e-4),
            article_weights=self.lexicon.article_weights.round(4),
            sentence_weights=self.lexicon.sentence_weights.round(4),
        )
        return replace(
            self,
            lexicon=lexicon,
            pairs=replace(self.pairs, weights=self.pairs.weights.round(4)),
            patterns=self.patterns.round(4),
            offsets=Offsets(*np.round(self.offsets, 4).tolist()),
        )

    def sentence_odds(self, features: Features, count: int) -> Numbers:
        """The maximum-entropy model's log odds for each of `count` sentences."""
        return (
            self.offsets.sentence
            + features.words.times(self.lexicon.sentence_weights, count)
            + known(features.pairs, self.pairs.keys).times(self.pairs.weights, count)
            + features.patterns.times(self.patterns, count)
        )

    def scores(self, batch: Batch, with_keyword: Flags | None = None) -> Scores:
        """`with_keyword` marks the sentences that hold one of the topic's keywords."""
        odds = self.sentence_odds(features_of(batch, self.lexicon, self.method), batch.sentence_count)
        bags = known(batch.bags, self.lexicon.terms)
        weights = self.lexicon.article_weights if self.method.reinforcement else self.lexicon.sentence_weights
        words = bags._replace(values=bags.values * weights[bags.columns])
        if self.method.reinforcement:
            odds = reinforced(batch, odds, sums(words.rows, words.values, batch.size), self.offsets)
        if with_keyword is not None:
            odds += _KEYWORD_BONUS * with_keyword
        # Offsets alone never make an article relevant.
        grounds = sums(words.rows, self.lexicon.z[words.columns] > 0, batch.size)
        if with_keyword is not None:
            grounds += batch.mean(with_keyword)
        sentences = probability(odds) * (grounds > 0)[batch.article]
        return Scores(rel_score(batch, sentences, self.method), sentences, words)

    def assess(self, batch: Batch, with_keyword: Flags | None = None) -> list[Relevance]:
        articles, sentences, words = self.scores(batch, with_keyword)
        # An article that is turned down shows what spoke against it.
        sign = np.where(articles >= self.boundaries[1], 1, -1)
        words = words._replace(values=words.values * sign[words.rows])
        support = (sentences - 0.5) * sign[batch.article]
        return relevances(batch, articles, self.boundaries, words, self.lexicon.words, support)


def reinforced(batch: Batch, odds: Numbers, of_words: Numbers, offsets: Offsets) -> Numbers:
    """The sentences move their article's log odds, and are then placed round the result."""
    mean = batch.mean(odds)
    article = of_words + offsets.sentences_in_article * mean + offsets.brevity * batch.brevity
    return (offsets.article + article)[batch.article] + _OWN_VOICE * (odds - mean[batch.article])


def probability(odds: Numbers) -> Numbers:
    return 0.5 + 0.5 * np.tanh(odds / 2)


def rel_score(batch: Batch, sentences: Numbers, method: Method) -> Numbers:
    """The share of each article's sentences that is relevant."""
    return batch.mean(sentences if method.probabilities else sentences > 0.5).clip(0, 1).round(6)


def relevances(
    batch: Batch,
    scores: Numbers,
    boundaries: Boundaries,
    words: Cells,
    names: NDArray[np.object_],
    support: Numbers,
) -> list[Relevance]:
    """`words` and `support` say how far each word and sentence backs its article's outcome."""
    levels = 1 + np.searchsorted(boundaries, scores, "right")
    found = [
        Relevance(score, level, level >= RELEVANT_LEVEL, [], [])
        for score, level in zip(scores.tolist(), levels.tolist(), strict=True)
    ]
    best = _backers(words.rows, words.values, _WORDS_SHOWN)
    for article, word in zip(words.rows[best].tolist(), names[words.columns[best]], strict=True):
        found[article].words.append(word)
    best = _backers(batch.article, support, _SENTENCES_SHOWN)
    for article, sentence in zip(batch.article[best].tolist(), best.tolist(), strict=True):
        found[article].sentences.append(batch.text_of(sentence)[:_LONGEST_SENTENCE_SHOWN])
    return found


def _backers(articles: Places, support: Numbers, count: int) -> Places:
    backing = np.flatnonzero(support > 0)
    return backing[leaders(articles[backing], support[backing], count)]
