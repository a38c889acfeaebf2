"""Full-text search over the stored verdicts.

The index is a cache in a file of its own, kept up by whoever serves the pages, so judging pays nothing for
it. It holds words but no text, and SQLite cannot remove rows from such a table; so each day has its own
table, dropped once its verdicts have expired.
"""

import re
import sqlite3
import time
import unicodedata
from contextlib import closing
from itertools import pairwise
from typing import NamedTuple

from newsift.records import DAY, Verdict, stable_id
from newsift.store.database import Database, delete_file, is_damage
from newsift.text.words import segment_chinese

FILE_NAME = "search.sqlite"
SEARCH_FORMAT = 2
INDEXED_CHARACTERS = 20_000

_INDEXED_AT_ONCE = 500
_HAN = "\u3400-\u4dbf\u4e00-\u9fff"
_UNSPACED = re.compile(f"[{_HAN}\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\uac00-\ud7a3]")
_HAN_RUN = re.compile(f"([{_HAN}]+)")
_THOUSANDS_MARK = re.compile(r"(?<=\d)[,.'’\u00a0\u202f](?=\d{3}(?!\d))")
_TERM = re.compile(r'"([^"]*)"|([^\s"]+)')
_FIND = "SELECT rowid FROM day_{}(?) WHERE rowid < ? AND rowid >= ? ORDER BY rowid DESC LIMIT ?"
_SCHEMA = f"""
PRAGMA auto_vacuum=FULL; PRAGMA journal_mode=WAL; BEGIN;
CREATE TABLE days (day INTEGER PRIMARY KEY, first_seq INTEGER, last_seq INTEGER, last_id TEXT);
PRAGMA user_version={SEARCH_FORMAT}; COMMIT;
"""


class Term(NamedTuple):
    text: str
    quoted: bool


def search_terms(query: str) -> list[Term]:
    """Its words and quoted phrases. Nothing else in it has a meaning."""
    terms = []
    for phrase, word in _TERM.findall(_plain(query).replace("\0", " ")):
        terms += [Term(phrase, True)] if phrase else [Term(part, False) for part in _HAN_RUN.split(word)]
    return [term for term in dict.fromkeys(terms) if any(map(str.isalnum, term.text))]


def find(
    store: Database, terms: list[Term], channel: str | None, count: int, before: int
) -> tuple[list[int], int]:
    """The places of the articles with all the terms, newest first, and about how many are not indexed yet."""
    wanted = [f"words : ({_expression(term)})" for term in terms]
    match = " AND ".join([*wanted, f"channel : {_channel_word(channel)}"] if channel else wanted)
    oldest, newest = _extent(store)
    seqs: list[int] = []
    try:
        with closing(sqlite3.connect(f"{store.file(FILE_NAME).resolve().as_uri()}?mode=ro", uri=True)) as sql:
            sql.execute("BEGIN")
            days = sql.execute("SELECT day, first_seq, last_seq FROM days ORDER BY day DESC").fetchall()
            for day, first_seq, _ in days:
                if first_seq < before and len(seqs) < count:
                    rows = sql.execute(_FIND.format(day), (match, before, oldest, count - len(seqs)))
                    seqs += [row[0] for row in rows]
    except sqlite3.DatabaseError:
        days = []  # missing or damaged, and about to be made again
    return seqs, max(newest - (days[0][2] if days else oldest - 1), 0)


def keep_up(store: Database) -> int:
    """Indexes a bounded number of verdicts, and returns that number. For one caller at a time."""
    try:
        with closing(sqlite3.connect(store.file(FILE_NAME), isolation_level=None)) as sql:
            if sql.execute("PRAGMA user_version").fetchone()[0] == 0:
                sql.executescript(_SCHEMA)
            if _fits(sql, store):
                sql.execute("PRAGMA synchronous=NORMAL")
                with sql:
                    sql.execute("BEGIN")
                    _drop_expired(sql, store)
                    return _add(sql, store)
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
    delete_file(store.file(FILE_NAME))
    return 0


def _fits(sql: sqlite3.Connection, store: Database) -> bool:
    """Not if it has another format, or the store was replaced, as by a restored backup.

    Nor if a wrong clock has dated a day ahead: its table would take every later verdict, and never expire.
    """
    if sql.execute("PRAGMA user_version").fetchone()[0] != SEARCH_FORMAT:
        return False
    last = sql.execute("SELECT day, last_seq, last_id FROM days ORDER BY day DESC LIMIT 1").fetchone()
    query = "SELECT 1 FROM verdicts WHERE seq = ? AND id = ?"
    return not last or (last[0] <= time.time() // DAY + 1 and bool(store.value(query, *last[1:])))


def _drop_expired(sql: sqlite3.Connection, store: Database) -> None:
    expired = sql.execute("DELETE FROM days WHERE last_seq < ? RETURNING day", _extent(store)[:1])
    for (day,) in expired.fetchall():
        sql.execute(f"DROP TABLE day_{day}")


def _add(sql: sqlite3.Connection, store: Database) -> int:
    day, done = sql.execute("SELECT day, last_seq FROM days ORDER BY day DESC LIMIT 1").fetchone() or (-1, 0)
    query = "SELECT seq, min(stored, ?), verdict FROM verdicts WHERE seq > ? ORDER BY seq LIMIT ?"
    rows = store.rows(query, time.time(), done, _INDEXED_AT_ONCE)
    for seq, stored, encoded in rows:
        if stored // DAY > day:
            day = int(stored // DAY)
            sql.execute("INSERT INTO days VALUES (?, ?, NULL, NULL)", (day, seq))
            sql.execute(
                f"CREATE VIRTUAL TABLE day_{day} USING fts5(channel, words, content='', columnsize=0,"
                " tokenize='porter unicode61 remove_diacritics 2')"
            )
        verdict = Verdict.from_json(encoded)
        words = _spaced(_plain(f"{verdict.article.title} {verdict.article.text}"[:INDEXED_CHARACTERS]))
        values = (seq, _channel_word(verdict.channel), words)
        sql.execute(f"INSERT INTO day_{day} (rowid, channel, words) VALUES (?, ?, ?)", values)
        sql.execute("UPDATE days SET last_seq = ?, last_id = ? WHERE day = ?", (seq, verdict.id, day))
    return len(rows)


def _extent(store: Database) -> tuple[int, int]:
    [(oldest, newest)] = store.rows("SELECT (SELECT min(seq) FROM verdicts), (SELECT max(seq) FROM verdicts)")
    return oldest or 1, newest or 0


def _expression(term: Term) -> str:
    """Chinese words may stand in any order: a character needs one of its neighbours, unless it is a word."""
    text = term.text
    if term.quoted or not _HAN_RUN.fullmatch(text):
        return f'"{_spaced(text)}"'
    pairs = [f'"{left} {right}"' for left, right in pairwise(text)]
    alone = [len(word) == 1 for word in segment_chinese(text) for _ in word]
    choices = ([f'"{text[at]}"'] if alone[at] else pairs[max(at - 1, 0) : at + 1] for at in range(len(text)))
    return " AND ".join(f"({' OR '.join(each)})" for each in choices)


def _plain(text: str) -> str:
    """With 4,400 and ４４００ as 4400."""
    return unicodedata.normalize("NFKC", _THOUSANDS_MARK.sub("", text))


def _spaced(text: str) -> str:
    """Scripts without spaces, and Korean with its attached particles, are indexed by character."""
    return text if text.isascii() else _UNSPACED.sub(r" \g<0> ", text)


def _channel_word(channel: str) -> str:
    return f"c{stable_id(channel)}0"
