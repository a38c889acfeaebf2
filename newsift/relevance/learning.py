"""Self-learning: grows a model's lexicons from its own verdicts on unlabelled articles."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from newsift.relevance.batch import Batch, Numbers, find
from newsift.relevance.bootstrap import labelled_by
from newsift.relevance.contents import Contents
from newsift.relevance.examples import Examples
from newsift.relevance.kept import Kept, keep
from newsift.relevance.keywords import Keywords
from newsift.relevance.lexicon import EDITED, LEARNED, Lexicon
from newsift.relevance.maxent import MOST_PAIRS
from newsift.relevance.measures import measure
from newsift.relevance.method import Method
from newsift.relevance.model import Model, Offsets, Pairs
from newsift.relevance.training import train
from newsift.relevance.update import Refusal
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


def learned(contents: Contents, analyses: Sequence[Analysis]) -> Contents:
    """The next version of a topic. Raises `Refusal`."""
    keywords, model, kept, version = contents
    # Copies of one article are not independent evidence.
    analyses = list({(each.title, each.text): each for each in analyses}.values())
    if model:
        return Contents(keywords, _updated(model, keywords, kept, analyses), kept, version + 1)
    analyses, labels = labelled_by(keywords, analyses)
    model = train(Examples(Batch(analyses, positions=True), labels), Method())
    lexicon = replace(model.lexicon, origins=np.full(len(model.lexicon), LEARNED))
    model = replace(model, lexicon=lexicon, evidence=_WORTH * model.evidence)
    return Contents(keywords, model, keep(analyses, labels), version + 1)


def _updated(model: Model, keywords: Keywords, kept: Sequence[Kept], analyses: Sequence[Analysis]) -> Model:
    """A step from `model` towards what the articles teach, if one does no worse on the kept examples."""
    if len({example.relevant for example in kept}) < 2:
        raise Refusal("the topic keeps no examples of both classes to test it on")
    analyses = [each for each in analyses if each.language in model.languages]
    if not analyses:
        raise Refusal(f"there is no article in the model's language ({', '.join(model.languages)})")
    positions = model.method.positions
    batch = Batch(analyses, positions=positions)
    scores = model.scores(batch, keywords.sentences_in(batch))
    sure = np.abs(scores.articles - model.boundaries[1]) >= _DOUBT
    if not sure.any():
        raise Refusal("the topic is sure of none of the articles")

    check = Batch([example.analysis() for example in kept], positions=positions)
    labels = np.array([example.relevant for example in kept])
    # Half of the kept examples anchor the lesson. The other half it never sees.
    anchors = np.concatenate([np.flatnonzero(side)[::2] for side in (labels, ~labels)])
    lesson = Examples(
        Batch(
            [analyses[at] for at in np.flatnonzero(sure)] + [check.analyses[at] for at in anchors],
            positions=positions,
        ),
        np.concatenate([scores.articles[sure] >= model.boundaries[1], labels[anchors]]),
        np.concatenate(
            [
                scores.sentences[sure[batch.article]] >= model.boundaries[1],
                labels[anchors].repeat(np.diff(check.starts)[anchors]),
            ]
        ),
    )
    taught = train(lesson, model.method)

    with_keyword = keywords.sentences_in(check)

    def f_of(candidate: Model) -> float:
        return measure(labels, candidate.scores(check, with_keyword).articles >= candidate.boundaries[1]).f

    evidence = _WORTH * int(sure.sum())
    step = min(_LARGEST_STEP, evidence / (evidence + model.evidence))
    before, best = f_of(model), 0.0
    for part in _ATTEMPTS:
        candidate = replace(blend(model, taught, step * part), evidence=model.evidence + evidence * part)
        best = max(best, f_of(candidate))
        if best >= before:
            return candidate
    raise Refusal(f"F on the {len(kept)} kept examples would fall from {before:.3f} to {best:.3f}")


def blend(old: Model, new: Model, step: float) -> Model:
    """The model that lies `step` of the way from `old` to `new`."""

    def between(start: Numbers | tuple[float, ...], end: Numbers | tuple[float, ...]) -> Numbers:
        return np.asarray(np.average([start, end], 0, [1 - step, step]))

    pairs = Pairs.of(
        np.concatenate([old.pairs.first, new.pairs.first]),
        np.concatenate([old.pairs.second, new.pairs.second]),
        np.concatenate([(1 - step) * old.pairs.weights, step * new.pairs.weights]),
    )
    lexicon = _grown(old.lexicon, new.lexicon, step, prune=old.method.pruning)
    usable = np.isin(pairs.first, lexicon.terms) & np.isin(pairs.second, lexicon.terms)
    best = np.argsort(-np.abs(pairs.weights) * usable, kind="stable")[: min(MOST_PAIRS, usable.sum())]
    return replace(
        old,
        lexicon=lexicon,
        pairs=Pairs.of(pairs.first[best], pairs.second[best], pairs.weights[best]),
        patterns=between(old.patterns, new.patterns),
        offsets=Offsets(*between(old.offsets, new.offsets).tolist()),
        boundaries=tuple(between(old.boundaries, new.boundaries).round(4).tolist()),
    ).rounded()


def _grown(old: Lexicon, new: Lexicon, step: float, *, prune: bool) -> Lexicon:
    """A word joins a lexicon only if it is not in the other. Words that a person added never change."""
    shared, rows = find(new.terms, old.terms)
    # Positive where the new articles agree about the word's side.
    agreement = np.zeros(len(old))
    agreement[shared] = new.z[rows] * np.sign(old.z[shared])
    free = old.origins != EDITED

    def moved(start: Numbers, end: Numbers) -> Numbers:
        goal = np.zeros(len(old))
        goal[shared] = end[rows] * (agreement[shared] > 0)
        return np.where(free, (1 - step) * start + step * goal, start)

    stay = replace(
        old,
        z=np.where(free, np.sign(old.z) * np.maximum(np.abs(old.z), agreement * step**0.5), old.z),
        article_weights=moved(old.article_weights, new.article_weights),
        sentence_weights=moved(old.sentence_weights, new.sentence_weights),
    )
    if prune:
        needed = np.maximum(np.abs(old.z), np.where(old.origins == LEARNED, 0, _CONTRADICTION))
        stay = stay[~free | (-agreement < needed)]
    fresh = new[~np.isin(new.terms, old.terms)]
    # A Z-score grows with the root of its evidence.
    fresh = replace(
        fresh,
        z=fresh.z * step**0.5,
        origins=np.full(len(fresh), LEARNED),
        article_weights=fresh.article_weights * step,
        sentence_weights=fresh.sentence_weights * step,
    )
    return stay.joined(fresh).capped()
