"""Taking things out of a memory that is a copy of a changelog, which must be told of every removal."""

from collections.abc import Iterable
from typing import Literal

import msgspec

from newsift.index.changes import IDENTITY_LIFETIME
from newsift.index.database import Database
from newsift.index.memory import Memory

Identity = Literal["revision", "fingerprint"]

_IDENTITIES: dict[Identity, tuple[str, str]] = {
    "revision": ("revisions", "article_id"),
    "fingerprint": ("fingerprints", "digest"),
}
_TABLES = ("revisions", "fingerprints", "delivered")
_LAPSED_AT_ONCE = 2000


class Lapsed(msgspec.Struct, frozen=True):
    """Removes a `Revision`, named by its article id, or a `Fingerprint`, named by its digest."""

    kind: Identity
    channel: str
    name: str


class Eviction:
    def __init__(self, database: Database, memory: Memory) -> None:
        self._database = database
        self._sql = database.sql
        self._memory = memory

    def channels(self) -> set[str]:
        """Every channel with a row in any table."""
        return {name for table in _TABLES for name in self._database.channels_in(table)}

    def lapsed(self, channel: str, now: float) -> list[Lapsed]:
        """A bounded number of the identities that have outlived their 90 days."""
        return [
            Lapsed(kind, channel, row[0])
            for kind, (table, column) in _IDENTITIES.items()
            for row in self._sql.execute(
                f"SELECT {column} FROM {table} WHERE channel = ? AND arrived < ? LIMIT ?",
                (channel, now - IDENTITY_LIFETIME, _LAPSED_AT_ONCE),
            )
        ]

    def remove(self, lapsed: Iterable[Lapsed]) -> None:
        with self._memory.transaction():
            for each in lapsed:
                table, column = _IDENTITIES[each.kind]
                query = f"DELETE FROM {table} WHERE channel = ? AND {column} = ?"
                self._sql.execute(query, (each.channel, each.name))

    def drop(self, channel: str) -> None:
        with self._memory.transaction():
            query = "DELETE FROM outlines WHERE seq IN (SELECT seq FROM delivered WHERE channel = ?)"
            self._sql.execute(query, (channel,))
            for table in _TABLES:
                self._sql.execute(f"DELETE FROM {table} WHERE channel = ?", (channel,))
        self._memory.unload(channel)
