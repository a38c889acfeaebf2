"""Sets a sentence word by word against the source sentences that say most nearly the same."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import chain, pairwise
from typing import NamedTuple

from newsift.classifier.facts.statement import Role, Statement, Token

_LONGEST_PHRASE = 6
_SYMMETRIC = frozenset(["and", "or", "the", "和", "与", "及"])


class Support:
    """What some words say, as sets to look other words up in."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        self.tokens = list(chain.from_iterable(statements))
        self.forms = {token.form for token in self.tokens}
        self.senses = set().union(*[token.senses for token in self.tokens])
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
    own, own_pairs = Support([sentence]), word_pairs(sentence)
    total = sum(token.weight for token in sentence) or 1.0
    scores, backing = [], [0.0] * len(sentence)
    for candidate in candidates:
        held = Support([candidate]).held(sentence)
        forward = sum(held) / total
        # A sentence may be drawn from a longer one, so its own share counts for more.
        scores.append((0.7 * forward + 0.3 * own.share_of(candidate), len(own_pairs & word_pairs(candidate))))
        backing = [
            max(best, forward - part / total) if part else best
            for best, part in zip(backing, held, strict=True)
        ]
    place = scores.index(max(scores))
    return Alignment(sentence, candidates[place], place, scores[place][0], Support(candidates), backing)


def word_pairs(statement: Statement) -> set[tuple[str, str]]:
    return set(pairwise(["", *(token.form for token in statement), ""]))


def spelled_alike(token: Token, others: Statement) -> bool:
    """A typing error, a compound or an abbreviation; in Chinese, a shared character."""
    if token.role not in (Role.CONTENT, Role.NAME):
        return False
    if not token.form.isascii():
        return any(not set(token.form).isdisjoint(other.form) for other in others)
    return len(token.form) > 3 and any(
        other.form[0] == token.form[0] and SequenceMatcher(None, token.form, other.form).ratio() >= 0.75
        for other in others
    )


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
