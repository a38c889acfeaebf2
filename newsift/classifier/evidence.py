"""Word evidence: how much of each sentence, and of the whole article, the sources already hold.

Every column is of a size near one, and means the same in every language.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import copysign, exp, log1p

import numpy as np

from newsift.classifier.alignment import OPENING, Alignment, Line
from newsift.classifier.comparison import Recalled, Report
from newsift.classifier.statements import NO_TERMS, Statement, terms_in, unmatched
from newsift.encoder.static import term_vectors
from newsift.text.terms import Floats, total_weight, weight_of

RARE_FROM = 3.5
_UNRELATED_COSINE = 0.3
_MOST_FIGURES = 50
_MOST_SOFT_TERMS = 2000


def word_evidence(alignment: Alignment) -> Floats:
    """One row for each line."""
    whole, lines = _of_article(alignment), alignment.lines
    openings = [each for source in alignment.sources for each in source.report.statements[: OPENING + 1]]
    new = _terms(line.statement for line in lines) - alignment.known_terms
    alike = likest(sorted(new), sorted(_terms([*openings, *(line.closest.statement for line in lines)])))
    rows = [
        [*_of_words(alignment, line, alike), *_of_wording(line), *_of_figures(line, openings), *whole]
        for line in lines
    ]
    return np.array(rows, np.float32)


def _of_words(alignment: Alignment, line: Line, alike: dict[int, float]) -> list[float]:
    statement, closest = line.statement, line.closest.statement
    new = statement.terms - alignment.known_terms
    weights = {term: weight_of(term) for term in sorted(new)}
    soft = sum([weight * (1 - alike.get(term, 0)) for term, weight in weights.items()])
    new_weight = sum(weights.values())
    return [
        _centred(1 - new_weight / max(statement.weight, 1e-6)),
        _centred(1 - soft / max(statement.weight, 1e-6)),
        _centred(line.likeness),
        _centred(_covered(closest.terms, statement.terms)),
        log1p(new_weight / 4),
        log1p(soft / 4),
        log1p(sum([weight >= RARE_FROM for weight in weights.values()])),
        log1p(len(new & statement.names)) if new else 0,
        log1p(statement.weight) - 3,
        1 / (1 + line.place),
        log1p(line.place) / 2,
        line.place == 0 and bool(alignment.target.analysis.title),
        "?" in statement.text or "？" in statement.text,
        0 if line.verbatim else 1 / (1 + exp(-statement.furniture)),
        line.verbatim,
    ]


def _of_wording(line: Line) -> list[float]:
    """Small differences count only between sentences that are otherwise alike."""
    if line.verbatim or line.likeness < 0.3:
        return [0.0] * 7
    statement, closest = line.statement, line.closest.statement
    added, dropped = statement.terms - closest.terms, closest.terms - statement.terms
    places = {term: at for at, term in enumerate(closest.order)}
    order = [places[term] for term in statement.order if term in places]
    signs = (
        statement.negations != closest.negations,
        bool(added and dropped),
        not added,
        not dropped,
        bool(added & statement.names and dropped & closest.names),
        log1p(sum(later < earlier for earlier, later in pairwise(order))),
        log1p(max(0, len(statement.spellings ^ closest.spellings) - len(added) - len(dropped))),
    )
    return [line.likeness * sign for sign in signs]


def _of_figures(line: Line, openings: Sequence[Statement]) -> list[float]:
    if line.verbatim or not (figures := line.statement.figures[:_MOST_FIGURES]):
        return [0.0] * 5
    closest = line.closest.statement
    known = [figure for each in (closest, *openings) for figure in each.figures[:_MOST_FIGURES]]
    new = unmatched(figures, known)
    rivals = [(each, [k.value for k in known if k.counts == each.counts]) for each in new if each.counts]
    return [
        log1p(len(new)),
        log1p(len(figures) - len(new)),
        any(values and each.value > max(values) for each, values in rivals),
        any(values and each.value < max(values) for each, values in rivals),
        line.likeness * bool(new and unmatched(closest.figures[:_MOST_FIGURES], figures)),
    ]


def _of_article(alignment: Alignment) -> list[float]:
    target, sources = alignment.target, alignment.sources
    terms, headline = terms_in(target.analysis), target.statements[0]
    best = max(sources, key=lambda each: each.similarity + _covered(headline.terms, _opening(each.report)))
    gaps = [gap for each in sources if (gap := target.hours_after(each.report)) is not None]
    similarities = [*(each.similarity for each in sources), 0, 0]
    return [
        *map(_centred, similarities[:3]),
        _centred(_covered(terms, alignment.known_terms)),
        _centred(_covered(_opening(target), alignment.known_terms)),
        _centred(max(headline.likeness(each.report.statements[0]) for each in sources)),
        *_beside(target, best),
        _hours(min(gaps, default=0)),
        _hours(max(gaps, default=0)),
        alignment.verbatim_share,
        alignment.is_edit,
        log1p(len(alignment.changed)) - 1,
        log1p(len(terms)) - 3,
        bool(target.analysis.title),
    ]


def _beside(target: Report, source: Recalled) -> list[float]:
    other = source.report
    own, theirs, gap = terms_in(target.analysis), terms_in(other.analysis), target.hours_after(other)
    opening, their_opening = openings = _opening(target), _opening(other)
    rare, their_rare = ({term for term in each if weight_of(term) >= RARE_FROM} for each in openings)
    return [
        _centred(source.similarity),
        _centred(_covered(target.statements[0].terms, theirs)),
        _centred(_covered(other.statements[0].terms, own)),
        _centred(_covered(opening, theirs)),
        _centred(_covered(their_opening, own)),
        log1p(len(own & theirs)) - 2,
        log1p(len(rare & theirs)),
        log1p(min(len(rare - theirs), len(their_rare - own))),
        log1p(len(theirs)) - 3,
        "?" in other.statements[0].text,
        gap is None,
        _hours(gap or 0),
        bool(target.publisher) and target.publisher == other.publisher,
        target.article.id == other.article.id,
    ]


def likest(new: Sequence[int], known: Sequence[int]) -> dict[int, float]:
    """For each new term, how far a known one is like it, from 0 to 1."""
    if not (new and known):
        return {}
    new = new[:_MOST_SOFT_TERMS]
    vectors = term_vectors(np.array([*new, *known[:_MOST_SOFT_TERMS]]))
    cosines = (vectors[: len(new)] @ vectors[len(new) :].T).max(1)
    alike = np.maximum((cosines - _UNRELATED_COSINE) / (1 - _UNRELATED_COSINE), 0)
    return dict(zip(new, alike.tolist(), strict=True))


def _opening(report: Report) -> frozenset[int]:
    return _terms(report.statements[:OPENING])


def _terms(statements: Iterable[Statement]) -> frozenset[int]:
    return NO_TERMS.union(*[each.terms for each in statements])


def _covered(terms: frozenset[int], by: frozenset[int]) -> float:
    return total_weight(terms & by) / total_weight(terms) if terms else 1.0


def _centred(share: float) -> float:
    return (share - 0.5) * 3


def _hours(gap: float) -> float:
    return copysign(log1p(min(abs(gap), 72)), gap) / 2
