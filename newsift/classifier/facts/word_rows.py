"""The changed-fact CNN's input: a row of marks for each word of a sentence and of its nearest source."""

import math
from collections.abc import Container

import numpy as np

from newsift.classifier.facts.alignment import (
    Alignment,
    Support,
    keeps_company,
    spelled_alike,
    swapped,
    word_pairs,
)
from newsift.classifier.facts.statement import Role, Statement, Token
from newsift.classifier.facts.turning_points import advances, undoes
from newsift.classifier.thesaurus import Thesaurus
from newsift.encoder.static import static_vectors
from newsift.text.terms import Floats

MAX_TOKENS = 120
WORD_VECTOR_WIDTH = 24
_WHOLE_COLUMNS = 11
_WORD_COLUMNS = 43
_TOTALLED = slice(5, 35)
_TOTALS = 2 * (_TOTALLED.stop - _TOTALLED.start)
ROW_WIDTH = _WHOLE_COLUMNS + _WORD_COLUMNS + WORD_VECTOR_WIDTH + _TOTALS
_RARE_FROM = 3.5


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
    """Marks each word as `exact` in the other sentence, `absent` from it even as a synonym, `known` from the
    wider context, or `new` to all of it. A line is a thesaurus line, which holds a word's opposites.
    """
    width = _WORD_COLUMNS + WORD_VECTOR_WIDTH
    if not words:
        return np.zeros((0, width), np.float32)
    own = Support([words])
    dropped = [token for token in other if not own.has(token)]
    unanswered = [token for token in dropped if not own.has_synonym(token)]
    near_lines, wide_lines = _lines(dropped), _lines([token for token in wide.tokens if own.lacks(token)])
    replaced = Support([dropped])
    firm_lines, all_lines = _lines(unanswered), _lines(other)
    vectors, near_cosines, wide_cosines = _vectors_and_cosines(words, dropped, wide.tokens)
    pairs, wide_pairs = word_pairs(other), word_pairs(wide.tokens)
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
        weight, figure, date = token.weight / 3, role is Role.FIGURE, role is Role.DATE
        rows.append((
            # The word, and how far it is from being in the sources.
            weight, role is Role.FUNCTION, role is Role.NAME, figure,
            not exact, absent, not known, new, absent * weight, new * weight,
            # What kind of word differs.
            new and role is Role.CONTENT, new and role is Role.NAME,
            not known and figure, not exact and figure, not known and date, not exact and date,
            not exact and role is Role.NEGATION, not exact and role is Role.MODAL,
            # Whether its opposite is there, or a word much like it.
            not firm_lines.isdisjoint(lines), absent and not near_lines.isdisjoint(lines),
            new and not wide_lines.isdisjoint(lines), new and not all_lines.isdisjoint(lines),
            absent * max(0.0, near_cosines[at] - 0.5) * 3,
            # Whether it is found only by chance, and whether it moves a story on.
            stray, stray * weight, absent and (forms[at], token.form) not in wide_pairs,
            absent and undoes(token), new and undoes(token), new and advances(token),
            # A synonym is weak support if its partner is still there, or if either word has many senses.
            synonym and not exact and not replaced.has_synonym(token),
            not exact and synonym and _vagueness(token, dropped),
            (synonym and not exact) * (0.6 - near_cosines[at]),
            absent * near_cosines[at], new * (0.7 - wide_cosines[at]), new * bool(token.senses),
            new and spelled_alike(token, dropped),
            # Whether it stands where it stood.
            (forms[at], token.form) not in pairs, (token.form, forms[at + 2]) not in pairs,
            shifts[at], abs(shifts[at]) * (role in (Role.NAME, Role.FIGURE, Role.DATE)),
            figure and known and not keeps_company(words, at, wide.tokens),
            at == 0, at == len(words) - 1,
        ))  # fmt: skip
    marks = np.array(rows, np.float32)
    # Only a word that differs shows which word it is, and a name never does: those would be memorised.
    shown = marks[:, 4] * [token.role not in (Role.NAME, Role.FIGURE, Role.DATE) for token in words]
    return np.concatenate([marks, vectors[:, :WORD_VECTOR_WIDTH] * shown[:, None]], axis=1, dtype=np.float32)


def _vectors_and_cosines(
    words: Statement, near: Statement, wide: Statement
) -> tuple[Floats, list[float], list[float]]:
    """The words' vectors, and each one's best cosine with the near words and with the wide ones."""
    vectors = static_vectors().of_terms(np.array([token.term for token in (*words, *near, *wide)]))
    own = vectors[: len(words)]
    cosines = own @ vectors[len(words) :].T
    parts = cosines[:, : len(near)], cosines[:, len(near) :]
    best = [part.max(1).tolist() if part.size else [0.0] * len(words) for part in parts]
    return own, best[0], best[1]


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


def _shifts(words: Statement, other: Statement) -> list[float]:
    """How far each shared content word has moved among the others, from -1 to 1."""
    ours, theirs = ([t.form for t in each if t.role is not Role.FUNCTION] for each in (words, other))
    shared = set(ours) & set(theirs)
    here, there = (
        {f: at for at, f in enumerate(dict.fromkeys(filter(shared.__contains__, each)))}
        for each in (ours, theirs)
    )
    return [(here[t.form] - there[t.form]) / len(shared) if t.form in shared else 0.0 for t in words]
