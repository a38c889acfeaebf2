"""Sets the sentences that may carry an article's news beside the sources' sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, count
from typing import NamedTuple

from propcache import cached_property

from newsift.classifier.comparison import Recalled, Report
from newsift.classifier.statements import NO_TERMS, Statement, statements_of, terms_in
from newsift.text.analysis import Analysis, once_per_text
from newsift.text.terms import WEIGHT_BITS, total_weight

OPENING = 2
"""The headline and the lead."""
_MOST_SENTENCES = 24
"""A longer article is judged on its opening and on the sentences with most new words."""
_COMMON_IN_A_SOURCE = 50
"""A term in more sentences than this says nothing about which is closest, and would make tables slow."""
_SAME_TEXT_FROM = 0.8
_LEAST_SHARED_WEIGHT = 8


class Told(NamedTuple):
    """A sentence that the subscriber has."""

    statement: Statement
    source: Recalled


@dataclass
class Line:
    """A sentence of the article."""

    place: int
    statement: Statement
    _verbatim_in: Recalled | None
    _latest_first: Sequence[Recalled]

    @property
    def verbatim(self) -> bool:
        return self._verbatim_in is not None

    @cached_property
    def likeness(self) -> float:
        return 1.0 if self._verbatim_in else self.statement.likeness(self.closest.statement)

    @cached_property
    def closest(self) -> Told:
        """By Dice's coefficient. Of two equally close, the later delivered tells how things stand."""
        if source := self._verbatim_in:
            place = _wordings(source.report.analysis).index(_wording(self.statement.text))
            return Told(source.report.statements[place], source)
        terms, weight = self.statement.terms, self.statement.weight
        best, source, place = 0.0, self._latest_first[0], 0
        for each in self._latest_first:
            theirs, sentences_with = each.report.statements, _sentences_with(each.report.analysis)
            shared = [0] * len(theirs)
            for term in sentences_with.keys() & terms:
                own = term & WEIGHT_BITS
                for at in sentences_with[term]:
                    shared[at] += own
            for at in compress(count(), shared):
                if (likeness := shared[at] / (weight + theirs[at].weight)) > best + 1e-9:
                    best, source, place = likeness, each, at
        return Told(source.report.statements[place], source)


class Alignment:
    """Its time and memory grow in line with the length of the articles."""

    def __init__(self, target: Report, sources: Sequence[Recalled]) -> None:
        self.target = target
        self.sources = sources
        self._latest_first = sorted(sources, key=lambda source: -source.seq)
        self.latest = self._latest_first[0]
        self.known_terms = NO_TERMS.union(*[terms_in(each.report.analysis) for each in sources])
        self._own_wordings = _wordings(target.analysis)
        self._latest_with: dict[str, Recalled] = {}
        for source in reversed(self._latest_first):
            self._latest_with |= dict.fromkeys(_wordings(source.report.analysis), source)
        self._lines: dict[int, Line] = {}

    @cached_property
    def changed(self) -> list[int]:
        """The places of the sentences that no source has word for word."""
        return [at for at, each in enumerate(self._own_wordings) if each not in self._latest_with]

    @cached_property
    def lines(self) -> list[Line]:
        statements = self.target.statements
        places = {*range(min(OPENING, len(statements))), *self.changed}
        if len(places) > _MOST_SENTENCES:
            ranked = sorted(places, key=lambda at: (at >= OPENING, -self.new_weight(statements[at]), at))
            places = set(ranked[:_MOST_SENTENCES])
        return list(map(self._line, sorted(places)))

    @cached_property
    def verbatim_share(self) -> float:
        weights = [each.weight for each in self.target.statements]
        return 1 - sum(weights[at] for at in self.changed) / max(sum(weights), 1e-6)

    @cached_property
    def is_excerpt(self) -> bool:
        """Whether one source has all its sentences, word for word and in this order."""
        own = self._own_wordings
        in_order = (iter(_wordings(source.report.analysis)) for source in self.sources)
        return not self.changed and any(all(each in theirs for each in own) for theirs in in_order)

    @cached_property
    def has_own_revision(self) -> bool:
        return any(each.report.article.id == self.target.article.id for each in self.sources)

    @cached_property
    def is_edit(self) -> bool:
        """Whether it is another version of a source's text, so that whatever differs was put there."""
        if self.has_own_revision:
            return True
        statements, changed = self.target.statements, set(self.changed)
        body = range(bool(self.target.analysis.title), len(statements))
        shared = sum(statements[at].weight for at in body if at not in changed)
        return shared >= _LEAST_SHARED_WEIGHT or self.sources[0].similarity >= _SAME_TEXT_FROM

    def new_weight(self, statement: Statement) -> float:
        return total_weight(statement.terms - self.known_terms)

    def changed_lines(self) -> Iterator[Line]:
        """All of them, however many."""
        return map(self._line, self.changed)

    def _line(self, place: int) -> Line:
        if place not in self._lines:
            statement = self.target.statements[place]
            source = self._latest_with.get(self._own_wordings[place])
            self._lines[place] = Line(place, statement, source, self._latest_first)
        return self._lines[place]


@once_per_text
def _sentences_with(analysis: Analysis) -> dict[int, tuple[int, ...]]:
    """Each term's places."""
    places: dict[int, tuple[int, ...]] = {}
    for at, statement in enumerate(statements_of(analysis)):
        for term in statement.terms:
            if len(earlier := places.get(term, ())) < _COMMON_IN_A_SOURCE:
                places[term] = (*earlier, at)
    return places


def _wording(sentence: str) -> str:
    """Letter case and a closing full stop are house style. Other marks, such as "?", can be the news."""
    return sentence.removesuffix(".").lower()


@once_per_text
def _wordings(analysis: Analysis) -> list[str]:
    return list(map(_wording, analysis.sentences))
