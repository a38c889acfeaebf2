"""Sets the sentences that may carry an article's news beside the sources' sentences."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsift.classifier.comparison import Report, Source
from newsift.classifier.statements import Statement, terms_in
from newsift.text.terms import Terms, total_weight

OPENING = 2
"""The headline and the lead."""
_MOST_SENTENCES = 24
"""A longer article is judged on its opening and on the sentences with most new words."""
_COMMON_IN_SOURCES = 200
"""A term in more sentences than this says nothing about which is closest, and would make tables slow."""
_SENTENCE_BITS = 23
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
        self._latest_first = sorted(sources, key=lambda source: -source.seq)
        self.known_terms = frozenset[int]().union(*[terms_in(each.report.analysis) for each in sources])
        self._told = [(each, source) for source in self._latest_first for each in source.report.statements]
        self._by_text = {each[0].text: each for each in reversed(self._told)}

    @property
    def latest(self) -> Source:
        return self._latest_first[0]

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
        return self._lines(sorted(places))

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

    def changed_lines(self) -> Iterator[Line]:
        """All of them, however many."""
        for first in range(0, len(self.changed), _MOST_SENTENCES):
            yield from self._lines(self.changed[first : first + _MOST_SENTENCES])

    def _lines(self, places: list[int]) -> list[Line]:
        statements = [self.target.statements[at] for at in places]
        lines = []
        for place, statement, at in zip(places, statements, self._closest(statements), strict=True):
            if same := self._by_text.get(statement.text):
                lines.append(Line(place, statement, Told(*same), 1.0, True))
            else:
                closest = Told(*self._told[at])
                lines.append(Line(place, statement, closest, statement.likeness(closest.statement), False))
        return lines

    def _closest(self, statements: Sequence[Statement]) -> list[int]:
        """By Dice's coefficient. Of two equally close, the later delivered tells how things stand."""
        their_terms, sentences, their_weights = self._postings
        terms = np.fromiter(chain.from_iterable([each.terms for each in statements]), np.int64)
        owners = np.arange(len(statements)).repeat([len(each.terms) for each in statements])
        weights = np.bincount(owners, terms & 255, len(statements))
        firsts = their_terms.searchsorted(terms)
        counts = np.minimum(their_terms.searchsorted(terms, "right") - firsts, _COMMON_IN_SOURCES)
        matched = np.arange(counts.sum()) + (firsts + counts - counts.cumsum()).repeat(counts)
        met, columns = np.unique(np.append(0, sentences[matched]), return_inverse=True)
        cells = owners.repeat(counts) * len(met) + columns[1:]
        shared = np.bincount(cells, (terms & 255).repeat(counts), len(statements) * len(met))
        likeness = shared.reshape(len(statements), -1) / np.maximum(weights[:, None] + their_weights[met], 1)
        closest: list[int] = met[likeness.argmax(1)].tolist()
        return closest

    @cached_property
    def _postings(self) -> tuple[Terms, Terms, NDArray[Any]]:
        """The sources' terms in order, each with a sentence that has it, and the sentences' weights."""
        layouts = [source.report.analysis.layout for source in self._latest_first]
        lengths = np.concatenate([each.bounds[1:] - each.bounds[:-1] for each in layouts])
        keys = np.concatenate([each.terms for each in layouts]) << _SENTENCE_BITS
        keys |= np.arange(len(lengths)).repeat(lengths)
        keys.sort()
        keys = np.concatenate([keys[:1], keys[1:][keys[1:] != keys[:-1]]])
        terms, sentences = keys >> _SENTENCE_BITS, keys & 2**_SENTENCE_BITS - 1
        return terms, sentences, np.bincount(sentences, terms & 255, len(lengths))
