"""Sets a sentence word by word against the source sentences that say most nearly the same."""

import math
from collections.abc import Container, Sequence
from difflib import SequenceMatcher
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from newsift.classifier.statement import MAX_TOKENS, Role, Token
from newsift.classifier.thesaurus import Thesaurus
from newsift.classifier.turning_points import advances, undoes
from newsift.encoder.static import static_vectors
from newsift.text.terms import Floats

Statement = Sequence[Token]

WORD_VECTOR_WIDTH = 24
_WHOLE_COLUMNS = 11
_WORD_COLUMNS = 43
_TOTALLED = slice(5, 35)
_TOTALS = 2 * (_TOTALLED.stop - _TOTALLED.start)
ROW_WIDTH = _WHOLE_COLUMNS + _WORD_COLUMNS + WORD_VECTOR_WIDTH + _TOTALS
_RARE_FROM = 3.5
_LONGEST_PHRASE = 6
_SYMMETRIC = frozenset(["and", "or", "the", "和", "与", "及"])


class Support:
    """What some sentences say, as sets to look words up in."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        self.tokens = list(chain.from_iterable(statements))
        self.forms = {token.form for token in self.tokens}
        self.senses = set(chain.from_iterable(token.senses for token in self.tokens))
        self.figures = [token.figure for token in self.tokens if token.figure]

    def has(self, token: Token) -> bool:
        return any(map(token.figure.restates, self.figures)) if token.figure else token.form in self.forms

    def has_synonym(self, token: Token) -> bool:
        return not self.senses.isdisjoint(token.senses)

    def lacks(self, token: Token) -> bool:
        return not (self.has(token) or self.has_synonym(token))

    def held(self, statement: Statement) -> list[float]:
        """Each word's weight, as far as it is found here."""
        forms, foreign = self.forms, self.senses.isdisjoint
        return [
            t.weight
            * (self.has(t) if t.figure else 1 if t.form in forms else 0 if foreign(t.senses) else 0.7)
            for t in statement
        ]

    def share_of(self, statement: Statement) -> float:
        total = sum([token.weight for token in statement])
        return sum(self.held(statement)) / total if total else 1.0


class Alignment(NamedTuple):
    sentence: Statement
    nearest: Statement
    """The source sentence most like it."""
    place: int
    """Where that stands among the candidates."""
    likeness: float
    context: Support
    """Every candidate."""
    backing: list[float]
    """For each word, the most that a candidate which has it holds of the rest of the sentence."""


def align(sentence: Statement, candidates: Sequence[Statement]) -> Alignment:
    own, own_pairs = Support([sentence]), _pairs(sentence)
    total = sum(token.weight for token in sentence) or 1.0
    scores, backing = [], [0.0] * len(sentence)
    for candidate in candidates:
        held = Support([candidate]).held(sentence)
        forward = sum(held) / total
        # A sentence may be drawn from a longer one, so its own share counts for more.
        scores.append((0.7 * forward + 0.3 * own.share_of(candidate), len(own_pairs & _pairs(candidate))))
        backing = [
            max(best, forward - part / total) if part else best
            for best, part in zip(backing, held, strict=True)
        ]
    place = scores.index(max(scores))
    return Alignment(sentence, candidates[place], place, scores[place][0], Support(candidates), backing)


def _pairs(statement: Statement) -> set[tuple[str, str]]:
    return set(pairwise(["", *(token.form for token in statement), ""]))


