"""Claims: the sentences that must be read closely, each set against the sources."""

import math
from collections.abc import Iterator, Sequence
from enum import Enum, unique
from itertools import islice
from typing import NamedTuple

from newsift.classifier.facts.alignment import Alignment, Support, align
from newsift.classifier.facts.conflicts import Difference, reverses
from newsift.classifier.facts.reading import Reading
from newsift.classifier.facts.sameness import is_quoted_in
from newsift.classifier.facts.statement import Role, Token, read_statement
from newsift.classifier.facts.turning_points import is_correction, undoes
from newsift.classifier.facts.word_rows import word_rows
from newsift.index.sketch import cosines
from newsift.records import FactChange
from newsift.text.terms import Floats

_NEAR_IDENTICAL = 0.75
_SAME_SENTENCE = 0.5
"""From this likeness, the nearest source sentence is shown as what the sentence was."""
_SHORT_ARTICLE = 8
_LONGEST_SENTENCE = 1200
"""In characters. Any change to a longer one counts, because reading costs the square of its length."""
_SMALL_WORDS = {Role.FUNCTION, Role.MODAL, Role.NEGATION}
_MAX_EVIDENT = 3
_UNSEEN_ALLOWANCE = 0.8
_EDITS_ALLOWANCE = 0.7
_FLOURISH_ALLOWANCE = 2.0
_DISTANCE_PENALTY = 12.0


@unique
class Scrutiny(Enum):
    """Why a sentence is read closely. The value is the logit from which it counts as a new fact."""

    ADDED = -1.5
    """In a close copy, beside the source's own sentences."""
    ONLY_HEADLINE = -0.7
    EDITED = -0.3
    """Nearly the same as a source sentence."""
    REPLACED = 0.0
    """In a close copy, where a source sentence stood."""
    HEADLINE = 0.2
    LEAD = 0.4
    BODY = 2.2
    """In a short rewrite."""
    BORROWED = 2.5
    """Nearly the same as a source sentence, in a long rewrite."""


class Claim(NamedTuple):
    reading: Reading
    place: int
    scrutiny: Scrutiny
    nearest: str
    alignment: Alignment
    conflict: bool
    """Whether it is plainly new, so that no model need be asked."""

    @property
    def change(self) -> FactChange:
        replaces = self.alignment.likeness >= _SAME_SENTENCE or not self.reading.body
        return FactChange(self.nearest if replaces else "", self.reading.target.sentences[self.place])

    def rows(self) -> Floats:
        return word_rows(
            self.alignment, self.reading.source_terms, headline=self.reading.is_headline(self.place)
        )

    def threshold(self) -> float:
        """The logit from which it counts as new."""
        overlap = self.reading.overlap
        threshold: float = self.scrutiny.value
        if self.scrutiny in (Scrutiny.LEAD, Scrutiny.BODY):
            # The more source sentences the model was not shown, the more it overrates a rewrite.
            threshold += _UNSEEN_ALLOWANCE * math.log(max(1, len(overlap.source_sentences) / _SHORT_ARTICLE))
        elif self.scrutiny in (Scrutiny.EDITED, Scrutiny.REPLACED):
            # One altered sentence was altered for a reason. Among many, some will look new by chance.
            threshold += _EDITS_ALLOWANCE * math.log(max(1, len(self.reading.altered) / 2))
        if not self.reading.is_headline(self.place):
            return threshold
        if self.scrutiny is Scrutiny.HEADLINE and self._is_flourish():
            threshold += _FLOURISH_ALLOWANCE
        crowded = len(overlap.sources) > 2 or len(overlap.source_sentences) > 14 or not self.reading.body
        if len(overlap.sources) > 1 and crowded:
            # In a running story, a follow-up's headline is made of words that are all somewhere already.
            (similarity,) = cosines(overlap.target.bag, [overlap.sources[0].bag])
            threshold -= _DISTANCE_PENALTY * (
                max(0, 0.65 - self.alignment.likeness) + max(0, 0.65 - similarity)
            )
        return threshold

    def _is_flourish(self) -> bool:
        """News in a headline is in the text too. This one is freely worded, and its new words aren't."""
        layout = self.reading.target.layout
        in_text = set(layout.terms[layout.bounds[1] :].tolist()) - self.reading.source_terms
        new = [token for token in self.alignment.sentence if self.alignment.context.lacks(token)]
        rewritten = len(self.reading.altered) > 1
        return rewritten and not any(t.term in in_text or undoes(t) or t.role is Role.NEGATION for t in new)


