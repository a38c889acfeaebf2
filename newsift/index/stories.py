"""The stored verdicts as a reader sees them. Every query does a bounded amount of work."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Generic, NamedTuple, TypeVar

import msgspec

from newsift.index.database import Database
from newsift.records import Article, Verdict

NEWEST = 2**63 - 1
"""As `before`, starts from the newest verdict."""
COUNT_LIMIT = 1000
REPEATS = ("redundant", "duplicate")
REPORTS = ("new", "update", "off_topic")
"""What a story is told by. An off-topic article is a story of its own, shown if its channel only labels."""

_NOVEL = ("new", "update")
_SCANNED_FOR_A_PAGE = 2000
_REPEATS_SHOWN = 6
_ROWS = "SELECT seq, arrived, verdict FROM verdicts"
_decode = msgspec.json.Decoder(Verdict).decode

T = TypeVar("T")


class Stored(NamedTuple):
    seq: int
    arrived: float
    verdict: Verdict


class Story(NamedTuple):
    latest: Stored
    reports: int
    repeats: int
    """Both counts stop at `COUNT_LIMIT`."""
    latest_repeats: list[Stored]


class Page(NamedTuple, Generic[T]):
    items: list[T]
    older: int | None
    """The `before` of the next page."""


class Stories:
    def __init__(self, database: Database) -> None:
        self._sql = database.sql

    def has_channel(self, channel: str) -> bool:
        return bool(self._sql.execute("SELECT 1 FROM verdicts WHERE channel = ?", (channel,)).fetchone())

    def latest_reports(self, channel: str, count: int, before: int = NEWEST) -> Page[Stored]:
        """The last word on each story, newest first."""
        rows = self._sql.execute(
            "SELECT seq, story, kind FROM verdicts WHERE channel = ? AND deliver = 1 AND seq < ?"
            " ORDER BY seq DESC LIMIT ?",
            (channel, before, _SCANNED_FOR_A_PAGE),
        )
        found: list[int] = []
        met: set[str] = set()
        for scanned, (seq, story, kind) in enumerate(rows, 1):
            if kind in REPORTS and story not in met and not self._seqs(story, _NOVEL, 1, after=seq):
                if len(found) == count:
                    return Page(self.at(found), found[-1])
                found.append(seq)
            if kind in REPORTS:
                met.add(story)
            if scanned == _SCANNED_FOR_A_PAGE:
                return Page(self.at(found), seq)
        return Page(self.at(found), None)

    def story_of(self, latest: Stored) -> Story:
        story = latest.verdict.story
        repeats = self.at(self._seqs(story, REPEATS, _REPEATS_SHOWN))
        return Story(latest, self.count(story, REPORTS), self.count(story, REPEATS), repeats)

    def in_story(self, story: str, kinds: Sequence[str], count: int, before: int = NEWEST) -> Page[Stored]:
        return self.page(self._seqs(story, kinds, count + 1, before=before), count)

    def count(self, story: str, kinds: Sequence[str]) -> int:
        marks = ", ".join("?" * len(kinds))
        query = f"SELECT count(*) FROM (SELECT 1 FROM verdicts WHERE story = ? AND kind IN ({marks}) LIMIT ?)"
        return int(self._sql.execute(query, (story, *kinds, COUNT_LIMIT)).fetchone()[0])

    def in_channel(self, channel: str, *, delivered: bool, count: int, before: int = NEWEST) -> list[int]:
        """Places in the log, newest first."""
        query = (
            "SELECT seq FROM verdicts WHERE channel = ? AND deliver = ? AND seq < ? ORDER BY seq DESC LIMIT ?"
        )
        return [row[0] for row in self._sql.execute(query, (channel, delivered, before, count))]

    def recent_kinds(self, channel: str) -> Counter[str]:
        """Of a channel's last `COUNT_LIMIT` verdicts."""
        side = "SELECT seq, kind FROM verdicts WHERE channel = ?1 AND deliver = "
        latest = f"{side} 0 UNION ALL {side} 1 ORDER BY seq DESC LIMIT ?2"
        query = f"SELECT kind, count(*) FROM ({latest}) GROUP BY kind"
        return Counter(dict(self._sql.execute(query, (channel, COUNT_LIMIT))))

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
        return _stored(self._sql.execute(query, (msgspec.json.encode(seqs).decode(),)))

    def by_id(self, verdict_id: str) -> Stored | None:
        return next(iter(_stored(self._sql.execute(f"{_ROWS} WHERE id = ?", (verdict_id,)))), None)

    def remembered(self, verdict_id: str) -> Article | None:
        """A delivered article that is in the memory though its verdict is not in the log."""
        row = self._sql.execute(
            "SELECT article FROM delivered WHERE verdict_id = ?", (verdict_id,)
        ).fetchone()
        return msgspec.json.decode(row[0], type=Article) if row else None

    def _seqs(
        self, story: str, kinds: Sequence[str], count: int, *, before: int = NEWEST, after: int = 0
    ) -> list[int]:
        # One range of the index for each kind, merged; `kind IN` would sort the whole story.
        each = "SELECT seq FROM verdicts WHERE story = ?1 AND seq < ?2 AND seq > ?3 AND kind = ?"
        query = (
            " UNION ALL ".join(f"{each}{at}" for at, _ in enumerate(kinds, 5)) + " ORDER BY seq DESC LIMIT ?4"
        )
        return [row[0] for row in self._sql.execute(query, (story, before, after, count, *kinds))]


def _stored(rows: Iterable[tuple[int, float, bytes]]) -> list[Stored]:
    return [Stored(seq, arrived, _decode(verdict)) for seq, arrived, verdict in rows]
