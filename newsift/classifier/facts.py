"""Which sentences of an article must be read closely, and against what."""

from collections.abc import Iterator, Sequence
from enum import Enum
from functools import cached_property, partial
from itertools import filterfalse, islice
from typing import NamedTuple

from newsift.classifier.alignment import Alignment, align, word_rows
from newsift.classifier.conflicts import Difference
from newsift.classifier.evidence import Overlap
from newsift.classifier.furniture import is_furniture
from newsift.classifier.statement import Token, read_statement
from newsift.records import FactChange
from newsift.text.analysis import Analysis
from newsift.text.terms import Floats

NEAR_IDENTICAL = 0.75
_SAME_SENTENCE = 0.4
"""From this likeness, the nearest source sentence is shown as what the sentence was."""
_CONTEXT = 6
_NEW_BELOW = 0.6
_MAX_NEW_SENTENCES = 10
_SHORT_ARTICLE = 8
_MARGINS = (3, 10)
"""Furniture is looked for among this many sentences at the start and at the end."""


class Scrutiny(Enum):
    """Why a sentence is read closely. The value is the logit from which it counts as a new fact."""

    EDITED = -1.0
    ONLY_HEADLINE = -0.9
    ADDED = -0.5
    HEADLINE = 0.0
    LEAD = 0.5
    BODY = 2.5
    BORROWED = 3.0
    LONG_LEAD = 3.5


class Claim(NamedTuple):
    place: int
    scrutiny: Scrutiny
    change: FactChange
    nearest: str
    alignment: Alignment
    conflict: bool
    """Whether it plainly conflicts with its nearest source sentence."""


class Reading:
    """One article's sentences, sorted by what they could add to its sources."""

    def __init__(self, overlap: Overlap) -> None:
        self.overlap = overlap
        self._target = overlap.target
        self._sentences = overlap.target.sentences

    @cached_property
    def news(self) -> list[int]:
        """The places of the sentences that are not furniture; never empty."""
        first, last = _MARGINS[0], len(self._sentences) - _MARGINS[1]
        coverage = self.overlap.sentence_coverage.tolist()
        return [
            at
            for at, sentence in enumerate(self._sentences)
            if (at == 0 and self._target.title)
            or not ((at < first or at >= last or coverage[at] < 0.3) and is_furniture(sentence))
        ] or list(range(len(self._sentences)))

    def claims(self) -> Iterator[Claim]:
        """The headline, the lead and near-identical sentences; in a short article or a close copy, all."""
        verbatim = set(self.overlap.source_sentences)
        likeness = self.overlap.likeness.max(1).tolist()
        weights = self.overlap.sentence_weights.tolist()
        body = [at for at in self.news if at or not self._target.title]
        short = len(body) <= _SHORT_ARTICLE
        copy = self._is_close_copy([likeness[at] for at in body])
        for at in self.news:
            if self._sentences[at] in verbatim:
                continue
            if at == 0 and self._target.title:
                scrutiny = Scrutiny.HEADLINE if body else Scrutiny.ONLY_HEADLINE
            elif copy:
                scrutiny = Scrutiny.ADDED
            elif at == body[0]:
                scrutiny = Scrutiny.LEAD if short else Scrutiny.LONG_LEAD
            elif short:
                scrutiny = Scrutiny.BODY
            elif likeness[at] >= NEAR_IDENTICAL:
                scrutiny = Scrutiny.BORROWED
            else:
                continue
            if weights[at] and (claim := self.claim(at, scrutiny, edited=copy or short or at == 0)):
                yield claim

    def claim(self, at: int, scrutiny: Scrutiny, *, edited: bool = False) -> Claim | None:
        """None if a source has the sentence in all but spelling."""
        language, sentence = self._target.language, self._sentences[at]
        candidates = self._candidates(at)
        statement = read_statement(sentence, language)
        alignment = align(statement, [read_statement(each, language) for each in candidates])
        difference = Difference(statement, alignment.nearest)
        if not statement or difference.is_trivial():
            return None
        near = alignment.likeness >= NEAR_IDENTICAL
        headline = scrutiny in (Scrutiny.HEADLINE, Scrutiny.ONLY_HEADLINE)
        known = partial(self._is_known, alignment)
        conflict = alignment.likeness >= (
            0.55 if headline else 0.7 if edited else 0.85
        ) and difference.is_conflict(known)
        if headline or (near and edited):
            # "One" is as often a pronoun, or "first", as a count.
            conflict = conflict or any(t.figure and t.form != "1" and not known(t) for t in statement)
        nearest = candidates[alignment.place]
        change = FactChange(nearest if alignment.likeness >= _SAME_SENTENCE else "", sentence)
        return Claim(
            at, Scrutiny.EDITED if near and edited else scrutiny, change, nearest, alignment, conflict
        )

    def new_sentences(self, changes: Sequence[FactChange]) -> list[str]:
        """What to read, in order: the changed sentences, and the first of those that are mostly new."""
        coverage = self.overlap.sentence_coverage.tolist()
        limit = max(_NEW_BELOW, min(min(coverage), 0.99) + 1e-6)
        fresh = (each for each, share in zip(self._sentences, coverage, strict=True) if share < limit)
        wanted = {change.now for change in changes}
        wanted.update(islice(filterfalse(is_furniture, fresh), _MAX_NEW_SENTENCES))
        return [sentence for sentence in dict.fromkeys(self._sentences) if sentence in wanted]

    def rows(self, claim: Claim) -> Floats:
        return word_rows(
            claim.alignment, self._anywhere, headline=claim.place == 0 and bool(self._target.title)
        )

    def _is_close_copy(self, likeness: Sequence[float]) -> bool:
        """Half of the body comes from the sources, or most of the closest source is in it."""
        if sum(each >= 0.9 for each in likeness) >= max(1, 0.5 * len(likeness)):
            return True
        closest = self.overlap.sources[0]
        kept = self.overlap.likeness[:, bool(closest.title) : len(closest.sentences)].max(0)
        return bool(len(kept) and (kept >= 0.9).mean() >= 0.7)

    def _candidates(self, at: int) -> list[str]:
        """The source sentences most like it, and the closest source's opening, which a rewrite draws on."""
        fit = self.overlap.likeness[at]
        best = (-fit).argsort(kind="stable")[:_CONTEXT].tolist()
        opening = self.overlap.sources[0].sentences[:2]
        return list(dict.fromkeys([*(self.overlap.source_sentences[place] for place in best), *opening]))

    def _is_known(self, alignment: Alignment, token: Token) -> bool:
        return alignment.context.has(token) or (
            token.term in self._anywhere and not (token.figure and token.figure.kind)
        )

    @cached_property
    def _anywhere(self) -> set[int]:
        return set(self.overlap.source_terms.tolist())


def contradictions(target: Analysis, source: Analysis) -> list[FactChange]:
    """Where the two cannot both be current. A fact that one merely adds is no contradiction."""
    reading = Reading(Overlap(target, [source]))
    theirs, found = set(source.sentences), []
    for at in reading.news:
        if target.sentences[at] in theirs or not (at < 2 or reading.overlap.likeness[at].max() >= 0.6):
            continue
        if claim := reading.claim(at, Scrutiny.BODY):
            now, was = claim.alignment.sentence, claim.alignment.nearest
            if (claim.alignment.likeness >= 0.5 and Difference(now, was).is_conflict()) or (
                at < 2 and claim.alignment.likeness >= 0.3 and Difference(was, now).is_change_of_state()
            ):
                found.append(FactChange(claim.nearest, claim.change.now))
    return found
