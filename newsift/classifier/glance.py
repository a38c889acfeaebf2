"""A first look, which spares the judge the articles that are plainly new.

A small network has learned to foresee the judge's novelty from how many of an article's words its sources
have. It needs no sentences, no figures and no alignment, and it never holds an article back.
"""

import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from newsift.classifier.comparison import Recalled, Report
from newsift.classifier.evidence import RARE_FROM
from newsift.classifier.statements import NO_TERMS
from newsift.text.analysis import Analysis, once_per_text
from newsift.text.language import has_word_data
from newsift.text.terms import FIGURE_BIT, Floats, total_weight, weight_of

FILE = Path(__file__).with_name("models") / "glance.npz"
_HEADLINE_TERMS, _OPENING_TERMS = 12, 32
_SAME_TEXT_FROM = 0.9


class _Words(NamedTuple):
    headline: frozenset[int]
    opening: frozenset[int]
    whole: frozenset[int]


def plain_novelty(target: Report, sources: Sequence[Recalled], threshold: float) -> float | None:
    """None unless the judge would all but surely find it to be above the threshold."""
    if not may_glance(target, sources):
        return None
    *network, margin = _network()
    odds = math.exp(logits(network, np.array(glance_at(target, sources), np.float32)))
    return odds / (1 + odds) if odds * (1 - threshold) > threshold * margin else None


def logits(network: Sequence[Floats], rows: Floats) -> Floats:
    hidden, hidden_bias, output, output_bias = network
    found: Floats = np.maximum(rows @ hidden + hidden_bias, 0) @ output + output_bias
    return found


def may_glance(target: Report, sources: Sequence[Recalled]) -> bool:
    """Never at an edit, whose news is in its details."""
    return has_word_data(target.analysis.language) and not any(
        each.similarity >= _SAME_TEXT_FROM or each.report.article.id == target.article.id for each in sources
    )


def glance_at(target: Report, sources: Sequence[Recalled]) -> list[float]:
    own, theirs = _words(target.analysis), [_words(each.report.analysis) for each in sources]
    shared = [own.whole & each.whole for each in theirs]
    known = NO_TERMS.union(*shared)
    row = [sources[0].similarity, sources[1].similarity if sources[1:] else 0]
    for part in own[:2]:
        row += _lacking(part, known) + _lacking(part, max(shared, key=lambda each: len(part & each)))
    closest = max(theirs, key=lambda each: len(each.headline & known) / (len(each.headline) + 1))
    return [
        *row,
        *_lacking(closest.headline, known),
        *_lacking(closest.opening, known),
        len(known) / (len(own.whole) + 1),
        max(map(len, shared)) / (len(own.whole) + 1),
        math.log1p(len(own.whole)),
        math.log1p(len(closest.whole)),
        math.log1p(min(abs(target.hours_after(sources[0].report) or 0), 72)),
        bool(target.analysis.title),
        target.analysis.language == "en",
    ]


def _lacking(terms: frozenset[int], known: frozenset[int]) -> list[float]:
    """The share of their weight that is not known, and how many rare words and figures are not."""
    new = terms - known
    rare = sum([weight_of(term) >= RARE_FROM for term in new])
    figures = sum([term & FIGURE_BIT for term in new])
    return [total_weight(new) / max(total_weight(terms), 1), math.log1p(rare), math.log1p(figures)]


@once_per_text
def _words(analysis: Analysis) -> _Words:
    title, text = analysis.terms
    headline, opening = title or text[:_HEADLINE_TERMS], (title + text[:_OPENING_TERMS])[:_OPENING_TERMS]
    return _Words(frozenset(headline), frozenset(opening), analysis.distinct_terms)


@cache
def _network() -> list[Floats]:
    with np.load(FILE) as stored:
        return [stored[name] for name in stored.files]
