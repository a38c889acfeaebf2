"""A trained topic: from lexicons and weights to sentence probabilities, `Rel_score` and levels."""

from bisect import bisect
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from newsift.records import Relevance
from newsift.relevance.batch import Batch, Cells, Numbers, Places, sums
from newsift.relevance.features import Method, features_of
from newsift.relevance.lexicon import Lexicon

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
_SENTENCES_SHOWN = 3
_LONGEST_SHOWN = 500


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
    def _pair_columns(self) -> tuple[Places, Numbers]:
        """In rising order, with their weights."""
        first, second = self.lexicon.terms.searchsorted(np.array(list(self.pairs), np.int64).reshape(-1, 2).T)
        columns = first * len(self.lexicon.terms) + second
        return np.sort(columns), np.array(list(self.pairs.values()))[columns.argsort()]

    def sentence_odds(self, batch: Batch) -> Numbers:
        """The maximum-entropy model's log odds for each sentence."""
        features, count = features_of(batch, self.lexicon, self.method), batch.sentence_count
        columns, of_pairs = self._pair_columns
        return (
            self.offsets.sentence
            + features.words.times(self.lexicon.sentence_weights, count)
            + features.pairs.among(columns).times(of_pairs, count)
            + features.patterns.times(self.patterns, count)
        )

    def scores(self, batch: Batch, mentions: Places) -> Scores:
        """`mentions` counts the topic's keywords in each sentence."""
        odds, bags = self.sentence_odds(batch), batch.bags.among(self.lexicon.terms)
        weights = self.lexicon.article_weights if self.method.reinforcement else self.lexicon.sentence_weights
        words = bags._replace(values=bags.values * weights[bags.columns])
        if self.method.reinforcement:
            odds = reinforced(batch, odds, sums(words.rows, words.values, batch.size), self.offsets)
        # Offsets alone never make an article relevant.
        grounds = sums(words.rows, self.lexicon.z[words.columns] > 0, batch.size) + batch.mean(mentions > 0)
        sentences = probability(odds + _KEYWORD_BONUS * (mentions > 0)) * (grounds > 0)[batch.article]
        return Scores(rel_score(batch, sentences, self.method), sentences, words)

    def assess(self, batch: Batch, mentions: Places) -> list[Relevance]:
        articles, sentences, words = self.scores(batch, mentions)
        # An article that is turned down shows what spoke against it.
        sign = np.where(articles >= self.boundaries[1], 1, -1)
        found = relevances(batch, articles, self.boundaries, (sentences - 0.5) * sign[batch.article])
        for at in _backers(words.rows, words.values * sign[words.rows], WORDS_SHOWN):
            found[words.rows[at]].words.append(self.lexicon.rows[words.columns[at]].written)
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


def relevances(batch: Batch, scores: Numbers, boundaries: Boundaries, support: Numbers) -> list[Relevance]:
    """Each article's level, and its sentences that have the most `support`."""
    levels = [(score, 1 + bisect(boundaries, score)) for score in scores.tolist()]
    found = [Relevance(score, level, level >= RELEVANT_LEVEL) for score, level in levels]
    for at in _backers(batch.article, support, _SENTENCES_SHOWN):
        found[batch.article[at]].sentences.append(batch.text_of(at)[:_LONGEST_SHOWN])
    return found


def _backers(articles: Places, support: Numbers, count: int) -> list[int]:
    """The places of each article's `count` highest positive values, highest first."""
    backing = np.flatnonzero(support > 0)
    order = backing[np.lexsort((-support[backing], articles[backing]))]
    return list(order[np.arange(len(order)) - articles[order].searchsorted(articles[order]) < count].tolist())
