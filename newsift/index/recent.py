"""What a channel's latest delivered articles have in common: which words, and which lines of each feed."""

import math
import re
from collections import Counter, OrderedDict
from collections.abc import Iterable
from copy import copy
from typing import NamedTuple, Self

import numpy as np

from newsift.encoder.gist import LENGTH, WIDTH
from newsift.encoder.marks import Marks, marks_of
from newsift.records import Article
from newsift.store.changes import Delivered
from newsift.text.analysis import Analysis, once_per_text
from newsift.text.terms import terms_of

RECENT = 2000
_OPENING = 400
_ENDING = 1200
_ALWAYS_A_HABIT = 4
_UNRELATED = 0.25
_CLOSE_GIST = 0.3
_HEADLINE_BREAK = re.compile(r" [-–—|·•»] |[|｜丨】]|(?<=\]) |: ")
_SENTENCE_BREAK = re.compile(r"[.!?…\]。！？\n](?:\s|(?<=[。！？\n]))")
_DIGITS = re.compile("[0-9]+")


class Sighting(NamedTuple):
    """What is kept of one article."""

    story: str
    language: str
    marks: Marks
    article_id: str
    arrived: float
    headline: tuple[int, ...]
    keys: tuple[int, ...]
    """Its terms, and a hash of its feed with each of its lines."""
    row: str
    """Its row's number as a character: strings of those are far quicker to extend than tuples."""


@once_per_text
def _parts(analysis: Analysis) -> tuple[tuple[int, ...], dict[str, str]]:
    """The terms of its headline's longest part, and the lines that a feed might add to every item."""
    text = analysis.text
    if len(text) <= _OPENING + _ENDING:
        lines = _SENTENCE_BREAK.split(text)
    else:
        lines = _SENTENCE_BREAK.split(text[:_OPENING])[:-1] + _SENTENCE_BREAK.split(text[-_ENDING:])[1:]
    *affixes, headline = sorted(_HEADLINE_BREAK.split(analysis.title), key=len)
    lines = [line for each in affixes + lines if (line := each.strip().rstrip(".!?…"))]
    terms = {*terms_of(headline or text[:100], analysis.language)}
    return tuple(terms), {line: _DIGITS.sub("", line) for line in lines}


class Recent:
    """It depends only on those articles and their order, so it is the same after a restart."""

    def __init__(self, delivered: Iterable[tuple[Delivered, Analysis]] = ()) -> None:
        self.sightings: OrderedDict[str, Sighting] = OrderedDict()
        """By verdict id."""
        self.having: dict[int, str] = {}
        """The rows of the articles with each key, oldest first."""
        self.languages = Counter[str]()
        self.by_row: dict[str, Sighting] = {}
        self._free: list[str] = []
        # Gists are made only when they are asked for, which in a channel of one language is never.
        self._gists = np.zeros((0, WIDTH), np.float32)
        self._unwritten: set[str] = set()
        for each in delivered:
            self.add(*each)

    def copy(self) -> Self:
        twin = copy(self)
        vars(twin).update({name: part.copy() for name, part in vars(self).items()})
        return twin

    def add(self, delivered: Delivered, analysis: Analysis) -> None:
        marks, (headline, lines) = marks_of(analysis), _parts(analysis)
        self.remove(delivered.verdict_id)
        if len(self.sightings) == RECENT:
            self.remove(next(iter(self.sightings)))
        article, row = delivered.article, self._free.pop() if self._free else chr(len(self.by_row))
        keys = (*marks.weights, *{hash((article.feed, line)) for line in lines.values()})
        self.sightings[delivered.verdict_id] = self.by_row[row] = Sighting(
            delivered.story, marks.language, marks, article.id, delivered.arrived, headline, keys, row
        )
        self._unwritten.add(row)
        self.languages[marks.language] += 1
        having = self.having
        for key in keys:
            having[key] = having.get(key, "") + row

    def remove(self, verdict_id: str) -> None:
        if sighting := self.sightings.pop(verdict_id, None):
            del self.by_row[sighting.row]
            self._free.append(sighting.row)
            self._unwritten.add(sighting.row)
            self.languages[sighting.language] -= 1
            for key in sighting.keys:
                if others := self.having.pop(key).replace(sighting.row, "", 1):
                    self.having[key] = others

    def first_arrival(self) -> float:
        return next((each.arrived for each in self.sightings.values()), math.inf)

    def remove_before(self, moment: float) -> None:
        while self.first_arrival() < moment:
            self.remove(next(iter(self.sightings)))

    def habits(self, article: Article, analysis: Analysis) -> list[str]:
        """Its lines, and the ends of its headline, that its feed has also put on unrelated items."""
        headline, lines = _parts(analysis)

        def is_habit(rows: str) -> bool:
            seen = map(self.by_row.__getitem__, rows[-_ALWAYS_A_HABIT:])
            shared = [len({*headline} & {*each.headline}) for each in seen if each.article_id != article.id]
            # Articles of no known feed may share a line because they come from one wire.
            needed = 1 if article.feed else 2
            unrelated = sum(count < _UNRELATED * len(headline) for count in shared)
            return len(shared) == _ALWAYS_A_HABIT or unrelated >= needed

        earlier = {line: self.having.get(hash((article.feed, key))) for line, key in lines.items()}
        return [line for line, rows in earlier.items() if rows and is_habit(rows)]

    def closest(self, marks: Marks, count: int) -> list[Sighting]:
        """By gist, in any language, closest first."""
        if (missing := len(self.by_row) + len(self._free) - len(self._gists)) > 0:
            self._gists = np.pad(self._gists, ((0, missing + 64), (0, 0)))
        for row in self._unwritten:
            self._gists[ord(row)] = self.by_row[row].marks.gist if row in self.by_row else 0
        self._unwritten.clear()
        products = self._gists @ marks.gist
        least = max(np.partition(products, -count)[-count], _CLOSE_GIST * LENGTH**2)
        found = [self.by_row[chr(row)] for row in np.flatnonzero(products >= least).tolist()]
        found.sort(key=lambda each: (-products[ord(each.row)], -each.arrived, each.article_id))
        return found[:count]
