"""The log of verdicts that output, pages and `explain` read."""

import time
from collections.abc import Iterable, Iterator
from math import inf

import msgspec

from newsift.records import DAY, Article, Verdict
from newsift.store import ranks
from newsift.store.calendar import Calendar
from newsift.store.database import Database

ATOM_ID_PREFIX = "urn:newsift:verdict:"
RECENT_VERDICTS = 10_000
_EXPIRED_AT_ONCE = 2000
_READ_AT_ONCE = 500


class VerdictLog:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._calendar = Calendar(database, "verdicts")

    def append(self, verdicts: Iterable[tuple[Verdict, float]]) -> None:
        """Stores verdicts, each with its arrival time. `seen` is only an answer, and is left out."""
        sql, now = self._database.sql, time.time()
        channels: dict[str, str] = {}
        with self._database.transaction():
            self._note_time(now)
            for v, at in verdicts:
                if v.kind == "seen":
                    continue
                story = self.present_id(v.story)
                for earlier in v.joined:
                    self._join(earlier, story)
                row = (v.id, v.channel, v.article.id, v.article.feed, v.kind, v.deliver, story, at, now)
                sql.execute(
                    "INSERT OR IGNORE INTO verdicts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    (*row, v.to_json(), ranks.counted_outlet(v)),
                )
                channels[story] = v.channel
            for story, channel in channels.items():
                ranks.rerank(sql, story, channel)

    def expire(self, keep_days: float) -> None:
        """Removes a bounded number of the verdicts stored longer ago than this."""
        now = time.time()
        # Rows dated ahead are passed over, or they would hold up all those behind them.
        oldest = "FROM verdicts WHERE stored <= ? ORDER BY seq"
        with self._database.transaction():
            self._note_time(now)
            before = self._calendar.trusted(now) - keep_days * DAY
            if (self._database.value(f"SELECT stored {oldest} LIMIT 1", now) or now) < before:
                expired = f"SELECT seq FROM (SELECT seq, stored {oldest} LIMIT ?) WHERE stored < ?"
                query = f"DELETE FROM verdicts WHERE seq IN ({expired})"
                self._database.sql.execute(query, (now, _EXPIRED_AT_ONCE, before))

    def last_seq(self) -> int:
        return self._database.value("SELECT max(seq) FROM verdicts") or 0

    def after(self, seq: int) -> Iterator[tuple[Verdict, float]]:
        """With arrival times, to the present end. One long read would keep the journal from shrinking."""
        query = "SELECT seq, verdict, arrived FROM verdicts WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT ?"
        last = self.last_seq()
        while page := self._database.rows(query, seq, last, _READ_AT_ONCE):
            seq = page[-1][0]
            yield from ((Verdict.from_json(verdict), arrived) for _, verdict, arrived in page)

    def delivered_after(
        self, channel: str, seq: int, count: int, since: float = -inf
    ) -> list[tuple[int, str, bytes]]:
        """The place, id and JSON of a channel's next delivered verdicts, of those that arrived `since`."""
        query = (
            "SELECT seq, id, verdict FROM verdicts WHERE channel = ? AND deliver = 1 AND seq > ?"
            " AND +arrived >= ? ORDER BY seq LIMIT ?"
        )
        return self._database.rows(query, channel, seq, since, count)

    def last_delivered(self, channel: str) -> tuple[int, float]:
        """The place and arrival time of a channel's latest delivered verdict, or zeros."""
        query = "SELECT seq, arrived FROM verdicts WHERE channel = ? AND deliver = 1 ORDER BY seq DESC"
        return self._database.sql.execute(f"{query} LIMIT 1", (channel,)).fetchone() or (0, 0.0)

    def delivered_article(self, verdict_id: str) -> tuple[Article, float] | None:
        """With its arrival time. One only remembered has no verdict, and an old one nothing else."""
        query = (
            "SELECT article, arrived FROM delivered WHERE verdict_id = :id UNION ALL"
            " SELECT json_extract(CAST(verdict AS TEXT), '$.article'), arrived FROM verdicts WHERE id = :id"
        )
        rows = self._database.rows(query, id=verdict_id)
        return (msgspec.json.decode(rows[0][0], type=Article), rows[0][1]) if rows else None

    def held_back_shares(self) -> dict[str, dict[str, float]]:
        """The share of each feed's articles that each channel held back, among the last `RECENT_VERDICTS`."""
        query = (
            "SELECT feed, channel, 1 - avg(deliver) FROM verdicts NOT INDEXED"
            " WHERE seq > ? AND feed NOTNULL GROUP BY feed, channel"
        )
        shares: dict[str, dict[str, float]] = {}
        for feed, channel, share in self._database.sql.execute(query, (self.last_seq() - RECENT_VERDICTS,)):
            shares.setdefault(feed, {})[channel] = share
        return shares

    def present_id(self, story: str) -> str:
        """The story that this one has been joined to, or else itself."""
        return self._database.value("SELECT story FROM story_joins WHERE earlier = ?", story) or story

    def whole_story(self, story: str) -> list[Verdict]:
        return self._where("story = ?", self.present_id(story))

    def find(self, wanted: str) -> list[Verdict]:
        """The verdict with this id or Atom id, or else every verdict on the article with this id or URL."""
        found = self._where("id = ?", wanted.removeprefix(ATOM_ID_PREFIX))
        if (found := found or self._where("article_id = ?", wanted)) or "://" not in wanted:
            return found
        # This reads the whole log: an index would cost every article something, for a rare question.
        mentions = self._where("instr(verdict, ?)", msgspec.json.encode(wanted))
        return [verdict for verdict in mentions if verdict.article.url == wanted]

    def _where(self, condition: str, value: object) -> list[Verdict]:
        query = f"SELECT verdict FROM verdicts WHERE {condition} ORDER BY seq"
        return list(map(Verdict.from_json, self._database.column(query, value)))

    def _join(self, earlier: str, story: str) -> None:
        """Moves a story's rows. The verdicts in them stay as they were delivered."""
        sql, earlier = self._database.sql, self.present_id(earlier)
        if earlier != story:
            sql.execute("UPDATE verdicts SET story = ? WHERE story = ?", (story, earlier))
            sql.execute("UPDATE story_joins SET story = ? WHERE story = ?", (story, earlier))
            sql.execute("INSERT INTO story_joins VALUES (?, ?)", (earlier, story))
            sql.execute("DELETE FROM story_ranks WHERE story = ?", (earlier,))

    def _note_time(self, now: float) -> None:
        if self._calendar.take_back_jump(now):
            query = "UPDATE verdicts SET stored = :now, arrived = min(arrived, :now) WHERE stored > :now"
            self._database.sql.execute(query, {"now": now})
            query = "SELECT story, channel FROM story_ranks WHERE latest > ?"
            for story, channel in self._database.rows(query, now):
                ranks.rerank(self._database.sql, story, channel)
        self._calendar.note([now])
