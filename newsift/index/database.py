"""The SQLite file in a state folder: its format, its lock and its transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from newsift.errors import StateError

STATE_FORMAT = 1
FILE_NAME = "newsift.sqlite"

_SCHEMA = """
CREATE TABLE revisions (
    channel TEXT, article_id TEXT, digest TEXT, number INTEGER, story TEXT, arrived REAL,
    PRIMARY KEY (channel, article_id)
) WITHOUT ROWID;
CREATE INDEX revisions_by_age ON revisions (channel, arrived);

CREATE TABLE fingerprints (
    channel TEXT, digest TEXT, verdict_id TEXT, article_id TEXT, story TEXT, arrived REAL, superseded REAL,
    PRIMARY KEY (channel, digest)
) WITHOUT ROWID;
CREATE INDEX fingerprints_by_age ON fingerprints (channel, arrived);

CREATE TABLE delivered (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    channel TEXT, verdict_id TEXT UNIQUE, article_id TEXT, story TEXT, arrived REAL, article BLOB
);
CREATE INDEX delivered_by_age ON delivered (channel, arrived);
CREATE INDEX delivered_by_article ON delivered (channel, article_id);

-- A cache: rows of another recipe, or missing rows, are made again from the text.
CREATE TABLE outlines (seq INTEGER PRIMARY KEY, recipe INTEGER, outline BLOB);

CREATE TABLE verdicts (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT UNIQUE, channel TEXT, article_id TEXT, feed TEXT, kind TEXT, deliver INTEGER, story TEXT,
    arrived REAL, stored REAL, verdict BLOB
);
-- Every index ends in `seq` without being told to.
CREATE INDEX verdicts_by_channel ON verdicts (channel, deliver);
CREATE INDEX verdicts_by_story ON verdicts (story, kind);

-- Where each feed, output and partition has got to.
CREATE TABLE positions (name TEXT PRIMARY KEY, value BLOB) WITHOUT ROWID;
"""


class Database:
    """One connection, for one thread at a time.

    With `judging`, it creates the folder and holds its lock; without, it opens an existing folder beside
    whichever process judges there. With no folder, the database is in memory.
    """

    def __init__(self, folder: Path | None, *, judging: bool) -> None:
        self.folder = folder
        self._lock: FileLock | None = None
        if folder and judging:
            self._take_lock(folder)
        elif folder and not (folder / FILE_NAME).exists():
            raise self._no_state()
        try:
            with self._translated():
                self.sql = sqlite3.connect(
                    folder / FILE_NAME if folder else ":memory:",
                    timeout=30,
                    isolation_level=None,
                    check_same_thread=False,
                )
                self._prepare(create=judging or not folder)
        except StateError:
            self._release_lock()
            raise

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. An inner transaction joins the outer one."""
        if self.sql.in_transaction:
            yield
            return
        with self._translated(), self.sql:
            self.sql.execute("BEGIN IMMEDIATE")
            yield

    def channels_in(self, table: str) -> list[str]:
        """In order. It steps from name to name, where `DISTINCT` might read every row."""
        query = (
            f"WITH RECURSIVE each(name) AS (SELECT min(channel) FROM {table} UNION ALL"
            f" SELECT (SELECT min(channel) FROM {table} WHERE channel > name) FROM each WHERE name NOTNULL)"
            " SELECT name FROM each WHERE name NOTNULL"
        )
        return [row[0] for row in self.sql.execute(query)]

    def close(self) -> None:
        self.sql.close()
        self._release_lock()

    def _prepare(self, *, create: bool) -> None:
        found = self.sql.execute("PRAGMA user_version").fetchone()[0]
        if found > STATE_FORMAT:
            raise StateError(
                f"{self.folder} has state format {found}, from a later newsift; this one reads {STATE_FORMAT}"
            )
        if found == 0 and not create:
            raise self._no_state()  # only the holder of the lock may make it
        if create:
            self.sql.execute("PRAGMA journal_mode=WAL")  # every time, because a backup loses it
        if found == 0:
            self.sql.executescript(f"BEGIN; {_SCHEMA} PRAGMA user_version={STATE_FORMAT}; COMMIT;")
        if create:  # here, so that a folder made without it gains it
            self.sql.execute("CREATE INDEX IF NOT EXISTS verdicts_by_article ON verdicts (article_id)")
        self.sql.executescript(
            "PRAGMA synchronous=NORMAL; PRAGMA cache_size=-131072; PRAGMA wal_autocheckpoint=16000;"
        )

    def _no_state(self) -> StateError:
        return StateError(f"{self.folder} holds no newsift state; name the right folder with --state")

    def _take_lock(self, folder: Path) -> None:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = FileLock(folder / "judge.lock", thread_local=False)
            lock.acquire(timeout=0)
        except Timeout as error:
            raise StateError(
                f"another newsift is already judging on {folder}; stop it, or use another state folder"
            ) from error
        except OSError as error:
            raise StateError(f"cannot use {folder} as a state folder: {error.strerror}") from error
        self._lock = lock

    def _release_lock(self) -> None:
        if self._lock:
            self._lock.release()

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise StateError(f"cannot use the state in {self.folder or 'memory'}: {error}") from error
