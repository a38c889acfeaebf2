"""What each channel has seen and been given. SQLite holds the truth; FAISS is rebuilt from it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import msgspec
import numpy as np
from cachetools import LRUCache
from msgspec.structs import astuple

from newsift.index.changes import IDENTITY_LIFETIME, Change, Delivered, Fingerprint, Forgotten, Revision
from newsift.index.database import Database
from newsift.index.sketch import RECIPE, WIDTH, Sketches, sketch
from newsift.index.vectors import VectorIndex
from newsift.records import Article
from newsift.text.analysis import Analyser, Analysis

_EXPIRED_AT_ONCE = 4000
_LOADED_AT_ONCE = 20_000
_decode_article = msgspec.json.Decoder(Article).decode


class Known(NamedTuple):
    """A delivered article, with its place in the order of delivery."""

    seq: int
    delivered: Delivered


class Memory:
    def __init__(self, database: Database, analyse: Analyser, device: str) -> None:
        self.analyse = analyse
        self._database = database
        self._sql = database.sql
        self._device = device
        self._indexes: dict[str, VectorIndex] = {}
        self._recent: LRUCache[int, Known] = LRUCache(
            24_000_000, lambda known: min(len(known.delivered.article.text) + 600, 1_000_000)
        )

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
            return self._recent[seq]
        except KeyError:
            query = "SELECT channel, verdict_id, article, story, arrived FROM delivered WHERE seq = ?"
            channel, verdict_id, article, story, arrived = self._sql.execute(query, (seq,)).fetchone()
            known = Known(seq, Delivered(channel, verdict_id, _decode_article(article), story, arrived))
            self._recent[seq] = known
            return known

    def by_verdict(self, verdict_id: str) -> Known | None:
        row = self._sql.execute("SELECT seq FROM delivered WHERE verdict_id = ?", (verdict_id,)).fetchone()
        return self.known(row[0]) if row else None

    def revisions_delivered(self, channel: str, article_id: str, count: int) -> list[Known]:
        """Newest first."""
        query = "SELECT seq FROM delivered WHERE channel = ? AND article_id = ? ORDER BY seq DESC LIMIT ?"
        return [self.known(row[0]) for row in self._sql.execute(query, (channel, article_id, count))]

    def index(self, channel: str) -> VectorIndex:
        if channel not in self._indexes:
            self._indexes[channel] = self._load(channel)
        return self._indexes[channel]

    def unload(self, channel: str) -> None:
        """Frees a channel's FAISS index. It is read from SQLite again when next needed."""
        self._indexes.pop(channel, None)

    def sizes(self) -> dict[str, int]:
        """The number of articles held for each channel in use."""
        return {channel: len(index) for channel, index in self._indexes.items()}

    def channels(self) -> list[str]:
        """Every channel with something stored."""
        query = (
            "WITH RECURSIVE each(name) AS (SELECT min(channel) FROM revisions UNION ALL"
            " SELECT (SELECT min(channel) FROM revisions WHERE channel > name) FROM each WHERE name NOTNULL)"
            " SELECT name FROM each WHERE name NOTNULL"
        )
        return [row[0] for row in self._sql.execute(query)]

    def older_than(self, channel: str, moment: float) -> list[Forgotten]:
        """A bounded number, so that a long pause does not stall the stream."""
        query = "SELECT verdict_id FROM delivered WHERE channel = ? AND arrived < ? ORDER BY arrived LIMIT ?"
        rows = self._sql.execute(query, (channel, moment, _EXPIRED_AT_ONCE))
        return [Forgotten(channel, row[0]) for row in rows]

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """A database transaction that also takes back what FAISS was told, if it fails."""
        try:
            with self._database.transaction():
                yield
        except BaseException:
            self._indexes.clear()
            self._recent.clear()
            raise

    def apply(self, changes: Iterable[Change]) -> None:
        revisions, fingerprints = [], []
        added: dict[str, dict[int, Analysis]] = defaultdict(dict)
        removed: dict[str, list[int]] = defaultdict(list)
        latest: dict[str, float] = {}
        with self.transaction():
            for change in changes:
                if isinstance(change, Revision):
                    revisions.append(astuple(change))
                    latest[change.channel] = change.arrived
                elif isinstance(change, Fingerprint):
                    fingerprints.append(astuple(change))
                elif isinstance(change, Delivered):
                    if seq := self._insert(change):
                        added[change.channel][seq] = self.analyse(change.article)
                elif (seq := self._delete(change)) and not added[change.channel].pop(seq, None):
                    removed[change.channel].append(seq)
            self._sql.executemany("REPLACE INTO revisions VALUES (?, ?, ?, ?, ?, ?)", revisions)
            self._sql.executemany("REPLACE INTO fingerprints VALUES (?, ?, ?, ?, ?, ?, ?)", fingerprints)
            for channel, now in latest.items():
                self._expire_identities(channel, now)
            for channel, analyses in added.items():
                if analyses:
                    sketches = self._store_sketches(analyses)
                    if channel in self._indexes:
                        self._indexes[channel].add(np.array(list(analyses)), sketches)
            for channel in removed.keys() & self._indexes.keys():
                self._indexes[channel].remove(np.array(removed[channel]))

    def _insert(self, change: Delivered) -> int | None:
        article = change.article
        cursor = self._sql.execute(
            "INSERT OR IGNORE INTO delivered VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            (change.channel, change.verdict_id, article.id, change.story, change.arrived,
             msgspec.json.encode(article)),
        )  # fmt: skip
        if not (cursor.rowcount and cursor.lastrowid):
            return None
        self._recent[cursor.lastrowid] = Known(cursor.lastrowid, change)
        return cursor.lastrowid

    def _delete(self, change: Forgotten) -> int | None:
        query = "DELETE FROM delivered WHERE verdict_id = ? RETURNING seq"
        for (seq,) in self._sql.execute(query, (change.verdict_id,)).fetchall():
            self._sql.execute("DELETE FROM sketches WHERE seq = ?", (seq,))
            self._recent.pop(seq, None)
            return int(seq)
        return None

    def _expire_identities(self, channel: str, now: float) -> None:
        for table, key in (("revisions", "article_id"), ("fingerprints", "digest")):
            self._sql.execute(
                f"DELETE FROM {table} WHERE channel = ?1 AND {key} IN"
                f" (SELECT {key} FROM {table} WHERE channel = ?1 AND arrived < ?2 LIMIT ?3)",
                (channel, now - IDENTITY_LIFETIME, _EXPIRED_AT_ONCE),
            )

    def _store_sketches(self, analyses: dict[int, Analysis]) -> Sketches:
        sketches = sketches_of(list(analyses.values()))
        rows = [(seq, RECIPE, row.tobytes()) for seq, row in zip(analyses, sketches, strict=True)]
        with self._database.transaction():
            self._sql.executemany("REPLACE INTO sketches VALUES (?, ?, ?)", rows)
        return sketches

    def _load(self, channel: str) -> VectorIndex:
        index = VectorIndex(self._device)
        rows = self._sql.execute(
            "SELECT d.seq, s.sketch FROM delivered d INDEXED BY delivered_by_age"
            " LEFT JOIN sketches s ON s.seq = d.seq AND s.recipe = ? WHERE d.channel = ?",
            (RECIPE, channel),
        )
        while chunk := rows.fetchmany(_LOADED_AT_ONCE):
            if stored := {seq: blob for seq, blob in chunk if blob}:
                sketches = np.frombuffer(b"".join(stored.values()), np.int8).reshape(-1, WIDTH)
                index.add(np.array(list(stored)), sketches)
            if stale := {
                seq: self.analyse(self.known(seq).delivered.article) for seq, blob in chunk if not blob
            }:
                index.add(np.array(list(stale)), self._store_sketches(stale))
        return index


def sketches_of(analyses: Sequence[Analysis]) -> Sketches:
    """Each text is sketched once, whether for a search or for storing."""
    if missing := [analysis for analysis in analyses if "sketch" not in analysis.derived]:
        for analysis, row in zip(missing, sketch([each.bag for each in missing]), strict=True):
            analysis.derived["sketch"] = row.tobytes()
    return np.frombuffer(b"".join([each.derived["sketch"] for each in analyses]), np.int8).reshape(-1, WIDTH)
