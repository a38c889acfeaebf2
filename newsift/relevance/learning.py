"""Self-learning from unlabelled articles: a first model from keywords, or a step on from a model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from msgspec.structs import astuple
from scipy.sparse import csr_matrix
from scipy.sparse.linalg import svds
from scipy.special import xlogy

from newsift.encoder.protocol import unit_rows
from newsift.relevance.batch import Batch, Flags, Numbers, unit_length
from newsift.relevance.features import Method
from newsift.relevance.keywords import Keywords
from newsift.relevance.lexicon import Lexicon, Word, most_telling
from newsift.relevance.model import DIGITS, MOST_PAIRS, Model, Offsets
from newsift.relevance.topic_file import Kept, keep
from newsift.relevance.training import measure, train
from newsift.text.analysis import Analysis

# An article that the model labelled itself, as a part of one that a person labelled.
_WORTH = 0.5
_LARGEST_STEP = 0.8
# Steps are tried at these parts of their full length.
_ATTEMPTS = (1, 1 / 2, 1 / 4)
# Articles whose scores are this close to the boundary teach nothing.
_DOUBT = 0.05
# The Z-score at which new articles contradict a word that came from labelled ones.
_CONTRADICTION = 2.0
_NO_WORD = Word("", "", "other", 0)

_LEAST_OF_A_CLASS = 5
_DIMENSIONS = 60
_ARTICLES_PER_DIMENSION = 5
_KEYWORD_WEIGHT = 0.1


class UpdateRefused(Exception):
    """Why an update is not made, as a clause. It never leaves `Topic.learn`."""


def learned(
    keywords: Keywords, model: Model | None, kept: Sequence[Kept], analyses: Sequence[Analysis]
) -> tuple[Model, Sequence[Kept]]:
    """The model and the kept examples of a topic's next version. Raises `UpdateRefused`."""
    # Copies of one article are not independent evidence.
    analyses = list({(each.title, each.text): each for each in analyses}.values())
    if model:
        return _updated(model, keywords, kept, analyses), kept
    if not analyses:
        raise UpdateRefused("there is no article")
    analyses, labels = _labelled_by(keywords, analyses)
    model = train(analyses, labels, Method())
    lexicon = Lexicon({term: word._replace(origin="learned") for term, word in model.lexicon.words.items()})
    return replace(model, lexicon=lexicon, evidence=_WORTH * model.evidence), keep(analyses, labels)


def _updated(model: Model, keywords: Keywords, kept: Sequence[Kept], analyses: Sequence[Analysis]) -> Model:
    """A step from `model` towards what the articles teach, if one does no worse on the kept examples."""
    if len({example.relevant for example in kept}) < 2:
        raise UpdateRefused("the topic keeps no examples of both classes to test it on")
    analyses = [each for each in analyses if each.language in model.languages]
    if not analyses:
        raise UpdateRefused(f"there is no article in the topic's language ({', '.join(model.languages)})")
    positions, least = model.method.positions, model.boundaries[1]
    batch = Batch(analyses, positions=positions)
    scores = model.scores(batch, keywords.search(batch)[1])
    sure = np.abs(scores.articles - least) >= _DOUBT
    if not sure.any():
        raise UpdateRefused("the topic is sure of none of the articles")

    check = Batch([example.analysis() for example in kept], positions=positions)
    labels = np.array([example.relevant for example in kept])
    # Half of the kept examples anchor the lesson. The other half it never sees.
    anchors = np.concatenate([np.flatnonzero(side)[::2] for side in (labels, ~labels)])
    lesson = [analyses[at] for at in np.flatnonzero(sure)] + [check.analyses[at] for at in anchors]
    of_articles = np.r_[scores.articles[sure] >= least, labels[anchors]]
    anchored = labels[anchors].repeat(np.diff(check.starts)[anchors])
    of_sentences = np.r_[scores.sentences[sure[batch.article]] >= least, anchored]
    taught = train(lesson, of_articles, model.method, of_sentences)

    _, mentions = keywords.search(check)

    def f_of(candidate: Model) -> float:
        return measure(labels, candidate.scores(check, mentions).articles >= candidate.boundaries[1]).f

    evidence = _WORTH * int(sure.sum())
    step = min(_LARGEST_STEP, evidence / (evidence + model.evidence))
    before, best = f_of(model), 0.0
    for part in _ATTEMPTS:
        candidate = replace(_blend(model, taught, step * part), evidence=model.evidence + evidence * part)
        best = max(best, f_of(candidate))
        if best >= before:
            return candidate
    raise UpdateRefused(f"F on the {len(kept)} kept examples would fall from {before:.3f} to {best:.3f}")


