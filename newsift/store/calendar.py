"""The days on which newsift has run, which tell a date that it can delete by from a clock that has jumped."""

import math
import time
from collections.abc import Iterable
from typing import Literal

from newsift.records import DAY
from newsift.store.database import Database

PROBATION_DAYS = 3
"""After a jump, which may be a long pause or a wrong clock, deleting waits for this many days of running."""
_FAR_DAYS = 30


class Calendar:
    """The memory runs on arrival time, which a caller can supply, and the verdicts on the system's clock."""

    def __init__(self, database: Database, name: Literal["memory", "verdicts"]) -> None:
        self._sql, self._name = database.sql, name

    def note(self, moments: Iterable[float]) -> None:
        days = sorted({int(moment // DAY) for moment in moments})
        self._sql.executemany("INSERT OR IGNORE INTO days VALUES (?, ?)", [(self._name, day) for day in days])

    def trusted(self, now: float) -> float:
        """`now` if the days before it led up to it, and otherwise a time from before the jump."""
        today = int(now // DAY)
        query = "SELECT day FROM days WHERE calendar = ? AND day < ? ORDER BY day DESC LIMIT ?"
        before = [row[0] for row in self._sql.execute(query, (self._name, today, PROBATION_DAYS))]
        return now if not before or before[-1] == today - len(before) else float(before[-1] * DAY)

    def take_back_jump(self, now: float) -> bool:
        """True, once, if the system's clock went far ahead for a short while and has come back."""
        if not math.isclose(now, time.time(), abs_tol=DAY):
            return False
        today = (self._name, int(now // DAY))
        query = "SELECT count(*), max(day), min(rowid) FROM days WHERE calendar = ? AND day > ?"
        count, furthest, first_noted = self._sql.execute(query, today).fetchone()
        if not (0 < count <= PROBATION_DAYS and furthest > today[1] + _FAR_DAYS):
            return False
        # If those days came first, it is more likely `now` that is wrong.
        query = "SELECT 1 FROM days WHERE calendar = ? AND day <= ? AND rowid < ?"
        if not self._sql.execute(query, (*today, first_noted)).fetchone():
            return False
        self._sql.execute("DELETE FROM days WHERE calendar = ? AND day > ?", today)
        return True
