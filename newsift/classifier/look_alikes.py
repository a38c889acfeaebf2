"""Are two articles about the same event, or do they only look alike?"""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from newsift.classifier.thesaurus import MODELS
from newsift.text.analysis import Analysis
from newsift.text.names import names_in
from newsift.text.terms import Floats, terms_of, weight_of

FILE = MODELS / "look-alikes.npz"
_LEAD_CHARACTERS = 220
_OPENING_CHARACTERS = 900


class Marks(NamedTuple):
    """What identifies an article's event. Each part holds terms."""

    terms: frozenset[int]
    subject: tuple[int, ...]
    """Names in the headline and the first words."""
    head: tuple[int, ...]
    """The first words, which name the subject even where capitals do not show it."""
    names: tuple[int, ...]
    lead: tuple[int, ...]
    figures: tuple[int, ...]


def _marks(analysis: Analysis) -> Marks:
    if (marks := analysis.derived.get("pair marks")) is None:
        scale = 1 if analysis.text.isascii() or analysis.language != "zh" else 3
        lead, opening = (
            _cut(analysis.text, size // scale) for size in (_LEAD_CHARACTERS, _OPENING_CHARACTERS)
        )
        names, headline = names_in(opening), terms_of(analysis.title)
        names |= names_in(analysis.title)
        lead_terms = [*headline, *terms_of(lead)]
        terms = analysis.bag.terms.tolist()
        marks = analysis.derived["pair marks"] = Marks(
            frozenset(terms),
            tuple(names.intersection(lead_terms[: max(len(headline), 8)])),
            tuple(set(lead_terms[:2])),
            tuple(names),
            tuple(set(lead_terms)),
            tuple([term for term in terms if term & 1]),
        )
    found: Marks = marks
    return found


def _cut(text: str, size: int) -> str:
    return text if len(text) <= size else text[:size].rpartition(" ")[0] or text[:size]


def pair_features(target: Analysis, source: Analysis, similarity: float) -> list[float]:
    """The same whichever of the two came first: the shorter article's view, then the longer one's."""
    short, long = sorted((_marks(target), _marks(source)), key=lambda marks: len(marks.terms))
    features = [similarity * 3, math.log1p(len(short.terms)) - 3, math.log1p(len(long.terms)) - 3]
    for own, other in ((short, long.terms), (long, short.terms)):
        for part in own[1:]:
            shared = len(other.intersection(part))
            features += (
                shared / len(part) if part else 0.5,
                math.log1p(len(part) - shared),
                math.log1p(shared),
            )
    # One article may name more than the other. When each has names that the other lacks, they differ.
    features.append(min(_heaviest(short.subject, long.terms), _heaviest(long.subject, short.terms)) / 2)
    features.append(min(_heaviest(short.head, long.terms), _heaviest(long.head, short.terms)) / 2)
    return features


def subjects_differ(one: Analysis, other: Analysis) -> bool:
    """Does each headline name someone whom the other article never mentions?"""
    return bool(one.title and other.title) and _names_another(one, other) and _names_another(other, one)


def _names_another(article: Analysis, other: Analysis) -> bool:
    marks, theirs = _marks(article), _marks(other).terms
    # In a headline in capitals, only its place shows that the first word is a name.
    first = terms_of(article.title)[:1] if article.title.isupper() else []
    return not theirs.issuperset([*marks.subject, *first])


def _heaviest(names: Sequence[int], other: frozenset[int]) -> float:
    return max([weight_of(name) for name in names if name not in other], default=0.0)


@cache
def _layers() -> list[Floats]:
    with np.load(FILE) as stored:
        return [stored[name] for name in ("hidden", "hidden_bias", "output", "output_bias")]


def same_event_logits(features: Sequence[Sequence[float]]) -> Floats:
    hidden, hidden_bias, output, output_bias = _layers()
    logits: Floats = (
        np.maximum(np.array(features, np.float32) @ hidden + hidden_bias, 0) @ output + output_bias
    )
    return logits
