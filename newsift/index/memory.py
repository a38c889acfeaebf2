"""What each channel has seen and been given. SQLite holds the truth; FAISS is rebuilt from it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from operator import itemgetter
from typing import NamedTuple

import msgspec
from cachetools import LRUCache
from msgspec.structs import astuple

from newsift.index.gpu import on_gpu
from newsift.index.outline import RECIPE, Comparer, outline_of
from newsift.index.recent import RECENT, Recent
from newsift.index.vectors import Entry, VectorIndex
from newsift.records import Article
from newsift.store.calendar import Calendar
from newsift.store.changes import (
    IDENTITY_LIFETIME,
    Change,
    Delivered,
    Fingerprint,
    Forgotten,
    Identity,
    Joined,
    Lapsed,
    Revision,
)
from newsift.store.database import Database
from newsift.text.analysis import Analysis

_IDENTITIES: dict[Identity, tuple[str, str]] = {
    "revision": ("revisions", "article_id"),
    "fingerprint": ("fingerprints", "digest"),
    "joined": ("joins", "story"),
}
_TABLES = ("revisions", "fingerprints", "joins", "delivered")
_LOADED_AT_ONCE = 4000
_RECENT_BYTES = 24_000_000
_decode_article = msgspec.json.Decoder(Article).decode


class Known(NamedTuple):
    """A delivered article, with its place in the order of delivery."""

    seq: int
    delivered: Delivered


class Memory:
    def __init__(self, database: Database, analyse: Callable[[Article], Analysis], device: str) -> None:
        self.analyse = analyse
        self._database = database
        self._sql = database.sql
        self._calendar = Calendar(database, "memory")
        self._gpu = on_gpu() if device == "cuda" else None
        self._compare = Comparer()
        self._indexes: dict[str, VectorIndex] = {}
        self._latest: dict[str, Recent] = {}
        self._recent: LRUCache[int, tuple[Known, int]] = LRUCache(_RECENT_BYTES, itemgetter(1))

    def revision(self, channel: str, article_id: str, now: float) -> Revision | None:
        query = "SELECT * FROM revisions WHERE channel = ? AND article_id = ? AND arrived >= ?"
        row = self._sql.execute(query, (channel, article_id, now - IDENTITY_LIFETIME)).fetchone()
        return Revision(*row) if row else None

    def fingerprint(self, channel: str, digest: str, now: float) -> Fingerprint | None:
        query = "SELECT * FROM fingerprints WHERE channel = ? AND digest = ? AND arrived >= ?"
        row = self._sql.execute(query, (channel, digest, now - IDENTITY_LIFETIME)).fetchone()
        return Fingerprint(*row) if row else None

    def known(self, seq: int) -> Known:
        try:
            return self._recent[seq][0]
        except KeyError:
            query = "SELECT channel, verdict_id, article, story, arrived FROM delivered WHERE seq = ?"
            channel, verdict_id, article, story, arrived = self._sql.execute(query, (seq,)).fetchone()
            known = Known(seq, Delivered(channel, verdict_id, _decode_article(article), story, arrived))
            self._keep(known, article)
            return known

    def by_verdict(self, verdict_id: str) -> Known | None:
        row = self._sql.execute("SELECT seq FROM delivered WHERE verdict_id = ?", (verdict_id,)).fetchone()
        return self.known(row[0]) if row else None

    def revisions_delivered(self, channel: str, article_id: str, count: int) -> list[Known]:
        """Newest first."""
        query = "SELECT seq FROM delivered WHERE channel = ? AND article_id = ? ORDER BY seq DESC LIMIT ?"
        return [self.known(row[0]) for row in self._sql.execute(query, (channel, article_id, count))]

    def in_story(self, channel: str, story: str, count: int) -> list[Known]:
        """Its latest articles, in order."""
        query = (
            "SELECT seq FROM delivered INDEXED BY delivered_by_story WHERE story = ? AND channel = ?"
            " ORDER BY seq DESC LIMIT ?"
        )
        return [self.known(row[0]) for row in self._sql.execute(query, (story, channel, count))][::-1]

    def joined_to(self, channel: str, story: str) -> str | None:
        query = "SELECT joined_to FROM joins WHERE channel = ? AND story = ?"
        row = self._sql.execute(query, (channel, story)).fetchone()
        return row[0] if row else None

    def recent(self, channel: str) -> Recent:
        if channel not in self._latest:
            query = "SELECT seq FROM delivered WHERE channel = ? ORDER BY seq DESC LIMIT ?"
            latest = [self.known(row[0]).delivered for row in self._sql.execute(query, (channel, RECENT))]
            self._latest[channel] = Recent((each, self.analyse(each.article)) for each in reversed(latest))
        return self._latest[channel]

    def index(self, channel: str) -> VectorIndex:
        if channel not in self._indexes:
            self._indexes[channel] = VectorIndex(self._compare, self._gpu, self._stored(channel))
        return self._indexes[channel]

    def unload(self, channel: str) -> None:
        """Frees a channel's FAISS index. It is read from SQLite again when next needed."""
        self._indexes.pop(channel, None)
        self._latest.pop(channel, None)

    def sizes(self) -> dict[str, int]:
        """The number of articles held for each channel in use."""
        return {channel: len(index) for channel, index in self._indexes.items()}

    def channels(self) -> list[str]:
        """Every channel with something stored."""
        return sorted({name for table in _TABLES for name in self._database.channels_in(table)})

    def expired(self, channel: str, now: float, window: float, limit: int) -> list[Change]:
        """The removal of what no longer counts, `limit` of each kind. `apply` removes nothing unasked."""
        now = self._calendar.trusted(now)

        def oldest(table: str, column: str, lifetime: float) -> list[str]:
            query = f"SELECT {column} FROM {table} WHERE channel = ? AND arrived < ? ORDER BY arrived LIMIT ?"
            return [row[0] for row in self._sql.execute(query, (channel, now - lifetime, limit))]

        changes: list[Change] = [
            Forgotten(channel, each) for each in oldest("delivered", "verdict_id", window)
        ]
        for kind, (table, column) in _IDENTITIES.items():
            changes += [Lapsed(kind, channel, each) for each in oldest(table, column, IDENTITY_LIFETIME)]
        return changes

    def note_time(self, moments: Sequence[float]) -> None:
        """`apply` does this for what arrives. An idle process does it to show that time is passing."""
        with self.transaction():
            if moments and self._calendar.take_back_jump(now := max(moments)):
                for table in _TABLES:
                    self._sql.execute(f"UPDATE {table} SET arrived = :now WHERE arrived > :now", {"now": now})
                self._unload_all()
            self._calendar.note(moments)

    def drop(self, channel: str) -> None:
        with self.transaction():
            query = "DELETE FROM outlines WHERE seq IN (SELECT seq FROM delivered WHERE channel = ?)"
            self._sql.execute(query, (channel,))
            for table in _TABLES:
                self._sql.execute(f"DELETE FROM {table} WHERE channel = ?", (channel,))
        self.unload(channel)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """A database transaction that also takes back what FAISS was told, if it fails."""
        try:
            with self._database.transaction():
                yield
        except BaseException:
            self._unload_all()
            raise

    def apply(self, changes: Iterable[Change]) -> None:
        added: dict[str, dict[int, Delivered]] = defaultdict(dict)
        removed: dict[str, list[int]] = defaultdict(list)
        arrivals: list[float] = []
        with self.transaction():
            for change in changes:
                if isinstance(change, Revision):
                    self._sql.execute("REPLACE INTO revisions VALUES (?, ?, ?, ?, ?, ?)", astuple(change))
                    arrivals.append(change.arrived)
                elif isinstance(change, Fingerprint):
                    self._sql.execute(
                        "REPLACE INTO fingerprints VALUES (?, ?, ?, ?, ?, ?, ?)", astuple(change)
                    )
                elif isinstance(change, Lapsed):
                    table, column = _IDENTITIES[change.kind]
                    query = f"DELETE FROM {table} WHERE channel = ? AND {column} = ?"
                    self._sql.execute(query, (change.channel, change.name))
                elif isinstance(change, Joined):
                    self._join(change)
                elif isinstance(change, Delivered):
                    if seq := self._insert(change):
                        added[change.channel][seq] = change
                elif (seq := self._delete(change)) and not added[change.channel].pop(seq, None):
                    removed[change.channel].append(seq)
            for channel, delivered in added.items():
                entries = self._store_outlines(delivered)
                if entries and channel in self._indexes:
                    self._indexes[channel].add(entries)
            for channel in removed.keys() & self._indexes.keys():
                self._indexes[channel].remove(removed[channel])
            self.note_time(arrivals)

    def _unload_all(self) -> None:
        self._indexes.clear()
        self._latest.clear()
        self._recent.clear()

    def _insert(self, change: Delivered) -> int | None:
        encoded = msgspec.json.encode(change.article)
        cursor = self._sql.execute(
            "INSERT OR IGNORE INTO delivered VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            (change.channel, change.verdict_id, change.article.id, change.story, change.arrived, encoded),
        )
        if not (cursor.rowcount and cursor.lastrowid):
            return None
        self._keep(Known(cursor.lastrowid, change), encoded)
        if latest := self._latest.get(change.channel):
            try:
                latest.add(change, self.analyse(change.article))
            except Exception:  # a model's failure is reported when a story is next asked for
                del self._latest[change.channel]
        return cursor.lastrowid

    def _join(self, change: Joined) -> None:
        self._sql.execute("REPLACE INTO joins VALUES (?, ?, ?, ?)", astuple(change))
        query = (
            "UPDATE delivered INDEXED BY delivered_by_story SET story = ? WHERE story = ? AND channel = ?"
            " RETURNING seq"
        )
        for (seq,) in self._sql.execute(query, (change.into, change.story, change.channel)).fetchall():
            self._recent.pop(seq, None)

    def _keep(self, known: Known, encoded: bytes) -> None:
        if (size := len(encoded) + 600) <= _RECENT_BYTES:
            self._recent[known.seq] = known, size

    def _delete(self, change: Forgotten) -> int | None:
        if latest := self._latest.get(change.channel):
            latest.remove(change.verdict_id)
        query = "DELETE FROM delivered WHERE verdict_id = ? RETURNING seq"
        for (seq,) in self._sql.execute(query, (change.verdict_id,)).fetchall():
            self._sql.execute("DELETE FROM outlines WHERE seq = ?", (seq,))
            self._recent.pop(seq, None)
            return int(seq)
        return None

    def _store_outlines(self, delivered: dict[int, Delivered]) -> list[Entry]:
        entries = [
            Entry(seq, each.arrived, outline_of(self.analyse(each.article)))
            for seq, each in delivered.items()
        ]
        with self._database.transaction():
            rows = [(seq, RECIPE, outline) for seq, _, outline in entries]
            self._sql.executemany("REPLACE INTO outlines VALUES (?, ?, ?)", rows)
        return entries

    def _stored(self, channel: str) -> Iterator[list[Entry]]:
        """In order. It reads no text, unless an outline is missing or of another recipe."""
        query = (
            "SELECT seq, arrived FROM delivered INDEXED BY delivered_by_age WHERE channel = ? ORDER BY seq"
        )
        rows = self._sql.execute(query, (channel,))
        while arrivals := dict(rows.fetchmany(_LOADED_AT_ONCE)):
            query = (
                "SELECT seq, outline FROM outlines WHERE seq IN (SELECT value FROM json_each(?))"
                " AND recipe = ?"
            )
            outlines = dict(self._sql.execute(query, (str(list(arrivals)), RECIPE)))
            if stale := {seq: self.known(seq).delivered for seq in arrivals if seq not in outlines}:
                outlines.update({seq: outline for seq, _, outline in self._store_outlines(stale)})
            yield [Entry(seq, arrived, outlines[seq]) for seq, arrived in arrivals.items()]
