"""One channel's stories as a batch sees them: what is stored, and what the batch has decided so far."""

from newsift.index.memory import Memory
from newsift.index.recent import Recent
from newsift.store.changes import Change, Delivered, Forgotten, Joined

MEMBERS = 16
"""A story is known by this many of its latest articles."""

Member = tuple[tuple[int, int], Delivered]
"""With its place in the order of delivery."""


class StoryDraft:
    """Nothing here writes to the memory."""

    def __init__(self, memory: Memory, channel: str, window: float) -> None:
        self.analyse = memory.analyse
        self._memory, self._channel, self._window = memory, channel, window
        self._joined: dict[str, str | None] = {}
        self._members: dict[str, list[Member]] = {}
        self._forgotten: set[str] = set()
        self._staged = 0
        self._unseen: list[Delivered | Forgotten] = []
        self._recent: Recent | None = None

    def present(self, story: str) -> str:
        """The id that a story goes by now, after any joins."""
        if story not in self._joined:
            self._joined[story] = self._memory.joined_to(self._channel, story)
        later = self._joined[story]
        return self.present(later) if later else story

    def members(self, story: str, now: float) -> list[Delivered]:
        """The latest of a present story's articles within the window, in order."""
        return [each for _, each in self._known(story)[-2 * MEMBERS :] if self.counts(each, now)][-MEMBERS:]

    def counts(self, delivered: Delivered, now: float) -> bool:
        return delivered.arrived >= now - self._window and delivered.verdict_id not in self._forgotten

    def recent(self, now: float) -> Recent:
        if self._recent is None:
            stored = self._memory.recent(self._channel)
            if not self._unseen and stored.first_arrival() >= now - self._window:
                return stored
            self._recent = stored.copy()
        # Only now, so that staging runs no model and cannot fail.
        while self._unseen:
            if isinstance(change := self._unseen[0], Delivered):
                self._recent.add(change, self.analyse(change.article))
            else:
                self._recent.remove(change.verdict_id)
            del self._unseen[0]
        self._recent.remove_before(now - self._window)
        return self._recent

    def stage(self, change: Change) -> None:
        if isinstance(change, Joined):
            both = self._known(change.story) + self._known(change.into)
            self._members[change.into] = sorted(both, key=lambda member: member[0])
            self._joined[change.story] = change.into
        elif isinstance(change, Delivered):
            self._staged += 1
            self._known(change.story).append(((1, self._staged), change))
            self._unseen.append(change)
        elif isinstance(change, Forgotten):
            self._forgotten.add(change.verdict_id)
            self._unseen.append(change)

    def _known(self, story: str) -> list[Member]:
        if story not in self._members:
            stored = self._memory.in_story(self._channel, story, 2 * MEMBERS)
            self._members[story] = [((0, seq), self._memory.by_seq(seq)) for seq in stored]
        return self._members[story]
