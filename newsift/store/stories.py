"""The stored verdicts as a reader sees them. No query for a page grows with the log."""

import time
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

import msgspec

from newsift.records import DAY, Verdict
from newsift.store.database import Database
from newsift.store.ranks import LatestReport, latest_by_outlet
from newsift.store.verdicts import VerdictLog

NEWEST = 2**63 - 1
"""As `before`, starts from the newest verdict."""
COUNT_LIMIT = 1000
REPEATS = ("redundant", "duplicate")
REPORTS = ("new", "update", "off_topic")
"""What a story is told by. An off-topic article is a story of its own, shown if its channel only labels."""
EVERY_KIND = REPORTS + REPEATS

_LISTED = "(SELECT value FROM json_each(?))"
_IN_SPAN = "channel = :channel AND arrived >= :since AND arrived < :until"
_ONE_SIDE = "SELECT seq, kind FROM verdicts WHERE channel = ?1 AND deliver ="
_RECENT = f"{_ONE_SIDE} 0 UNION ALL {_ONE_SIDE} 1 ORDER BY seq DESC LIMIT ?2"


class Stored(NamedTuple):
    seq: int
    arrived: float
    story: str
    """The verdict's story, or the one that it has since been joined to."""
    verdict: Verdict


class Page(NamedTuple):
    items: list[Stored]
    older: int | None
    """The `before` of the next page."""


