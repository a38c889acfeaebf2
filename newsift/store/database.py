"""The SQLite file in a state folder: its lock, its upgrade and its transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from newsift.errors import StateError, UnreadableStateError
from newsift.store.migrations import STATE_FORMAT, format_of, upgrade

FILE_NAME = "newsift.sqlite"
OLDEST_SQLITE = (3, 35)
"""The first with `RETURNING`."""

_UPGRADE_WAIT = 5
"""How many seconds a reader gives another process to finish the upgrade."""


class Database:
    """One connection, for one thread at a time.

    With `judging`, it creates the folder and holds its lock; without, it opens an existing folder beside
    whichever process judges there. With no folder, the database is in memory.
    """

    def __init__(self, folder: Path | None, *, judging: bool) -> None:
        if sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise StateError(
                f"this Python has SQLite {sqlite3.sqlite_version}, and newsift needs"
                f" {'.'.join(map(str, OLDEST_SQLITE))} or later; use a newer build of Python"
            )
        self.folder = folder
        with ExitStack() as held, self._translated():
            if folder and judging:
                held.callback(_lock_for_judging(folder).release)
                _create_if_absent(folder / FILE_NAME)
            self.sql = held.enter_context(closing(_connect(_existing_file(folder) if folder else ":memory:")))
            if not folder or (judging and self._needs_upgrade()):
                upgrade(self.sql)
            elif self._needs_upgrade():
                self._upgrade_as_reader(folder)
            if judging:
                self.sql.execute("PRAGMA journal_mode=WAL")  # every time, because a backup loses it
            self.sql.executescript(
                "PRAGMA synchronous=NORMAL; PRAGMA cache_size=-131072; PRAGMA wal_autocheckpoint=16000;"
            )
            self._held = held.pop_all()

    def file(self, name: str) -> Path:
        """Another of the state folder's files."""
        assert self.folder
        return self.folder / name

    def transaction(self) -> AbstractContextManager[None]:
        """All or nothing. An inner transaction joins the outer one."""
        return nullcontext() if self.sql.in_transaction else self._begun("BEGIN IMMEDIATE")

    def snapshot(self) -> AbstractContextManager[None]:
        """One view for many queries, whatever is committed meanwhile. It holds up no writer."""
        return nullcontext() if self.sql.in_transaction else self._begun("BEGIN")

    def rows(self, query: str, *values: object, **named: object) -> list[Any]:
        return self.sql.execute(query, named or values).fetchall()

    def column(self, query: str, *values: object, **named: object) -> list[Any]:
        return [row[0] for row in self.sql.execute(query, named or values)]

    def value(self, query: str, *values: object) -> Any | None:
        """Of the first row, or None without one."""
        return (self.sql.execute(query, values).fetchone() or (None,))[0]

    def channels_in(self, table: str) -> list[str]:
        """In order. It steps from name to name, where `DISTINCT` might read every row."""
        return self.column(
            f"WITH RECURSIVE each(name) AS (SELECT min(channel) FROM {table} UNION ALL"
            f" SELECT (SELECT min(channel) FROM {table} WHERE channel > name) FROM each WHERE name NOTNULL)"
            " SELECT name FROM each WHERE name NOTNULL"
        )

    def close(self) -> None:
        self._held.close()

    def _needs_upgrade(self) -> bool:
        found = format_of(self.sql)
        if found > STATE_FORMAT:
            raise UnreadableStateError(
                f"{self.folder} has state format {found}, from a later newsift; this one reads {STATE_FORMAT}"
            )
        if found <= 0:
            raise _damaged(self.folder, "it has no newsift tables")
        return found < STATE_FORMAT

    def _upgrade_as_reader(self, folder: Path) -> None:
        """Only under the lock, because an earlier newsift that is judging could not use the new tables."""
        try:
            with _lock(folder).acquire(timeout=_UPGRADE_WAIT):
                upgrade(self.sql)
        except Timeout as error:
            if self._needs_upgrade():
                raise StateError(
                    f"{folder} needs an upgrade, but an earlier newsift is judging there; stop that first"
                ) from error
        except OSError as error:
            raise StateError(f"cannot upgrade the state in {folder}: {error.strerror}") from error

    @contextmanager
    def _begun(self, statement: str) -> Iterator[None]:
        with self._translated(), self.sql:
            self.sql.execute(statement)
            yield

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if is_damage(error):
                raise _damaged(self.folder, str(error)) from error
            raise StateError(f"cannot use the state in {self.folder or 'memory'}: {error}") from error


def is_damage(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def delete_file(file: Path) -> None:
    """With its journals, which would damage the next file of that name."""
    for suffix in ("-wal", "-shm", "-journal", ""):
        Path(f"{file}{suffix}").unlink(missing_ok=True)


def _connect(file: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(file, timeout=30, isolation_level=None, check_same_thread=False)


def _create_if_absent(file: Path) -> None:
    """Under another name first, so that an empty file always means damage, never an interrupted start."""
    if file.exists() or file.is_symlink():
        return
    draft = file.with_suffix(".new")
    delete_file(draft)
    with closing(_connect(draft)) as sql:
        upgrade(sql)
    delete_file(file)
    draft.rename(file)


def _existing_file(folder: Path) -> Path:
    file = folder / FILE_NAME
    if not file.exists():
        raise StateError(f"{folder} holds no newsift state; name the right folder with --state")
    if not file.stat().st_size:
        raise _damaged(folder, "it is empty")  # before SQLite sees it, and discards its journal
    return file


def _damaged(folder: Path | None, cause: str) -> UnreadableStateError:
    return UnreadableStateError(
        f"cannot use the state in {folder}: {FILE_NAME} is damaged ({cause}); restore a backup,"
        " or delete the file to start with an empty memory"
    )


def _lock(folder: Path) -> FileLock:
    return FileLock(folder / "judge.lock", thread_local=False)


def _lock_for_judging(folder: Path) -> FileLock:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = _lock(folder)
        lock.acquire(timeout=0)
    except Timeout as error:
        raise StateError(
            f"another newsift is already judging on {folder}; stop it, or use another state folder"
        ) from error
    except OSError as error:
        raise StateError(f"cannot use {folder} as a state folder: {error.strerror}") from error
    return lock
