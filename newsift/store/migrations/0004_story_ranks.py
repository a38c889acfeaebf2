"""Gives each verdict its outlet, and each story its rank."""

import sqlite3

from newsift.records import Verdict
from newsift.store.ranks import counted_outlet, rerank

_STATEMENTS = (
    "ALTER TABLE verdicts ADD COLUMN outlet TEXT",
    "UPDATE verdicts SET outlet = counted_outlet(verdict)",
    "CREATE INDEX verdicts_by_outlet ON verdicts (story, outlet, arrived)",
    "CREATE INDEX verdicts_by_arrival ON verdicts (channel, arrived, story, outlet)",
    "CREATE TABLE story_ranks (story TEXT PRIMARY KEY, channel TEXT, rank REAL, latest REAL) WITHOUT ROWID",
    "CREATE INDEX story_ranks_by_channel ON story_ranks (channel, rank, latest)",
    "CREATE TABLE story_joins (earlier TEXT PRIMARY KEY, story TEXT) WITHOUT ROWID",
    "CREATE INDEX story_joins_by_story ON story_joins (story)",
    """CREATE TRIGGER story_ends AFTER DELETE ON verdicts
    WHEN NOT EXISTS (SELECT 1 FROM verdicts WHERE story = old.story) BEGIN
        DELETE FROM story_ranks WHERE story = old.story;
        DELETE FROM story_joins WHERE story = old.story;
    END""",
)


def migrate(sql: sqlite3.Connection) -> None:
    sql.create_function("counted_outlet", 1, lambda stored: counted_outlet(Verdict.from_json(stored)))
    for statement in _STATEMENTS:
        sql.execute(statement)
    for story, channel in sql.execute("SELECT story, channel FROM verdicts GROUP BY story"):
        rerank(sql, story, channel)
