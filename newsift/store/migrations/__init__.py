"""The steps that build the state's tables. A folder's format is the number of the last step that it has had.

To change the tables, add a file with the next number: `0007_what_it_does.sql`, or a `.py` file with a
function `migrate(sql: sqlite3.Connection)`. Each step is one transaction. Never edit a released step.
"""

import sqlite3
from importlib import import_module
from pathlib import Path

STEPS = sorted(Path(__file__).parent.glob("[0-9][0-9][0-9][0-9]_*"))
STATE_FORMAT = len(STEPS)


def format_of(sql: sqlite3.Connection) -> int:
    return int(sql.execute("PRAGMA user_version").fetchone()[0])


def upgrade(sql: sqlite3.Connection) -> None:
    """Takes the steps that this database has not had. The caller keeps other writers out."""
    done = format_of(sql)
    for number, step in enumerate(STEPS[done:], start=done + 1):
        with sql:
            if step.suffix == ".sql":
                sql.executescript(f"BEGIN IMMEDIATE; {step.read_text(encoding='utf-8')}")
            else:
                sql.execute("BEGIN IMMEDIATE")
                import_module(f"{__name__}.{step.stem}").migrate(sql)
            sql.execute(f"PRAGMA user_version={number}")
