"""The stored verdicts as a reader sees them. No query for a page grows with the log."""

import time
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec

from newsift.records import DAY, Article, Verdict
from newsift.store import ranks
from newsift.store.database import Database
from newsift.store.ranks import LatestReport

NEWEST = 2**63 - 1
"""As `before`, starts from the newest verdict."""
COUNT_LIMIT = 1000
REPEATS = ("redundant", "duplicate")
REPORTS = ("new", "update", "off_topic")
"""What a story is told by. An off-topic article is a story of its own, shown if its channel only labels."""
EVERY_KIND = REPORTS + REPEATS

_ROWS = "SELECT seq, arrived, story, verdict FROM verdicts"
_IN_SPAN = "channel = :channel AND arrived >= :since AND arrived < :until"
_ONE_SIDE = "SELECT seq, kind FROM verdicts WHERE channel = ?1 AND deliver ="
_RECENT = f"{_ONE_SIDE} 0 UNION ALL {_ONE_SIDE} 1 ORDER BY seq DESC LIMIT ?2"
_decode = msgspec.json.Decoder(Verdict).decode

T = TypeVar("T")


class Stored(NamedTuple):
    seq: int
    arrived: float
    story: str
    """The verdict's story, or the one that it has since been joined to."""
    verdict: Verdict


class Page(NamedTuple, Generic[T]):
    items: list[T]
    older: int | None
    """The `before` of the next page."""


