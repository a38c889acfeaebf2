"""A trained topic: from lexicons and weights to sentence probabilities, `Rel_score` and levels."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from newsift.records import Relevance
from newsift.relevance.batch import Batch, Cells, Flags, Numbers, Places, sums
from newsift.relevance.features import Method, features_of, pair_keys
from newsift.relevance.lexicon import Lexicon
from newsift.text.terms import Terms

# How far a sentence may stand from its article, as a part of how far the sentence model puts it.
_OWN_VOICE = 0.5
# In log odds. A keyword counts even if self-learning never met it.
_KEYWORD_BONUS = 3.0

Boundaries = tuple[float, float, float, float]
"""The lowest scores of levels 2, 3, 4 and 5."""
Weight = Annotated[float, msgspec.Meta(ge=-1e9, le=1e9)]

RELEVANT_LEVEL = 3
MOST_PAIRS = 5000
DIGITS = 4
"""Numbers are kept short enough to read, so that a saved model is exactly the one that was trained."""
WORDS_SHOWN = 5
SENTENCES_SHOWN = 3
LONGEST_SHOWN = 500


class Offsets(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The parts of the log odds that no feature carries."""

    sentence: Weight
    article: Weight
    brevity: Weight
    """Added to an article in the measure that it is short."""
    sentences_in_article: Weight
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
    pairs: dict[tuple[int, int], float]
    patterns: Numbers
    offsets: Offsets
    boundaries: Boundaries = (0.25, 0.5, 0.7, 0.9)
    languages: tuple[str, ...] = ()
    evidence: float = 0.0
    """How many labelled articles it is worth. The more, the less one update moves it."""

    @cached_property
    def _sorted_pairs(self) -> tuple[Terms, Numbers]:
        keys = pair_keys(np.array(list(self.pairs), np.int64).reshape(-1, 2))
        return np.sort(keys), np.array(list(self.pairs.values()))[keys.argsort()]

    def sentence_odds(self, batch: Batch) -> Numbers:
        """The maximum-entropy model's log odds for each sentence."""
        features, count = features_of(batch, self.lexicon, self.method), batch.sentence_count
        keys, of_pairs = self._sorted_pairs
        return (
            self.offsets.sentence
            + features.words.times(self.lexicon.sentence_weights, count)
            + features.pairs.among(keys).times(of_pairs, count)
            + features.patterns.times(self.patterns, count)
        )

    def scores(self, batch: Batch, with_keyword: Flags) -> Scores:
        """`with_keyword` marks the sentences that hold one of the topic's keywords."""
        odds, bags = self.sentence_odds(batch), batch.bags.among(self.lexicon.terms)
        weights = self.lexicon.article_weights if self.method.reinforcement else self.lexicon.sentence_weights
        words = bags._replace(values=bags.values * weights[bags.columns])
        if self.method.reinforcement:
            odds = reinforced(batch, odds, sums(words.rows, words.values, batch.size), self.offsets)
        # Offsets alone never make an article relevant.
        grounds = sums(words.rows, self.lexicon.z[words.columns] > 0, batch.size) + batch.mean(with_keyword)
        sentences = probability(odds + _KEYWORD_BONUS * with_keyword) * (grounds > 0)[batch.article]
        return Scores(rel_score(batch, sentences, self.method), sentences, words)

    def assess(self, batch: Batch, with_keyword: Flags) -> list[Relevance]:
        articles, sentences, words = self.scores(batch, with_keyword)
        found = [relevance(score, self.boundaries) for score in articles.tolist()]
        # An article that is turned down shows what spoke against it.
        sign = np.where(articles >= self.boundaries[1], 1, -1)
        for at in _backers(words.rows, words.values * sign[words.rows], WORDS_SHOWN):
            found[words.rows[at]].words.append(self.lexicon.rows[words.columns[at]].written)
        for at in _backers(batch.article, (sentences - 0.5) * sign[batch.article], SENTENCES_SHOWN):
            found[batch.article[at]].sentences.append(batch.text_of(at)[:LONGEST_SHOWN])
        return found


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


def relevance(score: float, boundaries: Boundaries) -> Relevance:
    level = 1 + sum(score >= each for each in boundaries)
    return Relevance(score, level, level >= RELEVANT_LEVEL)


def _backers(articles: Places, support: Numbers, count: int) -> list[int]:
    """The places of each article's `count` highest positive values, highest first."""
    backing = np.flatnonzero(support > 0)
    order = backing[np.lexsort((-support[backing], articles[backing]))]
    return list(order[np.arange(len(order)) - articles[order].searchsorted(articles[order]) < count].tolist())