def word_rows(alignment: Alignment, anywhere: Container[int], *, headline: bool) -> Floats:
    """One row for each word of the sentence and then of its nearest source sentence.

    `anywhere` holds every term of the sources: a name or a rare word is known wherever it stood.
    """
    sentence, nearest = (
        _focus(alignment.sentence, alignment.nearest),
        _focus(alignment.nearest, alignment.sentence),
    )
    own, theirs = Support([sentence]), Support([nearest])
    backing = dict(zip((token.form for token in alignment.sentence), alignment.backing, strict=True))
    ours = _side(sentence, nearest, theirs, alignment.context, anywhere, backing)
    others = _side(nearest, sentence, own, own, (), {})
    whole = [
        headline, theirs.share_of(sentence), own.share_of(nearest), alignment.context.share_of(sentence),
        np.log(len(sentence) + 1) - 2.5, np.log(len(nearest) + 1) - 2.5,
        _negated(sentence) != _negated(nearest), swapped(sentence, nearest),
        ("by" in own.forms or "被" in own.forms) != ("by" in theirs.forms or "被" in theirs.forms),
    ]  # fmt: skip
    rows = np.zeros((len(ours) + len(others) + 1, ROW_WIDTH), np.float32)
    rows[: len(ours), 0] = 1
    rows[len(ours) + 1 :, 1] = 1
    rows[:, 2:_WHOLE_COLUMNS] = whole
    rows[: len(ours), _WHOLE_COLUMNS:-_TOTALS] = ours
    rows[len(ours) + 1 :, _WHOLE_COLUMNS:-_TOTALS] = others
    # Pooling cannot count, so the row between the two sentences holds their totals.
    totals = np.concatenate([ours[:, _TOTALLED].sum(0), others[:, _TOTALLED].sum(0)])
    rows[len(ours), -_TOTALS:] = np.log1p(totals.clip(0))
    return rows


def _focus(statement: Statement, other: Statement) -> Statement:
    """Of an overlong sentence, the stretch from just before where it departs from the other."""
    if len(statement) <= MAX_TOKENS:
        return statement
    same = next((at for at, (a, b) in enumerate(zip(statement, other, strict=False)) if a.form != b.form), 0)
    start = max(0, same - 10)
    return statement[start : start + MAX_TOKENS]


def _side(
    words: Statement,
    other: Statement,
    near: Support,
    wide: Support,
    anywhere: Container[int],
    backing: dict[str, float],
) -> Floats:
    width = _WORD_COLUMNS + WORD_VECTOR_WIDTH
    if not words:
        return np.zeros((0, width), np.float32)
    own = Support([words])
    dropped = [token for token in other if not own.has(token)]
    unanswered = [token for token in dropped if not own.has_synonym(token)]
    near_lines, wide_lines = _lines(dropped), _lines([token for token in wide.tokens if own.lacks(token)])
    replaced = Support([dropped])
    firm_lines, all_lines = _lines(unanswered), _lines(other)
    vectors = _vectors(words)
    near_cosines, wide_cosines = _best_cosines(vectors, dropped), _best_cosines(vectors, wide.tokens)
    pairs, wide_pairs = _pairs(other), _pairs(wide.tokens)
    forms = ["", *(token.form for token in words), ""]
    shifts = _shifts(words, other)
    rows = []
    for at, token in enumerate(words):
        exact, synonym = near.has(token), near.has_synonym(token)
        known = wide.has(token) or (
            token.term in anywhere and (token.role is Role.NAME or token.weight >= _RARE_FROM)
        )
        absent = not (exact or synonym)
        new = absent and not (known or wide.has_synonym(token))
        lines = () if exact else [Thesaurus.line(sense) for sense in token.senses]
        role = token.role
        # A word found only in a sentence about something else is found by chance.
        stray = absent and role is Role.CONTENT and max(0.0, 1 - 3 * backing.get(token.form, 0))
        rows.append((
            token.weight / 3, role is Role.FUNCTION, role is Role.NAME, role is Role.FIGURE,
            not exact, absent, not known, new, absent * token.weight / 3, new * token.weight / 3,
            new and role is Role.CONTENT, new and role is Role.NAME, not known and role is Role.FIGURE,
            not exact and role is Role.FIGURE, not known and role is Role.DATE, not exact and role is Role.DATE,
            not exact and role is Role.NEGATION, not exact and role is Role.MODAL,
            not firm_lines.isdisjoint(lines), absent and not near_lines.isdisjoint(lines),
            new and not wide_lines.isdisjoint(lines),
            new and not all_lines.isdisjoint(lines), absent * max(0.0, near_cosines[at] - 0.5) * 3,
            stray, stray * token.weight / 3, absent and not (token.form in wide.forms and (forms[at], token.form) in wide_pairs),
            absent and undoes(token), new and undoes(token), new and advances(token),
            # A synonym is weak support if its partner is still there, or if either word has many senses.
            synonym and not exact and not replaced.has_synonym(token),
            not exact and synonym and _vagueness(token, dropped), (not absent and not exact) * (0.6 - near_cosines[at]),
            absent * near_cosines[at], new * (0.7 - wide_cosines[at]), new * bool(token.senses),
            new and _spelled_alike(token, dropped),
            (forms[at], token.form) not in pairs, (token.form, forms[at + 2]) not in pairs,
            shifts[at], abs(shifts[at]) * (role in (Role.NAME, Role.FIGURE, Role.DATE)),
            role is Role.FIGURE and known and not keeps_company(words, at, wide.tokens),
            at == 0, at == len(words) - 1,
        ))  # fmt: skip
    marks = np.array(rows, np.float32)
    # Only a word that differs shows which word it is, and a name never does: those would be memorised.
    shown = marks[:, 4] * [token.role not in (Role.NAME, Role.FIGURE, Role.DATE) for token in words]
    return np.concatenate([marks, vectors[:, :WORD_VECTOR_WIDTH] * shown[:, None]], axis=1, dtype=np.float32)


