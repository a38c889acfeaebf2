"""Sets the sentences that may carry an article's news beside the sources' sentences."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from newsift.classifier.comparison import Report, Source
from newsift.classifier.statements import Statement, total_weight

OPENING = 2
"""The headline and the lead."""
_MOST_SENTENCES = 24
"""A longer article is judged on its opening and on the sentences with most new words."""
_COMMON_IN_SOURCES = 200
"""A term in more sentences than this says nothing about which is closest, and would make tables slow."""
_SAME_TEXT_FROM = 0.8
_LEAST_SHARED_WEIGHT = 8


class Told(NamedTuple):
    """A sentence that the subscriber has."""

    statement: Statement
    source: Source


class Line(NamedTuple):
    place: int
    statement: Statement
    closest: Told
    likeness: float
    verbatim: bool


class Alignment:
    """Its time and memory grow in line with the length of the articles."""

    def __init__(self, target: Report, sources: Sequence[Source]) -> None:
        self.target = target
        self.sources = sources
        latest_first = sorted(sources, key=lambda source: -source.seq)
        self.told = [Told(each, source) for source in latest_first for each in source.report.statements]
        self.known_terms = frozenset[int]().union(*[each.statement.terms for each in self.told])
        self._by_text = {each.statement.text: each for each in reversed(self.told)}

    @cached_property
    def changed(self) -> list[int]:
        """The places of the sentences that no source has word for word."""
        return [at for at, each in enumerate(self.target.statements) if each.text not in self._by_text]

    @cached_property
    def lines(self) -> list[Line]:
        statements = self.target.statements
        places = {*range(min(OPENING, len(statements))), *self.changed}
        if len(places) > _MOST_SENTENCES:
            ranked = sorted(places, key=lambda at: (at >= OPENING, -self.new_weight(statements[at]), at))
            places = set(ranked[:_MOST_SENTENCES])
        return [self.line(at) for at in sorted(places)]

    @cached_property
    def verbatim_share(self) -> float:
        weights = [each.weight for each in self.target.statements]
        return 1 - sum(weights[at] for at in self.changed) / max(sum(weights), 1e-6)

    @cached_property
    def is_excerpt(self) -> bool:
        """Whether one source has all its sentences, word for word and in this order."""
        own = self.target.analysis.sentences
        in_order = (iter(source.report.analysis.sentences) for source in self.sources)
        return not self.changed and any(all(each in theirs for each in own) for theirs in in_order)

    @cached_property
    def is_edit(self) -> bool:
        """Whether it is another version of a source's text, so that whatever differs was put there."""
        if any(each.report.article.id == self.target.article.id for each in self.sources):
            return True
        statements, changed = self.target.statements, set(self.changed)
        body = range(bool(self.target.analysis.title), len(statements))
        shared = sum(statements[at].weight for at in body if at not in changed)
        return shared >= _LEAST_SHARED_WEIGHT or self.sources[0].similarity >= _SAME_TEXT_FROM

    def new_weight(self, statement: Statement) -> float:
        return total_weight(statement.terms - self.known_terms)

    def line(self, place: int) -> Line:
        statement = self.target.statements[place]
        if same := self._by_text.get(statement.text):
            return Line(place, statement, same, 1.0, True)
        shared: dict[int, int] = defaultdict(int)
        for term in statement.terms:
            for at in self._sentences_with.get(term, ())[:_COMMON_IN_SOURCES]:
                shared[at] += term & 255
        # Of two that are equally close, the one delivered later tells how things stand.
        best = max(
            shared,
            key=lambda at: (shared[at] / (statement.weight + self.told[at].statement.weight), -at),
            default=0,
        )
        return Line(place, statement, self.told[best], statement.likeness(self.told[best].statement), False)

    @cached_property
    def _sentences_with(self) -> dict[int, list[int]]:
        found = defaultdict(list)
        for at, each in enumerate(self.told):
            for term in each.statement.terms:
                found[term].append(at)
        return found
