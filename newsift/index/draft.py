"""One channel's memory as a batch sees it: what is stored, and what the batch has decided so far."""

from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np

from newsift.index.changes import IDENTITY_LIFETIME, Change, Delivered, Fingerprint, Forgotten, Revision
from newsift.index.memory import Known, Memory, sketches_of
from newsift.index.sketch import SCALE, cosines
from newsift.records import Arrival
from newsift.text.analysis import Analysis

MAX_SOURCES = 4
_SEARCHED = 16
_CHECKED = 6
_OWN_REVISIONS = 2
_ESTIMATE_FLOOR = 0.02
_RELATED = 0.13
_SUPPORTING = 0.08
"""Beside one related article, others count from this cosine."""
_SHARE_OF_BEST = 0.3
_AFTER_ALL_STORED = 2**62


class Match(NamedTuple):
    similarity: float
    seq: int
    delivered: Delivered
    analysis: Analysis


class Draft:
    """Articles are named by their place in the batch. Nothing here writes to the memory."""

    def __init__(self, memory: Memory, channel: str, window: float, arrivals: Sequence[Arrival]) -> None:
        self.changes: list[Change] = []
        self._memory = memory
        self._channel = channel
        self._window = window
        self._arrivals = arrivals
        self._revisions: dict[str, Revision] = {}
        self._fingerprints: dict[str, Fingerprint] = {}
        self._delivered: dict[int, Known] = {}
        self._forgotten: set[str] = set()
        self._stored_candidates: dict[int, list[tuple[float, int]]] = {}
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

    def original(self, fingerprint: Fingerprint) -> Delivered | None:
        """The delivered article behind a fingerprint, while its text is kept."""
        staged = (k for k in self._delivered.values() if k.delivered.verdict_id == fingerprint.verdict_id)
        known = self._memory.by_verdict(fingerprint.verdict_id) or next(staged, None)
        return known.delivered if known else None

    def stage(self, at: int, change: Change) -> None:
        self.changes.append(change)
        if isinstance(change, Revision):
            self._revisions[change.article_id] = change
        elif isinstance(change, Fingerprint):
            self._fingerprints[change.digest] = change
        elif isinstance(change, Forgotten):
            self._forgotten.add(change.verdict_id)
        else:
            self._delivered[at] = Known(_AFTER_ALL_STORED + at, change)

    def search(self, places: Sequence[int]) -> None:
        """Finds candidates for these articles all at once, in the memory and among each other."""
        if not places:
            return
        sketches = sketches_of([self._memory.analyse(self._arrivals[at].article) for at in places])
        scores, seqs = self._memory.index(self._channel).search(sketches, _SEARCHED)
        for at, row_scores, row_seqs in zip(places, scores.tolist(), seqs.tolist(), strict=True):
            self._stored_candidates[at] = [
                pair for pair in zip(row_scores, row_seqs, strict=True) if pair[0] >= _ESTIMATE_FLOOR
            ]
        vectors = sketches.astype(np.float32)
        within = np.tril(vectors @ vectors.T, -1) / np.float32(SCALE**2)
        # What ranks below the stored candidates could never be checked.
        last = scores[:, -1:].clip(_ESTIMATE_FLOOR)
        self._batch_candidates.update({at: [] for at in places})
        later, earlier = np.nonzero(within >= last)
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
        if others and others[0].similarity >= _RELATED:
            floor = max(_SUPPORTING, _SHARE_OF_BEST * others[0].similarity)
            kept += [match for match in others if match.similarity >= floor]
        return sorted(kept[:MAX_SOURCES], key=_closeness)

    def _candidates(self, at: int, oldest: float) -> list[Known]:
        if at not in self._stored_candidates:
            self.search([at])
        staged = [(s, _AFTER_ALL_STORED + p) for s, p in self._batch_candidates[at] if p in self._delivered]
        found: list[Known] = []
        floor = _ESTIMATE_FLOOR
        for score, seq in sorted(self._stored_candidates[at] + staged, reverse=True):
            if score < floor or len(found) == _CHECKED:
                break
            known = (
                self._memory.known(seq)
                if seq < _AFTER_ALL_STORED
                else self._delivered[seq - _AFTER_ALL_STORED]
            )
            if self._counts(known, oldest):
                found.append(known)
                floor = max(floor, _SHARE_OF_BEST * score - 0.05)
        return found

    def _own_revisions(self, at: int) -> list[Known]:
        article_id = self._arrivals[at].article.id
        staged = [k for k in reversed(self._delivered.values()) if k.delivered.article.id == article_id]
        stored = self._memory.revisions_delivered(self._channel, article_id, _OWN_REVISIONS)
        return (staged + stored)[:_OWN_REVISIONS]

    def _counts(self, known: Known, oldest: float) -> bool:
        return known.delivered.arrived >= oldest and known.delivered.verdict_id not in self._forgotten


def _closeness(match: Match) -> tuple[float, int]:
    return -match.similarity, -match.seq
