"""Keeps the models busy with later articles while the procedure decides on one at a time.

It foresees each article's sources, and starts to judge it once the fate of those is foreseen too. That only
fills a cache: the procedure asks with the real sources, so a wrong forecast costs time and never a verdict.
"""

import os
from collections import defaultdict, deque
from collections.abc import Callable, Container, Hashable, Sequence
from heapq import heappop, heappush
from typing import NamedTuple

from msgspec.structs import astuple

from newsift.classifier.comparison import Comparison, Judgement, Recalled
from newsift.classifier.judge import Judge
from newsift.encoder.pending import Pending
from newsift.index.draft import FIRST_IN_BATCH
from newsift.index.sources import Match
from newsift.records import Article

_HORIZON = 1024
"""How many places it may run ahead."""


class Question(NamedTuple):
    article: Article
    matches: Sequence[Match]
    threshold: float

    def comparison(self, judge: Judge) -> Comparison:
        sources = [Recalled(judge.report(article), *rest) for article, rest in self._sources()]
        return Comparison(judge.report(self.article), sources, self.threshold)

    def key(self) -> Hashable:
        """Equal for equal comparisons."""
        sources = [(_identity(article), rest) for article, rest in self._sources()]
        return _identity(self.article), *sources, self.threshold

    def _sources(self) -> list[tuple[Article, tuple[float, int]]]:
        """Numbered from 0 in the order of delivery, as they would be in any channel."""
        seqs = sorted([match.seq for match in self.matches])
        return [(each.article, (similarity, seqs.index(seq))) for similarity, seq, each in self.matches]


def _identity(article: Article) -> Hashable:
    """Its last field is `extra`, of which the judge reads only the source."""
    return astuple(article)[:-1], str(article.extra.get("source"))


class Pace(NamedTuple):
    most: int
    """How many judgements may wait for a model."""
    least: int
    """With fewer, articles are started on the guess that their undecided sources will be delivered."""


def pace_on(device: str) -> Pace:
    cores = os.cpu_count() or 1
    return Pace(256, 64) if device == "cuda" else Pace(16 * cores, cores)


Ask = Callable[[int, Container[int]], Question]
"""For a place in the batch, if those other places are delivered."""


class Lookahead:
    def __init__(self, judge: Judge, pace: Pace) -> None:
        self._judge, self._pace = judge, pace
        self._started: dict[Hashable, Pending[Judgement]] = {}
        self._unforeseen: dict[int, Ask] = {}
        self._assumed: set[int] = set()
        self._ready: list[int] = []
        self._blocked_by: dict[int, list[int]] = defaultdict(list)
        self._guesses: list[int] = []
        self._running: deque[tuple[int | None, Pending[Judgement]]] = deque()

    def expect(self, at: int, ask: Ask, *, may_be_source: bool) -> None:
        self._unforeseen[at] = ask
        heappush(self._ready, at)
        if may_be_source:
            self._assumed.add(at)

    def judgement(self, at: int, question: Question) -> Judgement:
        pending = self._start(question)
        while True:
            self._go_on(at + _HORIZON)
            if pending.done():
                return pending.result()
            # In turn, because the model that answers first would otherwise be left with nothing to do.
            (self._running[0][1] if self._running else pending).wait()
            self._running.rotate(-1)

    def decided(self, at: int) -> None:
        """From now on, the draft tells whether it was delivered."""
        self._foresee(at, delivered=False)

    def _go_on(self, horizon: int) -> None:
        for _ in range(len(self._running)):
            self._follow(*self._running.popleft())
        while len(self._running) < self._pace.most:
            if self._ready and self._ready[0] < horizon:
                self._try(heappop(self._ready), guess=False)
            elif self._guesses and len(self._running) < self._pace.least:
                self._try(heappop(self._guesses), guess=True)
            else:
                return

    def _try(self, at: int, *, guess: bool) -> None:
        if at not in self._unforeseen:
            return
        question = self._unforeseen[at](at, self._assumed)
        places = (match.seq - FIRST_IN_BATCH for match in question.matches)
        if not question.matches:
            self._foresee(at, delivered=True)
        elif not (undecided := [place for place in places if place in self._unforeseen]):
            self._follow(at, self._start(question))
        elif guess:
            self._follow(None, self._start(question))
        else:
            self._blocked_by[max(undecided)].append(at)
            heappush(self._guesses, at)

    def _start(self, question: Question) -> Pending[Judgement]:
        if (key := question.key()) not in self._started:
            (self._started[key],) = self._judge.prepare([question.comparison(self._judge)])
        return self._started[key]

    def _follow(self, at: int | None, pending: Pending[Judgement]) -> None:
        if not pending.done():
            self._running.append((at, pending))
        elif at is not None:
            self._foresee(at, delivered=pending.result().deliver)

    def _foresee(self, at: int, *, delivered: bool) -> None:
        self._unforeseen.pop(at, None)
        if not delivered:
            self._assumed.discard(at)
        for later in self._blocked_by.pop(at, ()):
            heappush(self._ready, later)
