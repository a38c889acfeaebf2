"""Full-text search over the stored verdicts.

The index is a cache in a file of its own, kept up by whoever serves the pages, so judging pays nothing for
it. It holds words but no text, and SQLite cannot remove rows from such a table; so each day has its own
table, dropped once its verdicts have expired.
"""

import re
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from newsift.index.database import Database
from newsift.records import DAY, Verdict, stable_id

FILE_NAME = "search.sqlite"
SEARCH_FORMAT = 1
INDEXED_CHARACTERS = 20_000
MAX_TERMS = 12
"""Each costs a pass through every day's index."""

_INDEXED_AT_ONCE = 500
_UNSPACED = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]")
_TERM = re.compile(r'"([^"]*)"|([^\s"]+)')
_SCHEMA = f"""
PRAGMA auto_vacuum=FULL; PRAGMA journal_mode=WAL; BEGIN;
CREATE TABLE days (day INTEGER PRIMARY KEY, first_seq INTEGER, last_seq INTEGER, last_id TEXT);
PRAGMA user_version={SEARCH_FORMAT}; COMMIT;
"""


class Found(NamedTuple):
    seqs: list[int]
    """Newest first."""
    unindexed: int
    """About how many verdicts could not be searched yet."""


def search_terms(query: str) -> list[str]:
    """Its words and quoted phrases. Nothing else in it has a meaning."""
    terms = (phrase or word for phrase, word in _TERM.findall(query.replace("\0", " ")))
    return [term for term in terms if any(map(str.isalnum, term))]


class SearchIndex:
    def __init__(self, folder: Path) -> None:
        self._file = folder / FILE_NAME

    def find(self, store: Database, terms: list[str], channel: str | None, count: int, before: int) -> Found:
        """The articles that have all the terms."""
        wanted = [f'words : "{_spaced(term)}"' for term in terms]
        match = " AND ".join([*wanted, f"channel : {_channel_word(channel)}"] if channel else wanted)
        oldest, newest = _extent(store)
        seqs: list[int] = []
        try:
            with closing(sqlite3.connect(f"{self._file.resolve().as_uri()}?mode=ro", uri=True)) as sql:
                sql.execute("BEGIN")
                days = sql.execute("SELECT day, first_seq, last_seq FROM days ORDER BY day DESC").fetchall()
                for day, first_seq, _ in days:
                    if first_seq < before and len(seqs) < count:
                        query = (
                            f"SELECT rowid FROM day_{day}(?) WHERE rowid < ? AND rowid >= ?"
                            " ORDER BY rowid DESC LIMIT ?"
                        )
                        seqs += [
                            row[0] for row in sql.execute(query, (match, before, oldest, count - len(seqs)))
                        ]
        except sqlite3.DatabaseError:
            days = []  # missing or damaged, and about to be made again
        return Found(seqs, max(newest - (days[0][2] if days else oldest - 1), 0))

    def keep_up(self, store: Database) -> int:
        """Indexes a bounded number of verdicts, and returns that number. For one caller at a time."""
        try:
            with closing(sqlite3.connect(self._file, isolation_level=None)) as sql:
                if sql.execute("PRAGMA user_version").fetchone()[0] == 0:
                    sql.executescript(_SCHEMA)
                if _fits(sql, store):
                    sql.execute("PRAGMA synchronous=NORMAL")
                    with sql:
                        sql.execute("BEGIN")
                        _drop_expired(sql, store)
                        return _add(sql, store)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise
        for suffix in ("", "-wal", "-shm"):
            Path(f"{self._file}{suffix}").unlink(missing_ok=True)
        return 0


def _fits(sql: sqlite3.Connection, store: Database) -> bool:
    """Not if it has another format, or if the store was replaced, as by a restored backup."""
    if sql.execute("PRAGMA user_version").fetchone()[0] != SEARCH_FORMAT:
        return False
    last = sql.execute("SELECT last_seq, last_id FROM days ORDER BY day DESC LIMIT 1").fetchone()
    return not last or bool(
        store.sql.execute("SELECT 1 FROM verdicts WHERE seq = ? AND id = ?", last).fetchone()
    )


def _drop_expired(sql: sqlite3.Connection, store: Database) -> None:
    for (day,) in sql.execute(
        "DELETE FROM days WHERE last_seq < ? RETURNING day", _extent(store)[:1]
    ).fetchall():
        sql.execute(f"DROP TABLE day_{day}")


def _add(sql: sqlite3.Connection, store: Database) -> int:
    day, done = sql.execute("SELECT day, last_seq FROM days ORDER BY day DESC LIMIT 1").fetchone() or (-1, 0)
    query = "SELECT seq, stored, verdict FROM verdicts WHERE seq > ? ORDER BY seq LIMIT ?"
    rows = store.sql.execute(query, (done, _INDEXED_AT_ONCE)).fetchall()
    for seq, stored, encoded in rows:
        if stored // DAY > day:
            day = int(stored // DAY)
            sql.execute("INSERT INTO days VALUES (?, ?, NULL, NULL)", (day, seq))
            sql.execute(
                f"CREATE VIRTUAL TABLE day_{day} USING fts5(channel, words, content='', columnsize=0,"
                " tokenize='porter unicode61 remove_diacritics 2')"
            )
        verdict = Verdict.from_json(encoded)
        words = _spaced(f"{verdict.article.title} {verdict.article.text}"[:INDEXED_CHARACTERS])
        values = (seq, _channel_word(verdict.channel), words)
        sql.execute(f"INSERT INTO day_{day} (rowid, channel, words) VALUES (?, ?, ?)", values)
        sql.execute("UPDATE days SET last_seq = ?, last_id = ? WHERE day = ?", (seq, verdict.id, day))
    return len(rows)


def _extent(store: Database) -> tuple[int, int]:
    query = "SELECT (SELECT min(seq) FROM verdicts), (SELECT max(seq) FROM verdicts)"
    oldest, newest = store.sql.execute(query).fetchone()
    return oldest or 1, newest or 0


def _spaced(text: str) -> str:
    """Chinese and Japanese are indexed by character, so that any word can be found as a phrase."""
    return text if text.isascii() else _UNSPACED.sub(r" \g<0> ", text)


def _channel_word(channel: str) -> str:
    return f"c{stable_id(channel)}0"
