"""From `Rel_score` to five levels, with the words and sentences that decided each."""

import numpy as np
from numpy.typing import NDArray

from newsift.records import Relevance
from newsift.relevance.batch import Batch, Cells, Numbers, Places, leaders

Boundaries = tuple[float, float, float, float]
"""The lowest scores of levels 2, 3, 4 and 5."""

RELEVANT_LEVEL = 3
_WORDS_SHOWN = 5
_SENTENCES_SHOWN = 3
_LONGEST_SENTENCE_SHOWN = 500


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
