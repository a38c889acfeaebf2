"""What each channel has seen and been given."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import starmap
from operator import itemgetter

import msgspec
from cachetools import LRUCache
from msgspec.structs import astuple

from newsift.records import Article
from newsift.store.calendar import Calendar
from newsift.store.changes import (
    IDENTITY_LIFETIME,
    Change,
    Delivered,
    Fingerprint,
    Forgotten,
    IdentityKind,
    Joined,
    Lapsed,
    Revision,
)
from newsift.store.database import Database

_IDENTITIES: dict[IdentityKind, tuple[str, str]] = {
    "revision": ("revisions", "article_id"),
    "fingerprint": ("fingerprints", "digest"),
    "joined": ("joins", "story"),
}
_TABLES = ("revisions", "fingerprints", "joins", "delivered")
_LOADED_AT_ONCE = 4000
_DECODED_BYTES = 24_000_000
_decode_article = msgspec.json.Decoder(Article).decode


class StoredMemory:
    def __init__(self, database: Database) -> None:
        self._database, self._sql = database, database.sql
        self._calendar = Calendar(database, "memory")
        self._decoded: LRUCache[int, tuple[Delivered, int]] = LRUCache(_DECODED_BYTES, itemgetter(1))

    def revision(self, channel: str, article_id: str) -> Revision | None:
        query = "SELECT * FROM revisions WHERE channel = ? AND article_id = ?"
        return next(starmap(Revision, self._database.rows(query, channel, article_id)), None)

    def fingerprint(self, channel: str, digest: str) -> Fingerprint | None:
        query = "SELECT * FROM fingerprints WHERE channel = ? AND digest = ?"
        return next(starmap(Fingerprint, self._database.rows(query, channel, digest)), None)

    def by_seq(self, seq: int) -> Delivered:
        """`seq` is its place in the order of delivery."""
        try:
            return self._decoded[seq][0]
        except KeyError:
            query = "SELECT channel, verdict_id, article, story, arrived FROM delivered WHERE seq = ?"
            channel, verdict_id, article, story, arrived = self._sql.execute(query, (seq,)).fetchone()
            delivered = Delivered(channel, verdict_id, _decode_article(article), story, arrived)
            self._keep(seq, delivered, article)
            return delivered

    def seq_of(self, verdict_id: str) -> int | None:
        return self._database.value("SELECT seq FROM delivered WHERE verdict_id = ?", verdict_id)

    def revisions_delivered(self, channel: str, article_id: str, count: int) -> list[int]:
        """Each one's `seq`, newest first."""
        query = "SELECT seq FROM delivered WHERE channel = ? AND article_id = ? ORDER BY seq DESC LIMIT ?"
        return self._database.column(query, channel, article_id, count)

    def in_story(self, channel: str, story: str, count: int) -> list[int]:
        """The `seq` of its latest articles, in order."""
        query = (
            "SELECT seq FROM delivered INDEXED BY delivered_by_story WHERE story = ? AND channel = ?"
            " ORDER BY seq DESC LIMIT ?"
        )
        return self._database.column(query, story, channel, count)[::-1]

    def joined_to(self, channel: str, story: str) -> str | None:
        query = "SELECT joined_to FROM joins WHERE channel = ? AND story = ?"
        return self._database.value(query, channel, story)

    def latest(self, channel: str, count: int) -> list[Delivered]:
        """In order."""
        query = "SELECT seq FROM delivered WHERE channel = ? ORDER BY seq DESC LIMIT ?"
        return [self.by_seq(seq) for seq in self._database.column(query, channel, count)[::-1]]

    def outlines(self, channel: str, recipe: int) -> Iterator[list[tuple[int, float, bytes | None]]]:
        """Each article's `seq`, arrival time and outline, if it has one of that recipe. In order."""
        query = "SELECT seq, arrived FROM delivered INDEXED BY delivered_by_age WHERE channel = ? ORDER BY 1"
        rows = self._sql.execute(query, (channel,))
        query = "SELECT seq, outline FROM json_each(?) CROSS JOIN outlines ON seq = value WHERE recipe = ?"
        while arrivals := dict(rows.fetchmany(_LOADED_AT_ONCE)):
            outlines = dict(self._sql.execute(query, (str(list(arrivals)), recipe)))
            yield [(seq, arrived, outlines.get(seq)) for seq, arrived in arrivals.items()]

    def put_outlines(self, recipe: int, outlines: Mapping[int, bytes]) -> None:
        with self._database.transaction():
            rows = [(seq, recipe, outline) for seq, outline in outlines.items()]
            self._sql.executemany("REPLACE INTO outlines VALUES (?, ?, ?)", rows)

    def channels(self) -> list[str]:
        """Every channel with something stored."""
        return sorted({name for table in _TABLES for name in self._database.channels_in(table)})

    def expired(self, channel: str, now: float, window: float, limit: int) -> list[Change]:
        """The removal of what no longer counts, `limit` of each kind. Nothing goes unasked."""
        now = self._calendar.trusted(now)

        def oldest(table: str, column: str, lifetime: float) -> list[str]:
            query = f"SELECT {column} FROM {table} WHERE channel = ? AND arrived < ? ORDER BY arrived LIMIT ?"
            return self._database.column(query, channel, now - lifetime, limit)

        changes: list[Change] = [Forgotten(channel, key) for key in oldest("delivered", "verdict_id", window)]
        for kind, (table, column) in _IDENTITIES.items():
            changes += [Lapsed(kind, channel, each) for each in oldest(table, column, IDENTITY_LIFETIME)]
        return changes

    def note_time(self, moments: Sequence[float]) -> None:
        """Storing does this for what arrives. An idle process does it to show that time is passing."""
        with self.transaction():
            if moments and self._calendar.take_back_jump(now := max(moments)):
                for table in _TABLES:
                    self._sql.execute(f"UPDATE {table} SET arrived = :now WHERE arrived > :now", {"now": now})
                self._clear_caches()
            self._calendar.note(moments)

    def drop(self, channel: str) -> None:
        with self.transaction():
            query = "DELETE FROM outlines WHERE seq IN (SELECT seq FROM delivered WHERE channel = ?)"
            self._sql.execute(query, (channel,))
            for table in _TABLES:
                self._sql.execute(f"DELETE FROM {table} WHERE channel = ?", (channel,))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """A database transaction that also clears the caches if it fails."""
        try:
            with self._database.transaction():
                yield
        except BaseException:
            self._clear_caches()
            raise

    def _store(self, changes: Iterable[Change]) -> list[tuple[int, Delivered | Forgotten]]:
        """Returns the changes that added or removed an article, each with its `seq`."""
        made: list[tuple[int, Delivered | Forgotten]] = []
        arrivals: list[float] = []
        for change in changes:
            if isinstance(change, Revision):
                self._sql.execute("REPLACE INTO revisions VALUES (?, ?, ?, ?, ?, ?)", astuple(change))
                arrivals.append(change.arrived)
            elif isinstance(change, Fingerprint):
                self._sql.execute("REPLACE INTO fingerprints VALUES (?, ?, ?, ?, ?, ?, ?)", astuple(change))
            elif isinstance(change, Lapsed):
                table, column = _IDENTITIES[change.kind]
                query = f"DELETE FROM {table} WHERE channel = ? AND {column} = ?"
                self._sql.execute(query, (change.channel, change.name))
            elif isinstance(change, Joined):
                self._join(change)
            elif seq := self._insert(change) if isinstance(change, Delivered) else self._delete(change):
                made.append((seq, change))
        self.note_time(arrivals)
        return made

    def _clear_caches(self) -> None:
        self._decoded.clear()

    def _insert(self, change: Delivered) -> int | None:
        encoded = msgspec.json.encode(change.article)
        row = change.channel, change.verdict_id, change.article.id, change.story, change.arrived, encoded
        cursor = self._sql.execute("INSERT OR IGNORE INTO delivered VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)
        if not (cursor.rowcount and cursor.lastrowid):
            return None
        self._keep(cursor.lastrowid, change, encoded)
        return cursor.lastrowid

    def _join(self, change: Joined) -> None:
        self._sql.execute("REPLACE INTO joins VALUES (?, ?, ?, ?)", astuple(change))
        query = (
            "UPDATE delivered INDEXED BY delivered_by_story SET story = ? WHERE story = ? AND channel = ?"
            " RETURNING seq"
        )
        for seq in self._database.column(query, change.into, change.story, change.channel):
            self._decoded.pop(seq, None)

    def _keep(self, seq: int, delivered: Delivered, encoded: bytes) -> None:
        if (size := len(encoded) + 600) <= _DECODED_BYTES:
            self._decoded[seq] = delivered, size

    def _delete(self, change: Forgotten) -> int | None:
        query = "DELETE FROM delivered WHERE verdict_id = ? RETURNING seq"
        for seq in self._database.column(query, change.verdict_id):
            self._sql.execute("DELETE FROM outlines WHERE seq = ?", (seq,))
            self._decoded.pop(seq, None)
            return int(seq)
        return None
