"""Labels articles from keywords alone, so that a first model can be trained."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_matrix
from scipy.special import xlogy
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from newsift.relevance.batch import Batch, Flags, Numbers
from newsift.relevance.keywords import Keywords
from newsift.relevance.update import Refusal
from newsift.text.analysis import Analysis

_LEAST_OF_A_CLASS = 5
_DIMENSIONS = 60
_ARTICLES_PER_DIMENSION = 5
_KEYWORD_WEIGHT = 0.1


def labelled_by(keywords: Keywords, analyses: Sequence[Analysis]) -> tuple[list[Analysis], Flags]:
    """The articles that can be labelled with some confidence, and their labels.

    Articles are ranked by their likeness to those that use the keywords, and the topic ends where the
    keywords thin out. So an article can be relevant with no keyword, and irrelevant with one.
    """
    analyses = _in_languages_of(keywords, analyses)
    batch = Batch(analyses, positions=True)
    sentences, which = keywords.mentions(batch)
    count = len(keywords.written)
    distinct = np.bincount(np.unique(batch.article[sentences] * count + which) // count, minlength=batch.size)
    use = np.sqrt(distinct * batch.mean(keywords.sentences_in(batch)))
    _need_both(use > 0, use == 0, "mention a keyword")

    subjects = _subjects(batch)
    likeness = _standardised(subjects @ (use @ subjects))
    core = np.argsort(-likeness)[: min(_ends(use[np.argsort(-likeness)]))]
    likeness += _standardised(subjects @ subjects[core].sum(0))
    order = np.argsort(-(likeness / 2 + _KEYWORD_WEIGHT * _standardised(use)), kind="stable")
    # Between the two estimates lies doubt.
    near, far = sorted(_ends(use[order]))
    rank = order.argsort()
    _need_both(rank < near, rank >= far, "are clearly on the topic")
    sure = np.flatnonzero((rank < near) | (rank >= far))
    return [analyses[at] for at in sure.tolist()], rank[sure] < near


def _in_languages_of(keywords: Keywords, analyses: Sequence[Analysis]) -> Sequence[Analysis]:
    """Where the keywords hardly occur, a model would only learn that the language is irrelevant."""
    batch = Batch(analyses, positions=False)
    mentioning = np.unique(batch.article[keywords.mentions(batch)[0]]).tolist()
    counts = Counter(analyses[at].language for at in mentioning)
    least = min(_LEAST_OF_A_CLASS, max(counts.values(), default=0))
    return [each for each in analyses if counts[each.language] >= least]


def _need_both(inside: Flags, outside: Flags, what: str) -> None:
    if min(inside.sum(), outside.sum()) < _LEAST_OF_A_CLASS:
        raise Refusal(
            f"it needs {_LEAST_OF_A_CLASS} articles that {what} and {_LEAST_OF_A_CLASS} others, "
            f"and has {inside.sum()} and {outside.sum()}"
        )


def _subjects(batch: Batch) -> Numbers:
    """A unit vector for each article, by latent semantic analysis."""
    articles, terms, values = batch.bags
    _, columns, counts = np.unique(terms, return_inverse=True, return_counts=True)
    values = values * np.sqrt(np.log((batch.size + 1) / counts[columns]))
    matrix = csr_matrix((values, (articles, columns)), (batch.size, len(counts) + 1))
    matrix = normalize(matrix.multiply(np.append(counts > 1, False)).tocsr())
    dimensions = min(_DIMENSIONS, batch.size // _ARTICLES_PER_DIMENSION)
    left, strengths, _ = randomized_svd(matrix, dimensions, random_state=0)
    vectors = normalize(left * strengths)
    return np.asarray(normalize(vectors - vectors.mean(0)))


def _standardised(values: Numbers) -> Numbers:
    return values / max(float(values.std()), 1e-9)


def _ends(use: Numbers) -> tuple[int, int]:
    """Two estimates of how many of these ranked articles are on the topic, from their use of keywords.

    One makes the product of precision and recall greatest; the other is the likeliest point of change.
    """
    found = (use / use.max()).cumsum()
    taken = np.arange(1.0, len(use) + 1)

    def likelihood(hits: Numbers, size: Numbers) -> Numbers:
        rate = (hits / np.maximum(size, 1)).clip(1e-9, 1 - 1e-9)
        return np.asarray(xlogy(hits, rate) + xlogy(size - hits, 1 - rate))

    change = likelihood(found, taken) + likelihood(found[-1] - found, len(use) - taken)
    return int(np.argmax(found * found / taken)) + 1, int(np.argmax(change)) + 1