class Stories:
    """`muted` stories, and those that they have been joined to, are left out of a channel's lists."""

    def __init__(self, database: Database, muted: Iterable[str] = ()) -> None:
        self._sql = database.sql
        self.muted = sorted({self.present_id(story) for story in muted})
        self._unmuted = "story NOT IN (SELECT value FROM json_each(:muted))" if self.muted else "1"

    def has_channel(self, channel: str) -> bool:
        return bool(self._sql.execute("SELECT 1 FROM verdicts WHERE channel = ?", (channel,)).fetchone())

    def has_story(self, story: str) -> bool:
        return bool(self._sql.execute("SELECT 1 FROM verdicts WHERE story = ?", (story,)).fetchone())

    def present_id(self, story: str) -> str:
        return ranks.present_id(self._sql, story)

    def top(self, channel: str, count: int) -> list[str]:
        """By rank, less any that was ranked while the clock was ahead."""
        query = (
            f"SELECT story FROM story_ranks WHERE channel = :channel AND latest < :soon AND {self._unmuted}"
            " ORDER BY rank DESC LIMIT :count"
        )
        return [row[0] for row in self._rows(query, channel=channel, soon=time.time() + DAY, count=count)]

    def most_reported(self, channel: str, since: float, until: float, count: int) -> list[str]:
        """By the outlets whose reports arrived in a span, then by the reports. It reads the whole span."""
        query = (
            f"SELECT story FROM verdicts INDEXED BY verdicts_by_arrival WHERE {_IN_SPAN} AND outlet NOTNULL"
            f" GROUP BY story HAVING {self._unmuted}"
            " ORDER BY count(DISTINCT outlet) DESC, count(*) DESC, max(seq) DESC LIMIT :count"
        )
        return [row[0] for row in self._rows(query, channel=channel, since=since, until=until, count=count)]

    def count_arrivals(self, channel: str, since: float, until: float) -> int:
        query = f"SELECT count(*) FROM verdicts WHERE {_IN_SPAN}"
        return int(self._rows(query, channel=channel, since=since, until=until)[0][0])

    def outlets(self, story: str) -> list[LatestReport]:
        """Each outlet's latest report, newest first."""
        return sorted(ranks.latest_by_outlet(self._sql, story), reverse=True)

    def outlets_between(self, story: str, since: float, until: float) -> list[LatestReport]:
        query = (
            "SELECT max(arrived), max(seq), outlet FROM verdicts"
            " WHERE story = ? AND arrived >= ? AND arrived < ? GROUP BY outlet ORDER BY 1 DESC, 2 DESC"
        )
        return [LatestReport(*row) for row in self._sql.execute(query, (story, since, until))]

    def in_story(self, story: str, kinds: Sequence[str], count: int, before: int = NEWEST) -> Page[Stored]:
        return self.page(self._seqs(story, kinds, count + 1, before, "DESC"), count)

    def first_in_story(self, story: str, kinds: Sequence[str], count: int) -> list[Stored]:
        """Oldest first."""
        return self.at(self._seqs(story, kinds, count, NEWEST, "ASC"))[::-1]

    def count(self, story: str, kinds: Sequence[str], after: int = 0) -> int:
        """Stops at `COUNT_LIMIT`."""
        marks = ", ".join("?" * len(kinds))
        rows = f"SELECT 1 FROM verdicts WHERE story = ? AND kind IN ({marks}) AND seq > ? LIMIT ?"
        values = (story, *kinds, after, COUNT_LIMIT)
        return int(self._sql.execute(f"SELECT count(*) FROM ({rows})", values).fetchone()[0])

    def in_channel(
        self, channel: str, *, delivered: bool, count: int, before: int = NEWEST, after: int = 0
    ) -> list[int]:
        """Places in the log, newest first."""
        query = (
            "SELECT seq FROM verdicts WHERE channel = :channel AND deliver = :delivered AND seq < :before"
            f" AND seq > :after AND {self._unmuted} ORDER BY seq DESC LIMIT :count"
        )
        rows = self._rows(
            query, channel=channel, delivered=delivered, before=before, after=after, count=count
        )
        return [row[0] for row in rows]

    def developed(self, channel: str, after: int, count: int) -> list[str]:
        """By rank, the stories that a reader had by this place in the log and that have an update since."""
        query = (
            "SELECT story FROM verdicts AS later WHERE seq IN (SELECT value FROM json_each(?1))"
            " AND kind = 'update' GROUP BY story HAVING EXISTS (SELECT 1 FROM verdicts"
            "  WHERE story = later.story AND kind IN ('new', 'update') AND seq <= ?2)"
            " ORDER BY (SELECT rank FROM story_ranks WHERE story = later.story) DESC LIMIT ?3"
        )
        seqs = self.in_channel(channel, delivered=True, count=COUNT_LIMIT, after=after)
        return [row[0] for row in self._sql.execute(query, (_json(seqs), after, count))]

    def recent(self, channel: str, count: int) -> list[int]:
        """A channel's last places in the log, delivered or not."""
        return [row[0] for row in self._sql.execute(_RECENT, (channel, count))]

    def recent_kinds(self, channel: str) -> Counter[str]:
        """Of a channel's last `COUNT_LIMIT` verdicts."""
        query = f"SELECT kind, count(*) FROM ({_RECENT}) GROUP BY kind"
        return Counter(dict(self._sql.execute(query, (channel, COUNT_LIMIT))))

    def places(self, channel: str, verdict_ids: Sequence[str], count: int) -> list[int]:
        """Of those of these verdicts that are the channel's, newest first."""
        query = (
            "SELECT seq FROM json_each(?) CROSS JOIN verdicts ON verdicts.id = value WHERE +channel = ?"
            " ORDER BY seq DESC LIMIT ?"
        )
        return [row[0] for row in self._sql.execute(query, (_json(verdict_ids), channel, count))]

    def stored_since(self, seqs: Sequence[int], moment: float) -> int:
        """How many of these, which come newest first, were stored at or after a moment."""
        query = "SELECT stored < ? FROM verdicts WHERE seq = ?"
        return bisect_left(seqs, 1, key=lambda seq: self._sql.execute(query, (moment, seq)).fetchone()[0])

    def page(self, seqs: Sequence[int], count: int) -> Page[Stored]:
        """From up to one place more than fits, which tells whether there is another page."""
        return Page(self.at(seqs[:count]), seqs[count - 1] if len(seqs) > count else None)

    def at(self, seqs: Sequence[int]) -> list[Stored]:
        """Newest first."""
        query = f"{_ROWS} WHERE seq IN (SELECT value FROM json_each(?)) ORDER BY seq DESC"
        return _stored(self._sql.execute(query, (_json(seqs),)))

    def by_id(self, verdict_id: str) -> Stored | None:
        return next(iter(_stored(self._sql.execute(f"{_ROWS} WHERE id = ?", (verdict_id,)))), None)

    def remembered(self, verdict_id: str) -> Article | None:
        """A delivered article that is in the memory though its verdict is not in the log."""
        row = self._sql.execute(
            "SELECT article FROM delivered WHERE verdict_id = ?", (verdict_id,)
        ).fetchone()
        return msgspec.json.decode(row[0], type=Article) if row else None

    def _rows(self, query: str, **values: object) -> list[Any]:
        return self._sql.execute(query, {"muted": _json(self.muted), **values}).fetchall()

    def _seqs(self, story: str, kinds: Sequence[str], count: int, before: int, order: str) -> list[int]:
        # One range of the index for each kind, merged; `kind IN` would sort the whole story.
        each = "SELECT seq FROM verdicts WHERE story = ?1 AND seq < ?2 AND kind = ?"
        ranges = " UNION ALL ".join(f"{each}{at}" for at, _ in enumerate(kinds, 4))
        rows = self._sql.execute(f"{ranges} ORDER BY seq {order} LIMIT ?3", (story, before, count, *kinds))
        return [row[0] for row in rows]


def _json(values: Sequence[object]) -> str:
    return msgspec.json.encode(values).decode()


def _stored(rows: Iterable[tuple[int, float, str, bytes]]) -> list[Stored]:
    return [Stored(seq, arrived, story, _decode(verdict)) for seq, arrived, story, verdict in rows]
