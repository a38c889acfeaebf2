"""Where each feed, output and partition has got to."""

from collections.abc import Mapping

from newsift.store.database import Database


class Positions:
    """Opaque values under names such as `feed/URL`. Each owner versions its own values."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, name: str) -> bytes | None:
        return self._database.value("SELECT value FROM positions WHERE name = ?", name)

    def under(self, prefix: str) -> dict[str, bytes]:
        query = "SELECT name, value FROM positions WHERE name >= ? AND name < ?"
        return dict(self._database.sql.execute(query, (prefix, prefix + "\U0010ffff")))

    def put(self, values: Mapping[str, bytes | None]) -> None:
        """None removes a position."""
        with self._database.transaction():
            for name, value in values.items():
                if value is None:
                    self._database.sql.execute("DELETE FROM positions WHERE name = ?", (name,))
                else:
                    self._database.sql.execute("REPLACE INTO positions VALUES (?, ?)", (name, value))
