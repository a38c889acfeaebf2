"""What a channel's latest delivered articles have in common: which words, and which lines of each feed."""

import math
import re
from collections import OrderedDict
from collections.abc import Iterable
from copy import copy
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from newsift.encoder.gist import LENGTH, WIDTH, gist_of
from newsift.records import Article
from newsift.store.changes import Delivered
from newsift.text.analysis import Analysis, once_per_text
from newsift.text.terms import Floats, Terms, terms_of

RECENT = 2000
_COUNTERS = 2**16
_OPENING = 400
_ENDING = 1200
_ALWAYS_A_HABIT = 4
_UNRELATED = 0.25
_HEADLINE_BREAK = re.compile(r"\s[-–—|·•»]\s|[|｜丨】]|(?<=\])\s|:\s")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?…\]。！？])(?:(?<=[。！？])|\s+)|\n")
_DIGITS = re.compile(r"\d+")


class Sighting(NamedTuple):
    """What is kept of one article."""

    verdict_id: str
    article_id: str
    story: str
    arrived: float
    language: str
    counters: NDArray[np.intp]
    headline: frozenset[int]
    lines: tuple[int, ...]
    row: int


class _Parts(NamedTuple):
    counters: NDArray[np.intp]
    headline: frozenset[int]
    """The terms of its longest part."""
    lines: dict[str, str]
    """Those that a feed might add to every item: as written, and with their figures blanked."""


@once_per_text
def _parts(analysis: Analysis) -> _Parts:
    text, language = analysis.text, analysis.language
    if len(text) <= _OPENING + _ENDING:
        lines = _SENTENCE_BREAK.split(text)
    else:
        lines = _SENTENCE_BREAK.split(text[:_OPENING])[:-1] + _SENTENCE_BREAK.split(text[-_ENDING:])[1:]
    *affixes, headline = sorted(_HEADLINE_BREAK.split(analysis.title), key=len)
    opening = terms_of(f"{analysis.title} {text[:_OPENING]}", language)
    return _Parts(
        _counters(np.array(opening, np.int64)),
        frozenset(terms_of(headline or text[:100], language)),
        {line: _DIGITS.sub("0", line) for line in map(str.strip, affixes + lines) if line},
    )


def _counters(terms: Terms) -> NDArray[np.intp]:
    return (terms >> 8) % _COUNTERS


class Recent:
    """It depends only on those articles and their order, so it is the same after a restart."""

    def __init__(self, delivered: Iterable[tuple[Delivered, Analysis]] = ()) -> None:
        self._sightings: OrderedDict[str, Sighting] = OrderedDict()
        self._counts = np.zeros(_COUNTERS, np.int16)
        self._sizes: dict[str, int] = {}
        self._lines: dict[int, tuple[Sighting, ...]] = {}
        self._gists = np.zeros((0, WIDTH), np.float32)
        self._rows: list[Sighting | None] = []
        self._free: list[int] = []
        for each in delivered:
            self.add(*each)

    def copy(self) -> Self:
        twin = copy(self)
        vars(twin).update({name: part.copy() for name, part in vars(self).items()})
        return twin

    def add(self, delivered: Delivered, analysis: Analysis) -> None:
        gist, (counters, headline, lines) = gist_of(analysis), _parts(analysis)
        self.remove(delivered.verdict_id)
        if len(self._sightings) == RECENT:
            self.remove(next(iter(self._sightings)))
        if not self._free:
            more = min(max(len(self._rows), 8), RECENT - len(self._rows))
            self._free += range(len(self._rows), len(self._rows) + more)
            self._rows += [None] * more
            self._gists = np.vstack([self._gists, np.zeros((more, WIDTH), np.float32)])
        article, row = delivered.article, self._free.pop()
        keys = tuple({hash((article.feed, line)) for line in lines.values()})
        sighting = Sighting(
            delivered.verdict_id, article.id, delivered.story, delivered.arrived, analysis.language,
            counters, headline, keys, row,
        )  # fmt: skip
        self._sightings[sighting.verdict_id] = self._rows[row] = sighting
        self._gists[row] = gist
        self._counts[counters] += 1  # once, however often a counter is listed
        self._sizes[sighting.language] = self.size(sighting.language) + 1
        for key in keys:
            self._lines[key] = (*self._lines.get(key, ())[1 - _ALWAYS_A_HABIT :], sighting)

    def remove(self, verdict_id: str) -> None:
        if sighting := self._sightings.pop(verdict_id, None):
            self._rows[sighting.row], self._gists[sighting.row] = None, 0
            self._free.append(sighting.row)
            self._counts[sighting.counters] -= 1
            self._sizes[sighting.language] -= 1
            for key in sighting.lines:
                if others := tuple(each for each in self._lines.pop(key, ()) if each is not sighting):
                    self._lines[key] = others

    def first_arrival(self) -> float:
        return next((each.arrived for each in self._sightings.values()), math.inf)

    def remove_before(self, moment: float) -> None:
        while self.first_arrival() < moment:
            self.remove(next(iter(self._sightings)))

    def size(self, language: str) -> int:
        return self._sizes.get(language, 0)

    def counts(self, terms: Terms) -> NDArray[np.int16]:
        """How many articles open with each term."""
        return self._counts[_counters(terms)]

    def habits(self, article: Article, analysis: Analysis) -> list[str]:
        """Its lines, and the ends of its headline, that its feed has also put on unrelated items."""
        _, headline, lines = _parts(analysis)

        def is_habit(line: str) -> bool:
            if not (seen := self._lines.get(hash((article.feed, line)))):
                return False
            shared = [len(headline & each.headline) for each in seen if each.article_id != article.id]
            # Articles of no known feed may share a line because they come from one wire.
            needed = 1 if article.feed else 2
            unrelated = sum(count < _UNRELATED * len(headline) for count in shared)
            return len(shared) == _ALWAYS_A_HABIT or unrelated >= needed

        return [line for line, blanked in lines.items() if is_habit(blanked)]

    def closest(self, gist: Floats, count: int) -> list[tuple[float, Sighting]]:
        """In any language, closest first, each with its cosine."""
        products = self._gists @ gist
        least = np.partition(products, -count)[-count] if len(products) > count else 0
        rows = np.flatnonzero(products >= max(least, 1))
        cosines = zip(rows.tolist(), (products[rows] / LENGTH**2).tolist(), strict=True)
        found = [(cosine, each) for row, cosine in cosines if (each := self._rows[row])]
        found.sort(key=lambda pair: (pair[0], pair[1].arrived, pair[1].verdict_id), reverse=True)
        return found[:count]
