"""One channel's memory as a batch sees it: what is stored, and what the batch has decided so far."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from contextlib import suppress
from itertools import islice, product
from operator import attrgetter
from typing import TypeVar

import numpy as np

from newsift.encoder.marks import marks_of
from newsift.index.memory import Memory
from newsift.index.outline import Outline, outline_of
from newsift.index.sources import OWN_REVISIONS, Candidate, Match, plausible, sources_among
from newsift.index.story_draft import StoryDraft
from newsift.records import Arrival
from newsift.store.changes import IDENTITY_LIFETIME, Change, Delivered, Fingerprint, Revision
from newsift.text.analysis import Analysis

FIRST_IN_BATCH = 2**62
"""An article of the batch has this plus its place as its `seq`."""
_SEARCHED_AT_ONCE = 32
_PARTS: list[Callable[[Analysis], object]] = [
    *map(attrgetter, ("language", "terms", "sentences")),
    outline_of,
    marks_of,
]
"""What every searched article needs. Part by part, the tables of each stay in the processor's cache."""

Lapsing = TypeVar("Lapsing", Revision, Fingerprint)


class Draft:
    """Articles are named by their place in the batch. Nothing here writes to the memory."""

    def __init__(self, memory: Memory, channel: str, window: float, arrivals: Sequence[Arrival]) -> None:
        self.changes: list[Change] = []
        self.stories = StoryDraft(memory, channel, window)
        self._memory, self._channel, self._window, self._arrivals = memory, channel, window, arrivals
        self._revisions: dict[str, Revision | None] = {}
        self._fingerprints: dict[str, Fingerprint | None] = {}
        self._delivered: dict[int, Delivered] = {}
        self._by_verdict: dict[str, Delivered] = {}
        self._to_search: dict[int, None] = {}
        self._outlines: dict[int, Outline] = {}
        self._candidates: dict[int, list[Candidate]] = defaultdict(list)
        self._own_stored: dict[int, list[int]] = {}
        """For each place that has been searched, the `seq` of its article's stored revisions."""
        self._with_id: dict[str, list[int]] = defaultdict(list)

    def revision(self, article_id: str, now: float) -> Revision | None:
        if article_id not in self._revisions:
            self._revisions[article_id] = self._memory.revision(self._channel, article_id)
        return _unless_lapsed(self._revisions[article_id], now)

    def fingerprint(self, digest: str, now: float) -> Fingerprint | None:
        if digest not in self._fingerprints:
            self._fingerprints[digest] = self._memory.fingerprint(self._channel, digest)
        return _unless_lapsed(self._fingerprints[digest], now)

    def delivery(self, verdict_id: str) -> Delivered | None:
        """Even if it has left the window."""
        seq = self._memory.seq_of(verdict_id)
        return self._memory.by_seq(seq) if seq else self._by_verdict.get(verdict_id)

    def stage(self, at: int, change: Change) -> None:
        self.changes.append(change)
        self.stories.stage(change)
        if isinstance(change, Revision):
            self._revisions[change.article_id] = change
        elif isinstance(change, Fingerprint):
            self._fingerprints[change.digest] = change
        elif isinstance(change, Delivered):
            self._delivered[at] = self._by_verdict[change.verdict_id] = change
            self._join_batch(at)

    def expect_searches(self, places: Iterable[int]) -> None:
        """So that several are made at once."""
        self._to_search = dict.fromkeys(places)

    def sources(self, at: int, assumed: Container[int] = ()) -> list[Match]:
        """The closest delivered articles in the window, in order. `assumed` places count as delivered."""
        if at not in self._own_stored:
            self._search(list(dict.fromkeys([at, *islice(self._to_search, _SEARCHED_AT_ONCE - 1)])))

        def delivery(seq: int) -> Delivered | None:
            if (place := seq - FIRST_IN_BATCH) in assumed:
                arrival = self._arrivals[place]
                found: Delivered | None = Delivered(self._channel, "", arrival.article, "", arrival.arrived)
            else:
                found = self._memory.by_seq(seq) if place < 0 else self._delivered.get(place)
            return found if found and self.stories.counts(found, self._arrivals[at].arrived) else None

        own: list[Candidate] = []
        earlier = [each for each in self._with_id[self._arrivals[at].article.id] if each < at]
        seqs = [FIRST_IN_BATCH + each for each in earlier if each in self._delivered or each in assumed]
        for seq in sorted(seqs + self._own_stored[at], reverse=True)[:OWN_REVISIONS]:
            if revision := delivery(seq):
                outline = outline_of(self._memory.analyse(revision.article))
                own.append((float(self._memory.compare(self._outlines[at], [outline])[0]), seq))
        return sources_among(own, self._candidates[at], delivery)

    def _search(self, places: list[int]) -> None:
        analyses = [self._memory.analyse(self._arrivals[at].article) for at in places]
        with suppress(Exception):  # whoever needs the part meets the error again
            for work_out, analysis in product(_PARTS, analyses):
                work_out(analysis)
        outlines = list(map(self._join_batch, places))
        oldest = [self._arrivals[at].arrived - self._window for at in places]
        for at, found in zip(places, self._memory.index(self._channel).search(outlines, oldest), strict=True):
            self._candidates[at] += plausible(*found)
            article_id = self._arrivals[at].article.id
            self._own_stored[at] = self._memory.revisions_delivered(self._channel, article_id, OWN_REVISIONS)
            self._to_search.pop(at, None)

    def _join_batch(self, at: int) -> Outline:
        """Of two articles in the batch that are alike, the earlier becomes a candidate of the later."""
        if at not in self._outlines:
            article = self._arrivals[at].article
            outline = outline_of(self._memory.analyse(article))
            cosines = self._memory.compare(outline, list(self._outlines.values()))
            for cosine, other in plausible(np.fromiter(self._outlines, np.int64), cosines):
                self._candidates[max(at, other)].append((cosine, FIRST_IN_BATCH + min(at, other)))
            self._outlines[at] = outline
            self._with_id[article.id].append(at)
        return self._outlines[at]


def _unless_lapsed(known: Lapsing | None, now: float) -> Lapsing | None:
    return known if known and known.arrived >= now - IDENTITY_LIFETIME else None