def _blend(old: Model, new: Model, step: float) -> Model:
    """The model that lies `step` of the way from `old` to `new`."""

    def between(start: Any, end: Any) -> Any:
        return np.average([start, end], 0, [1 - step, step]).round(DIGITS).tolist()

    lexicon = _grown(old.lexicon, new.lexicon, step, prune=old.method.pruning)
    pairs = {
        pair: between(old.pairs.get(pair, 0), new.pairs.get(pair, 0))
        for pair in old.pairs | new.pairs
        if lexicon.words.keys() >= {*pair}
    }
    return replace(
        old,
        lexicon=lexicon,
        pairs=dict(sorted(pairs.items(), key=lambda item: -abs(item[1]))[:MOST_PAIRS]),
        patterns=np.array(between(old.patterns, new.patterns)),
        offsets=Offsets(*between(astuple(old.offsets), astuple(new.offsets))),
        boundaries=tuple(between(old.boundaries, new.boundaries)),
    )


def _grown(old: Lexicon, new: Lexicon, step: float, *, prune: bool) -> Lexicon:
    """A word joins a lexicon only if it is not in the other. Words that a person added never change."""
    words = {}
    for term, word in (new.words | old.words).items():
        start = word if term in old.words else word._replace(z=0, article=0, sentence=0, origin="learned")
        goal = new.words.get(term, _NO_WORD)
        agrees = goal.z * word.z > 0
        needed = max(abs(word.z), _CONTRADICTION * (word.origin != "learned"))
        if word.origin == "edited":
            words[term] = word
        elif agrees or not prune or abs(goal.z) < needed:
            words[term] = start._replace(
                # A Z-score grows with the root of its evidence.
                z=round(max(start.z, agrees * goal.z * step**0.5, key=abs), DIGITS),
                article=round((1 - step) * start.article + step * agrees * goal.article, DIGITS),
                sentence=round((1 - step) * start.sentence + step * agrees * goal.sentence, DIGITS),
            )
    return most_telling(words)


def _labelled_by(keywords: Keywords, analyses: Sequence[Analysis]) -> tuple[list[Analysis], Flags]:
    """The articles that can be labelled with some confidence, and their labels.

    Articles are ranked by their likeness to those that use the keywords, and the topic ends where the
    keywords thin out. So an article can be relevant with no keyword, and irrelevant with one.
    """
    # Where the keywords hardly occur, a model would only learn that the language is irrelevant.
    counts = Counter(each.language for each in analyses if keywords.mentions(each).keywords)
    least = min(_LEAST_OF_A_CLASS, max(counts.values(), default=0))
    batch = Batch([each for each in analyses if counts[each.language] >= least])
    mentions, in_sentences = keywords.search(batch)
    use = np.sqrt(batch.mean(in_sentences > 0) * [len(each.keywords) for each in mentions])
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
    return [batch.analyses[at] for at in sure.tolist()], rank[sure] < near


def _need_both(inside: Flags, outside: Flags, what: str) -> None:
    if min(inside.sum(), outside.sum()) < _LEAST_OF_A_CLASS:
        raise UpdateRefused(
            f"it needs {_LEAST_OF_A_CLASS} articles that {what} and {_LEAST_OF_A_CLASS} others, "
            f"and has {inside.sum()} and {outside.sum()}"
        )


def _subjects(batch: Batch) -> Numbers:
    """A unit vector for each article, by latent semantic analysis."""
    articles, terms, values = batch.bags
    _, columns, counts = np.unique(terms, return_inverse=True, return_counts=True)
    values = values * np.sqrt(np.log((batch.size + 1) / counts[columns]))
    shared = counts[columns] > 1
    values = unit_length(articles[shared], values[shared], batch.size)
    matrix = csr_matrix((values, (articles[shared], columns[shared])), (batch.size, len(counts)))
    dimensions = min(_DIMENSIONS, batch.size // _ARTICLES_PER_DIMENSION, (counts > 1).sum() - 1)
    if dimensions < 1:
        raise UpdateRefused("the articles share too few words")
    left, strengths, _ = svds(matrix, dimensions, random_state=0)
    vectors = unit_rows(left * strengths)
    return np.asarray(unit_rows(vectors - vectors.mean(0)), np.float64)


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
