"""One channel's memory as a batch sees it: what is stored, and what the batch has decided so far."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from functools import cache, partial
from itertools import islice

import numpy as np

from newsift.index.memory import Memory
from newsift.index.outline import Outline, outline_of
from newsift.index.sources import OWN_REVISIONS, Candidate, Match, plausible, sources_among
from newsift.index.story_draft import StoryDraft
from newsift.records import Arrival
from newsift.store.changes import IDENTITY_LIFETIME, Change, Delivered, Fingerprint, Forgotten, Revision

FIRST_IN_BATCH = 2**62
"""An article of the batch has this plus its place as its `seq`."""
_SEARCHED_AT_ONCE = 32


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
        self._delivered: dict[int, Delivered] = {}
        self._by_verdict: dict[str, Delivered] = {}
        self._forgotten: set[str] = set()
        self._to_search: dict[int, None] = {}
        self._searched: set[int] = set()
        self._outlines: dict[int, Outline] = {}
        self._candidates: dict[int, list[Candidate]] = defaultdict(list)
        self._with_id: dict[str, list[int]] = defaultdict(list)
        self._stored_revisions = cache(partial(memory.revisions_delivered, channel, OWN_REVISIONS))

    def revision(self, article_id: str, now: float) -> Revision | None:
        if staged := self._revisions.get(article_id):
            return staged if staged.arrived >= now - IDENTITY_LIFETIME else None
        return self._memory.revision(self._channel, article_id, now)

    def fingerprint(self, digest: str, now: float) -> Fingerprint | None:
        if staged := self._fingerprints.get(digest):
            return staged if staged.arrived >= now - IDENTITY_LIFETIME else None
        return self._memory.fingerprint(self._channel, digest, now)

    def delivery(self, verdict_id: str) -> Delivered | None:
        """Even if it has left the window."""
        seq = self._memory.seq_of(verdict_id)
        return self._memory.by_seq(seq) if seq else self._by_verdict.get(verdict_id)

    def counts(self, delivered: Delivered, now: float) -> bool:
        return delivered.arrived >= now - self._window and delivered.verdict_id not in self._forgotten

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
            self._delivered[at] = self._by_verdict[change.verdict_id] = change
            self._join_batch(at)

    def expect_searches(self, places: Iterable[int]) -> None:
        """So that several are made at once."""
        self._to_search = dict.fromkeys(places)

    def sources(self, at: int, assumed: Container[int] = ()) -> list[Match]:
        """The closest delivered articles in the window, in order. `assumed` places count as delivered."""
        self._search(at)

        def delivery(seq: int) -> Delivered | None:
            found = self._delivery_at(seq, assumed)
            return found if found and self.counts(found, self._arrivals[at].arrived) else None

        own: list[Candidate] = []
        for seq in self._own_revisions(at, assumed):
            if revision := delivery(seq):
                earlier = outline_of(self._memory.analyse(revision.article))
                own.append((float(self._memory.compare(self._outlines[at], [earlier])[0]), seq))
        return sources_among(own, self._candidates[at], delivery)

    def _delivery_at(self, seq: int, assumed: Container[int]) -> Delivered | None:
        if (at := seq - FIRST_IN_BATCH) < 0:
            return self._memory.by_seq(seq)
        if at in assumed:
            return Delivered(self._channel, "", self._arrivals[at].article, "", self._arrivals[at].arrived)
        return self._delivered.get(at)

    def _own_revisions(self, at: int, assumed: Container[int]) -> list[int]:
        """Newest first."""
        article_id = self._arrivals[at].article.id
        earlier = [each for each in self._with_id[article_id] if each < at]
        seqs = [FIRST_IN_BATCH + each for each in earlier if each in self._delivered or each in assumed]
        return sorted(seqs + self._stored_revisions(article_id), reverse=True)[:OWN_REVISIONS]

    def _search(self, at: int) -> None:
        if at in self._searched:
            return
        places = list(dict.fromkeys([at, *islice(self._to_search, _SEARCHED_AT_ONCE - 1)]))
        outlines = list(map(self._join_batch, places))
        oldest = [self._arrivals[each].arrived - self._window for each in places]
        for place, found in zip(
            places, self._memory.index(self._channel).search(outlines, oldest), strict=True
        ):
            self._candidates[place] += plausible(*found)
            self._to_search.pop(place, None)
            self._searched.add(place)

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
