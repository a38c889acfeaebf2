"""Which sentences of an article must be read closely, and against what."""

import math
from collections.abc import Iterator, Sequence
from enum import Enum, unique
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsift.classifier.evidence import Overlap
from newsift.classifier.facts.alignment import Alignment, Support, align
from newsift.classifier.facts.conflicts import Difference, reverses
from newsift.classifier.facts.statement import Role, Token, read_statement
from newsift.classifier.facts.turning_points import is_correction
from newsift.classifier.facts.word_rows import word_rows
from newsift.classifier.furniture import is_furniture
from newsift.index.sketch import cosines
from newsift.records import FactChange
from newsift.text.terms import Floats

NEAR_IDENTICAL = 0.75
_SAME_SENTENCE = 0.5
"""From this likeness, the nearest source sentence is shown as what the sentence was."""
_MAX_EVIDENT = 3
_UNSEEN_ALLOWANCE = 0.8
_DISTANCE_PENALTY = 12.0
_EDITS_ALLOWANCE = 0.7
_NEW_BELOW = 0.6
_MAX_NEW_SENTENCES = 10
_SHORT_ARTICLE = 8
_MARGINS = (3, 10)
"""Furniture is looked for among this many sentences at the start and at the end."""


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

    @property
    def _sentences(self) -> list[str]:
        return self._target.sentences

    @cached_property
    def news(self) -> list[int]:
        """The places of the sentences that are not furniture; never empty."""
        coverage = self.overlap.sentence_coverage.tolist()
        places = range(len(coverage))
        return [at for at in places if not self._is_furniture(at, coverage[at])] or list(places)

    def _is_furniture(self, at: int, coverage: float) -> bool:
        """Only a line with new words, at a margin or unlike the rest, is worth the model's time."""
        if coverage > 0.999 or (at == 0 and self._target.title):
            return False
        marginal = at < _MARGINS[0] or at >= len(self._sentences) - _MARGINS[1]
        return (marginal or coverage < 0.1) and is_furniture(self._sentences[at])

    def claims(self) -> Iterator[Claim]:
        """The headline, the lead and near-identical sentences; in a short article or a close copy, all.

        The likeliest to be new come first.
        """
        weights, coverage = self.overlap.sentence_weights.tolist(), self.overlap.sentence_coverage.tolist()
        body, copy = self._body, self.is_close_copy
        short = len(body) <= _SHORT_ARTICLE
        for at in sorted(self._altered, key=coverage.__getitem__):
            if at == 0 and self._target.title:
                scrutiny = Scrutiny.HEADLINE if body else Scrutiny.ONLY_HEADLINE
            elif copy:
                scrutiny = (
                    Scrutiny.ADDED if self._kept.all() or len(body) > len(self._kept) else Scrutiny.REPLACED
                )
            elif at == body[0]:
                scrutiny = Scrutiny.LEAD
            elif short or is_correction(self._sentences[at]):
                scrutiny = Scrutiny.BODY
            elif self._likeness[at] >= NEAR_IDENTICAL:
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
        if not statement or difference.is_trivial() or _is_quoted_in(sentence, candidates[alignment.place]):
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
            conflict = conflict or difference.is_turning_point(alignment.context)
        if headline:
            conflict = conflict or reverses(statement, self._source_headlines)
            conflict = conflict or any(
                t.role is Role.NAME and alignment.context.lacks(t) and not known(t) for t in statement
            )
        conflict = conflict or (is_correction(sentence) and not is_correction(candidates[alignment.place]))
        nearest = candidates[alignment.place]
        change = FactChange(
            nearest if alignment.likeness >= _SAME_SENTENCE or not self._body else "", sentence
        )
        return Claim(
            at, Scrutiny.EDITED if near and edited else scrutiny, change, nearest, alignment, conflict
        )

    def with_evident(self, changes: Sequence[FactChange]) -> list[FactChange]:
        """The changes found so far and the first plain conflicts, in the article's order."""
        by_sentence = {change.now: change for change in changes}
        close = (
            at for at in self._altered if self._likeness[at] >= 0.6 and self._sentences[at] not in by_sentence
        )
        for at in islice(close, _MAX_EVIDENT):
            if (claim := self.claim(at, Scrutiny.BODY, edited=True)) and claim.conflict:
                by_sentence[claim.change.now] = claim.change
        return [by_sentence[each] for each in dict.fromkeys(self._sentences) if each in by_sentence]

    def new_sentences(self, changes: Sequence[FactChange]) -> list[str]:
        """What to read, in order: the changed sentences, and the first of those that are mostly new."""
        coverage = self.overlap.sentence_coverage.tolist()
        limit = max(_NEW_BELOW, min(min(coverage), 0.99) + 1e-6)
        fresh = (
            at for at, share in enumerate(coverage) if share < limit and not self._is_furniture(at, share)
        )
        wanted = {change.now for change in changes}
        wanted.update(self._sentences[at] for at in islice(fresh, _MAX_NEW_SENTENCES))
        return [sentence for sentence in dict.fromkeys(self._sentences) if sentence in wanted]

    def threshold(self, claim: Claim) -> float:
        """The logit from which a claim counts as new."""
        threshold: float = claim.scrutiny.value
        if claim.scrutiny in (Scrutiny.LEAD, Scrutiny.BODY):
            # The more source sentences the model was not shown, the more it overrates a rewrite.
            threshold += _UNSEEN_ALLOWANCE * math.log(
                max(1, len(self.overlap.source_sentences) / _SHORT_ARTICLE)
            )
        elif claim.scrutiny in (Scrutiny.EDITED, Scrutiny.REPLACED):
            # One altered sentence was altered for a reason. Among many, some will look new by chance.
            threshold += _EDITS_ALLOWANCE * math.log(max(1, len(self._altered) / 2))
        if claim.place == 0 and self._target.title and len(self.overlap.sources) > 1:
            # In a running story, a follow-up's headline is made of words that are all somewhere already.
            (similarity,) = cosines(self._target.bag, [self.overlap.sources[0].bag])
            threshold -= _DISTANCE_PENALTY * (
                max(0, 0.65 - claim.alignment.likeness) + max(0, 0.65 - similarity)
            )
        return threshold

    def rows(self, claim: Claim) -> Floats:
        return word_rows(
            claim.alignment, self._anywhere, headline=claim.place == 0 and bool(self._target.title)
        )

    @cached_property
    def is_close_copy(self) -> bool:
        """Half of the body comes from the sources, or most of the closest source is in it."""
        if sum(self._likeness[at] >= 0.9 for at in self._body) >= max(1, 0.5 * len(self._body)):
            return True
        return bool(len(self._kept) and self._kept.mean() >= 0.7)

    @cached_property
    def _body(self) -> list[int]:
        return [at for at in self.news if at or not self._target.title]

    @cached_property
    def _altered(self) -> list[int]:
        verbatim = set(self.overlap.source_sentences)
        return [at for at in self.news if self._sentences[at] not in verbatim]

    @cached_property
    def _likeness(self) -> list[float]:
        best: list[float] = self.overlap.likeness.max(1).tolist()
        return best

    @cached_property
    def _kept(self) -> NDArray[np.bool_]:
        """For each sentence in the closest source's body, whether the article still has it."""
        closest = self.overlap.sources[0]
        kept: NDArray[np.bool_] = (
            self.overlap.likeness[:, bool(closest.title) : len(closest.sentences)].max(0) >= 0.9
        )
        return kept

    def _candidates(self, at: int) -> list[str]:
        """The source sentences most like it, and the closest source's opening, which a rewrite draws on."""
        return list(dict.fromkeys([*self.overlap.context(at, 2, 3), *self.overlap.sources[0].sentences[:2]]))

    def _is_known(self, alignment: Alignment, token: Token) -> bool:
        return alignment.context.has(token) or (
            token.term in self._anywhere and not (token.figure and token.figure.kind)
        )

    @cached_property
    def _source_headlines(self) -> Support:
        return Support([read_statement(each.title, self._target.language) for each in self.overlap.sources])

    @cached_property
    def _anywhere(self) -> set[int]:
        return set(self.overlap.source_terms.tolist())


def _is_quoted_in(sentence: str, longer: str) -> bool:
    """A quotation of several sentences is split in one article and kept whole in another."""
    core = sentence.strip("\"“”'‘’ ")
    return (
        core.endswith(".")
        and core[0].isupper()
        and any(f"{lead}{core}" in longer for lead in ('"', "“", ". "))
    )
