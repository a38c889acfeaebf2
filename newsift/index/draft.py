"""One channel's memory as a batch sees it: what is stored, and what the batch has decided so far."""

from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from newsift.index.memory import Known, Memory
from newsift.index.outline import mutual_cosines, outline_of
from newsift.index.sketch import cosines
from newsift.index.story_draft import StoryDraft
from newsift.records import Arrival
from newsift.store.changes import IDENTITY_LIFETIME, Change, Delivered, Fingerprint, Forgotten, Revision
from newsift.text.analysis import Analysis

MAX_SOURCES = 4
_OWN_REVISIONS = 2
_RELATED = 0.13
_SUPPORTING = 0.08
"""Beside one related article, others count from this cosine."""
_SHARE_OF_BEST = 0.3
NEAR_COPY = 0.6
"""The latest article this close is always a source: it tells how things stand, though others are closer."""
_SLACK = 0.9
"""An outline's cosine may fall short of the exact one by this factor."""
_AFTER_ALL_STORED = 2**62

Candidate = tuple[float, int]
"""A cosine from outlines, and a `seq`."""


class Match(NamedTuple):
    similarity: float
    seq: int
    delivered: Delivered
    analysis: Analysis


class Draft:
    """Articles are named by their place in the batch. Nothing here writes to the memory."""

    def __init__(self, memory: Memory, channel: str, window: float, arrivals: Sequence[Arrival]) -> None:
        self.changes: list[Change] = []
        self.stories = StoryDraft(memory, channel, window)
        self._memory = memory
        self._channel = channel
        self._window = window
        self._arrivals = arrivals
        self._revisions: dict[str, Revision] = {}
        self._fingerprints: dict[str, Fingerprint] = {}
        self._delivered: dict[int, Known] = {}
        self._forgotten: set[str] = set()
        self._stored_candidates: dict[int, list[Candidate]] = {}
        self._batch_candidates: dict[int, list[tuple[float, int]]] = {}

    def revision(self, at: int) -> Revision | None:
        article, now = self._arrivals[at].article, self._arrivals[at].arrived
        if staged := self._revisions.get(article.id):
            return staged if staged.arrived >= now - IDENTITY_LIFETIME else None
        return self._memory.revision(self._channel, article.id, now)

    def fingerprint(self, digest: str, now: float) -> Fingerprint | None:
        if staged := self._fingerprints.get(digest):
            return staged if staged.arrived >= now - IDENTITY_LIFETIME else None
        return self._memory.fingerprint(self._channel, digest, now)

    def original(self, fingerprint: Fingerprint, now: float) -> Delivered | None:
        """The delivered article behind a fingerprint, while it is within the window."""
        staged = (k for k in self._delivered.values() if k.delivered.verdict_id == fingerprint.verdict_id)
        known = self._memory.by_verdict(fingerprint.verdict_id) or next(staged, None)
        return known.delivered if known and self._counts(known, now - self._window) else None

    def stage(self, at: int, change: Change) -> None:
        self.changes.append(change)
        self.stories.stage(change)
        if isinstance(change, Revision):
            self._revisions[change.article_id] = change
        elif isinstance(change, Fingerprint):
            self._fingerprints[change.digest] = change
        elif isinstance(change, Forgotten):
            self._forgotten.add(change.verdict_id)
        elif isinstance(change, Delivered):
            self._delivered[at] = Known(_AFTER_ALL_STORED + at, change)

    def search(self, places: Sequence[int]) -> None:
        """Finds candidates for these articles all at once, in the memory and among each other."""
        if not places:
            return
        arrivals = [self._arrivals[at] for at in places]
        outlines = [outline_of(self._memory.analyse(arrival.article)) for arrival in arrivals]
        oldest = [arrival.arrived - self._window for arrival in arrivals]
        found = self._memory.index(self._channel).search(outlines, oldest)
        floors = np.zeros((len(places), 1), np.float32)
        for row, (at, (seqs, scores)) in enumerate(zip(places, found, strict=True)):
            close = scores >= _floor(float(scores.max(initial=0)))
            ranked = sorted(zip(scores[close].tolist(), seqs[close].tolist(), strict=True), reverse=True)
            self._stored_candidates[at], self._batch_candidates[at] = ranked, []
            # What ranks below the stored sources could never become one.
            last = ranked[MAX_SOURCES - 1][0] if len(ranked) >= MAX_SOURCES else 0
            floors[row] = max(min(last, NEAR_COPY), _floor(ranked[0][0] if ranked else 0))
        if len(places) > 1:
            within = mutual_cosines(outlines)
            later, earlier = np.nonzero(within >= floors)
            for row, column, score in zip(
                later.tolist(), earlier.tolist(), within[later, earlier].tolist(), strict=True
            ):
                self._batch_candidates[places[row]].append((score, places[column]))

    def may_depend_on(self, at: int, undecided: Container[int]) -> bool:
        """Could one of these earlier articles, if delivered, become a source?"""
        return any(place in undecided for _, place in self._batch_candidates.get(at, ()))

    def sources(self, at: int, *, edited: bool) -> list[Match]:
        """The closest delivered articles within the window, closest first."""
        arrival = self._arrivals[at]
        oldest = arrival.arrived - self._window
        own = [known for known in self._own_revisions(at) if self._counts(known, oldest)] if edited else []
        candidates = list({known.seq: known for known in own + self._candidates(at, oldest)}.values())
        analyses = [self._memory.analyse(known.delivered.article) for known in candidates]
        similarities = cosines(self._memory.analyse(arrival.article).bag, [each.bag for each in analyses])
        matches = [
            Match(similarity, known.seq, known.delivered, analysis)
            for similarity, known, analysis in zip(similarities, candidates, analyses, strict=True)
        ]
        kept, others = matches[: len(own)], sorted(matches[len(own) :], key=_closeness)
        kept += others[: close_enough([match.similarity for match in others])]
        return sorted(kept[:MAX_SOURCES], key=_closeness)

    def _candidates(self, at: int, oldest: float) -> list[Known]:
        if at not in self._stored_candidates:
            self.search([at])
        staged = [(s, _AFTER_ALL_STORED + p) for s, p in self._batch_candidates[at] if p in self._delivered]
        ranked = sorted(self._stored_candidates[at] + staged, reverse=True)
        if not ranked or ranked[0][0] < _SLACK * _RELATED:
            return []
        floor = _floor(ranked[0][0])
        closest = (seq for score, seq in ranked if score >= floor)
        latest = sorted((seq for score, seq in ranked if score >= NEAR_COPY), reverse=True)
        found = [*islice(self._counting(latest, oldest), 1)]
        others = (seq for seq in closest if not (found and seq == found[0].seq))
        return [*found, *islice(self._counting(others, oldest), MAX_SOURCES - len(found))]

    def _counting(self, seqs: Iterable[int], oldest: float) -> Iterator[Known]:
        for seq in seqs:
            stored = seq < _AFTER_ALL_STORED
            known = self._memory.known(seq) if stored else self._delivered[seq - _AFTER_ALL_STORED]
            if self._counts(known, oldest):
                yield known

    def _own_revisions(self, at: int) -> list[Known]:
        article_id = self._arrivals[at].article.id
        staged = [k for k in reversed(self._delivered.values()) if k.delivered.article.id == article_id]
        stored = self._memory.revisions_delivered(self._channel, article_id, _OWN_REVISIONS)
        return (staged + stored)[:_OWN_REVISIONS]

    def _counts(self, known: Known, oldest: float) -> bool:
        return known.delivered.arrived >= oldest and known.delivered.verdict_id not in self._forgotten


def _floor(best: float) -> float:
    return _SLACK * max(_SUPPORTING, _SHARE_OF_BEST * best)


def close_enough(similarities: Sequence[float]) -> int:
    """How many of these, which are in falling order, make sources."""
    if not similarities or similarities[0] < _RELATED:
        return 0
    floor = max(_SUPPORTING, _SHARE_OF_BEST * similarities[0])
    return sum(similarity >= floor for similarity in similarities[:MAX_SOURCES])


def _closeness(match: Match) -> tuple[float, int]:
    return -match.similarity, -match.seq
