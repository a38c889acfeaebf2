"""Before any sentence is read: which sources count as evidence, and is the article plainly novel?"""

import math
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from newsift.classifier.comparison import Comparison
from newsift.classifier.evidence import Overlap
from newsift.classifier.look_alikes import pair_features, same_event_logits, subjects_differ
from newsift.classifier.model import Line

MAX_SENTENCES = 600
"""Comparing sentences costs the product of their numbers, so a longer article is delivered unjudged."""
_MAX_SENTENCE_PAIRS = MAX_SENTENCES * 4000

_SHORT = 30
_LONG = 50
"""In distinct terms. Below this, a few other words or some furniture make a repeat look new."""
_CLOSE = 0.3
"""Long articles hold most common words between them, so distant sources can cover any text by chance."""
_MAY_BE_SAME_EVENT = -1.0
_LOOK_ALIKE = -4.0
_PLAINLY_CLOSE = 0.4
_SURELY_CLOSE = 0.85
_DISTANCE_PENALTY = 8.0
_OTHER_SUBJECT_PENALTY = 3.0


class Triage(NamedTuple):
    event: int | None
    """The source whose story the article joins."""
    likelihood: float
    """The log odds that the likeliest source is about the same event."""
    overlap: Overlap
    """With the sources that count. A look-alike does not: its words and figures belong to another event."""
    supported: bool
    """False if no source is close enough for the article to be held back."""


def triage(comparisons: Sequence[Comparison]) -> list[Triage]:
    features = [
        pair_features(each.target, source, similarity)
        for each in comparisons
        for source, similarity in zip(each.sources, each.similarities, strict=True)
    ]
    logits = iter(same_event_logits(features).tolist() if features else ())
    return [_triage(each, list(islice(logits, len(each.sources)))) for each in comparisons]


def _triage(comparison: Comparison, logits: list[float]) -> Triage:
    target, sources, similarities, _ = comparison
    short = len(target.bag.terms) < _SHORT
    # The story model was trained on small memories. In a large one, more distant neighbours are chance.
    near = _CLOSE * (0.85 if short else 1.2)
    logits = [
        logit - _DISTANCE_PENALTY * max(0, near - similarity)
        for logit, similarity in zip(logits, similarities, strict=True)
    ]
    for at, source in enumerate(sources):
        if logits[at] > _LOOK_ALIKE and subjects_differ(target, source):
            logits[at] -= _OTHER_SUBJECT_PENALTY
    best = max(logits)
    floor = _MAY_BE_SAME_EVENT if short or max(similarities) < _PLAINLY_CLOSE or best < 0 else _LOOK_ALIKE
    counting = [at for at, logit in enumerate(logits) if logit >= floor or similarities[at] >= _SURELY_CLOSE]
    supported = bool(counting) and (short or similarities[counting[0]] >= _CLOSE)
    overlap = Overlap(target, [sources[at] for at in counting or [0]])
    return Triage(logits.index(best) if best >= 0 else None, best, overlap, supported)


def plain_novelty(comparison: Comparison, found: Triage, by_coverage: Line) -> float | None:
    """The novelty of an article that need not be read further. An early exit only ever delivers."""
    coverage = found.overlap.coverage
    if not found.supported:
        same_event = 1 / (1 + math.exp(min(-found.likelihood, 30)))
        return 1 - (1 - by_coverage(coverage)) * min(1.0, 2 * same_event)
    size = len(comparison.target.bag.terms)
    if found.overlap.new_figures >= (4 if size >= _LONG else 3):
        limit = 0.7
    elif size >= _LONG:
        limit = 0.45 if comparison.similarities[0] > 0.6 else 0.61
    else:
        limit = 0.3
    if coverage < limit and (novelty := by_coverage(coverage)) >= comparison.threshold:
        return novelty
    return None


def too_long(overlap: Overlap) -> bool:
    count = len(overlap.target.sentences)
    return count > MAX_SENTENCES or count * len(overlap.source_sentences) > _MAX_SENTENCE_PAIRS