def _vectors(tokens: Statement) -> Floats:
    return static_vectors().of_terms(np.array([token.term for token in tokens]))


def _best_cosines(vectors: Floats, tokens: Statement) -> list[float]:
    best: list[float] = (vectors @ _vectors(tokens).T).max(1).tolist() if tokens else [0.0] * len(vectors)
    return best


def _lines(tokens: Statement) -> set[int]:
    return {Thesaurus.line(sense) for token in tokens for sense in token.senses}


def _vagueness(token: Token, partners: Statement) -> float:
    own = set(token.senses)
    sizes = [
        len(own.union(each.senses)) / shared
        for each in partners
        if (shared := len(own.intersection(each.senses)))
    ]
    return math.log(min(sizes, default=1)) / 2


def _negated(statement: Statement) -> int:
    return sum(token.role is Role.NEGATION for token in statement)


def _spelled_alike(token: Token, others: Statement) -> bool:
    """A typing error, a compound or an abbreviation; in Chinese, a shared character."""
    if token.role not in (Role.CONTENT, Role.NAME):
        return False
    if not token.form.isascii():
        return any(not set(token.form).isdisjoint(other.form) for other in others)
    return len(token.form) > 3 and any(
        other.form[0] == token.form[0] and SequenceMatcher(None, token.form, other.form).ratio() >= 0.75
        for other in others
    )


def _shifts(words: Statement, other: Statement) -> list[float]:
    """How far each shared content word has moved among the others, from -1 to 1."""
    ours, theirs = ([t.form for t in each if t.role is not Role.FUNCTION] for each in (words, other))
    shared = set(ours) & set(theirs)
    here, there = (
        {f: at for at, f in enumerate(dict.fromkeys(filter(shared.__contains__, each)))}
        for each in (ours, theirs)
    )
    return [(here[t.form] - there[t.form]) / len(shared) if t.form in shared else 0.0 for t in words]


def swapped(words: Statement, other: Statement) -> bool:
    """Have two phrases changed places round a third, as in "A sues B" and "B sues A"?"""
    theirs = [token.form for token in other]
    ours = [token.form for token in words]
    start = next((at for at, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b), len(ours))
    while len(ours) > start and len(theirs) > start and ours[-1] == theirs[-1]:
        del ours[-1], theirs[-1]
    ours, theirs = ours[start:], theirs[start:]
    if len(ours) != len(theirs):
        return False
    for first in range(1, min(len(ours) - 1, _LONGEST_PHRASE + 1)):
        for last in range(1, min(len(ours) - first, _LONGEST_PHRASE + 1)):
            between = ours[first:-last]
            if ours[-last:] + between + ours[:first] == theirs:
                return not _SYMMETRIC.issuperset(between)
    return False


def _neighbours(words: Statement, at: int) -> set[object]:
    beside = words[max(0, at - 2) : at + 3]
    return {
        key for t in beside if t.role in (Role.CONTENT, Role.NAME, Role.DATE) for key in (t.form, *t.senses)
    }


def keeps_company(words: Statement, at: int, other: Statement, *, any_value: bool = False) -> bool:
    """Does the other text have this figure beside the same words? "31 dead" is not "31 injured"."""
    figure, beside = words[at].figure, _neighbours(words, at)
    return figure is not None and any(
        token.figure
        and (any_value or figure.restates(token.figure))
        and not beside.isdisjoint(_neighbours(other, place))
        for place, token in enumerate(other)
    )