class Stories(VerdictLog):
    """`muted` stories, and those that they have been joined to, are left out of a channel's lists."""

    def __init__(self, database: Database, muted: Iterable[str] = ()) -> None:
        super().__init__(database)
        self._rows, self._value = database.rows, database.value
        self.muted = sorted({self.present_id(story) for story in muted})
        self._column, self._listing = database.column, partial(database.column, muted=_json(self.muted))
        self._unmuted = "story NOT IN (SELECT value FROM json_each(:muted))" if self.muted else "1"

    def top(self, channel: str, count: int) -> list[str]:
        """By rank, less any that was ranked while the clock was ahead."""
        query = (
            f"SELECT story FROM story_ranks WHERE channel = :channel AND latest < :soon AND {self._unmuted}"
            " ORDER BY rank DESC LIMIT :count"
        )
        return self._listing(query, channel=channel, soon=time.time() + DAY, count=count)

    def most_reported(self, channel: str, since: float, until: float, count: int) -> list[str]:
        """By the outlets whose reports arrived in a span, then by the reports. It reads the whole span."""
        query = (
            f"SELECT story FROM verdicts INDEXED BY verdicts_by_arrival WHERE {_IN_SPAN} AND outlet NOTNULL"
            f" GROUP BY story HAVING {self._unmuted}"
            " ORDER BY count(DISTINCT outlet) DESC, count(*) DESC, max(seq) DESC LIMIT :count"
        )
        return self._listing(query, channel=channel, since=since, until=until, count=count)

    def count_arrivals(self, channel: str, since: float, until: float) -> int:
        query = f"SELECT count(*) FROM verdicts WHERE {_IN_SPAN}"
        return int(self._column(query, channel=channel, since=since, until=until)[0])

    def outlets(self, story: str) -> list[LatestReport]:
        """Each outlet's latest report, newest first."""
        return sorted(latest_by_outlet(self._database.sql, story), reverse=True)

    def outlets_between(self, story: str, since: float, until: float) -> list[LatestReport]:
        query = (
            "SELECT max(arrived), max(seq), outlet FROM verdicts"
            " WHERE story = ? AND arrived >= ? AND arrived < ? GROUP BY outlet ORDER BY 1 DESC, 2 DESC"
        )
        return [LatestReport(*row) for row in self._rows(query, story, since, until)]

    def in_story(self, story: str, kinds: Sequence[str], count: int, before: int = NEWEST) -> Page:
        return self.page(self._seqs(story, kinds, count + 1, before, "DESC"), count)

    def first_in_story(self, story: str, kinds: Sequence[str], count: int) -> list[Stored]:
        """Oldest first."""
        return self.at(self._seqs(story, kinds, count, NEWEST, "ASC"))[::-1]

    def count(self, story: str, kinds: Sequence[str], after: int = 0) -> int:
        """Stops at `COUNT_LIMIT`."""
        rows = f"SELECT 1 FROM verdicts WHERE story = ? AND kind IN {_LISTED} AND seq > ? LIMIT ?"
        return self._value(f"SELECT count(*) FROM ({rows})", story, _json(kinds), after, COUNT_LIMIT) or 0

    def in_channel(
        self, channel: str, *, delivered: bool, count: int, before: int = NEWEST, after: int = 0
    ) -> list[int]:
        """Places in the log, newest first."""
        query = (
            "SELECT seq FROM verdicts WHERE channel = :channel AND deliver = :side AND seq < :before"
            f" AND seq > :after AND {self._unmuted} ORDER BY seq DESC LIMIT :count"
        )
        return self._listing(query, channel=channel, side=delivered, before=before, after=after, count=count)

    def developed(self, channel: str, after: int, count: int) -> list[str]:
        """By rank, the stories that a reader had by this place in the log and that have an update since."""
        query = (
            f"SELECT story FROM verdicts AS later WHERE seq IN {_LISTED}"
            " AND kind = 'update' GROUP BY story HAVING EXISTS (SELECT 1 FROM verdicts"
            "  WHERE story = later.story AND kind IN ('new', 'update') AND seq <= ?)"
            " ORDER BY (SELECT rank FROM story_ranks WHERE story = later.story) DESC LIMIT ?"
        )
        seqs = self.in_channel(channel, delivered=True, count=COUNT_LIMIT, after=after)
        return self._column(query, _json(seqs), after, count)

    def recent(self, channel: str, count: int) -> list[int]:
        """A channel's last places in the log, delivered or not."""
        return self._column(_RECENT, channel, count)

    def recent_kinds(self, channel: str) -> Counter[str]:
        """Of a channel's last `COUNT_LIMIT` verdicts."""
        return Counter(kind for _, kind in self._rows(_RECENT, channel, COUNT_LIMIT))

    def places(self, channel: str, verdict_ids: Sequence[str], count: int) -> list[int]:
        """Of those of these verdicts that are the channel's, newest first."""
        query = f"SELECT seq FROM verdicts WHERE id IN {_LISTED} AND +channel = ? ORDER BY +seq DESC LIMIT ?"
        return self._column(query, _json(verdict_ids), channel, count)

    def stored_since(self, seqs: Sequence[int], moment: float) -> int:
        """How many of these, which come newest first, were stored at or after a moment."""
        query = "SELECT stored < ? FROM verdicts WHERE seq = ?"
        return bisect_left(seqs, 1, key=lambda seq: self._column(query, moment, seq)[0])

    def page(self, seqs: Sequence[int], count: int) -> Page:
        """From up to one place more than fits, which tells whether there is another page."""
        return Page(self.at(seqs[:count]), seqs[count - 1] if len(seqs) > count else None)

    def at(self, seqs: Sequence[int]) -> list[Stored]:
        """Newest first."""
        return self._stored(f"seq IN {_LISTED} ORDER BY seq DESC", _json(seqs))

    def by_id(self, verdict_id: str) -> Stored | None:
        return next(iter(self._stored("id = ?", verdict_id)), None)

    def _stored(self, condition: str, value: str) -> list[Stored]:
        rows = self._rows(f"SELECT seq, arrived, story, verdict FROM verdicts WHERE {condition}", value)
        return [Stored(seq, arrived, story, Verdict.from_json(each)) for seq, arrived, story, each in rows]

    def _seqs(self, story: str, kinds: Sequence[str], count: int, before: int, order: str) -> list[int]:
        # One range of the index for each kind, merged; `kind IN` would sort the whole story.
        each = "SELECT seq FROM verdicts WHERE story = ?1 AND seq < ?2 AND kind = ?"
        ranges = " UNION ALL ".join(f"{each}{at}" for at, _ in enumerate(kinds, 4))
        return self._column(f"{ranges} ORDER BY seq {order} LIMIT ?3", story, before, count, *kinds)


def _json(values: Sequence[object]) -> str:
    return msgspec.json.encode(values).decode()