def claims_of(reading: Reading) -> Iterator[Claim]:
    """The headline, the lead and near-identical sentences; in a short article or a close copy, all.

    The likeliest to be new come first.
    """
    coverage = reading.overlap.sentence_coverage.tolist()
    body, copy = reading.body, reading.is_close_copy
    short = len(body) <= _SHORT_ARTICLE
    for at in sorted(reading.altered, key=coverage.__getitem__):
        if reading.is_headline(at):
            scrutiny = Scrutiny.HEADLINE if body else Scrutiny.ONLY_HEADLINE
        elif copy:
            scrutiny = Scrutiny.ADDED if reading.extends_closest else Scrutiny.REPLACED
        elif at == body[0]:
            scrutiny = Scrutiny.LEAD
        elif short or is_correction(reading.target.sentences[at]):
            scrutiny = Scrutiny.BODY
        elif reading.likeness[at] >= _NEAR_IDENTICAL:
            scrutiny = Scrutiny.BORROWED
        else:
            continue
        if claim := claim_at(reading, at, scrutiny, edited=copy or short or at == 0):
            yield claim


def claim_at(
    reading: Reading, at: int, scrutiny: Scrutiny = Scrutiny.BODY, *, edited: bool = False
) -> Claim | None:
    """None if a source has the sentence in all but spelling. `edited` says that small changes are meant."""
    overlap, language, sentence = reading.overlap, reading.target.language, reading.target.sentences[at]
    # A rewrite draws on the closest source's opening, whatever words it uses.
    candidates = list(dict.fromkeys([*overlap.context(at, 2, 3), *overlap.sources[0].sentences[:2]]))
    statement, *others = (
        read_statement(each[:_LONGEST_SENTENCE], language) for each in (sentence, *candidates)
    )
    alignment = align(statement, others)
    nearest, difference = candidates[alignment.place], Difference(statement, alignment.nearest)
    overlong = len(sentence) > _LONGEST_SENTENCE
    if not overlong and (not statement or difference.is_trivial() or is_quoted_in(sentence, nearest)):
        return None
    conflict = (
        overlong
        or (is_correction(sentence) and not is_correction(nearest))
        or (scrutiny is Scrutiny.ADDED and _is_blunt(alignment))
        or _conflicts(reading, alignment, difference, headline=reading.is_headline(at), edited=edited)
    )
    if edited and alignment.likeness >= _NEAR_IDENTICAL:
        scrutiny = Scrutiny.EDITED
    return Claim(reading, at, scrutiny, nearest, alignment, conflict)


def _is_blunt(alignment: Alignment) -> bool:
    """As in "It is over." or "This was not true.", which have too few words for the model to weigh."""
    roles = {token.role for token in alignment.sentence}
    denies = Role.NEGATION in roles and all(token.role is not Role.NEGATION for token in alignment.nearest)
    return (denies and alignment.likeness < _NEAR_IDENTICAL) or (
        len(alignment.sentence) > 2 and roles <= _SMALL_WORDS
    )


def _conflicts(
    reading: Reading, alignment: Alignment, difference: Difference, *, headline: bool, edited: bool
) -> bool:
    def known(token: Token) -> bool:
        has_unit = token.figure and token.figure.kind
        return alignment.context.has(token) or (token.term in reading.source_terms and not has_unit)

    statement, likeness, context = alignment.sentence, alignment.likeness, alignment.context
    if difference.is_rearranged() or (
        likeness >= (0.55 if headline else 0.7 if edited else 0.85) and difference.is_conflict(known)
    ):
        return True
    if not (headline or (edited and likeness >= _NEAR_IDENTICAL)):
        return False
    # "One" is as often a pronoun, or "first", as a count.
    if difference.is_turning_point(context) or any(
        t.figure and t.form != "1" and not known(t) for t in statement
    ):
        return True
    if not headline:
        return False
    titles = (each.title[:_LONGEST_SENTENCE] for each in reading.overlap.sources)
    return reverses(
        statement, Support([read_statement(each, reading.target.language) for each in titles])
    ) or any(token.role is Role.NAME and context.lacks(token) and not known(token) for token in statement)


def with_evident(reading: Reading, changes: Sequence[FactChange]) -> list[FactChange]:
    """The changes found so far and the first plain conflicts, in the article's order."""
    sentences, by_sentence = reading.target.sentences, {change.now: change for change in changes}
    close = (at for at in reading.altered if reading.likeness[at] >= 0.6 and sentences[at] not in by_sentence)
    for at in islice(close, _MAX_EVIDENT):
        if (claim := claim_at(reading, at, edited=True)) and claim.conflict:
            by_sentence[sentences[at]] = claim.change
    return [by_sentence[each] for each in dict.fromkeys(sentences) if each in by_sentence]
