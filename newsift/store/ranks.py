"""Keeps each story's rank, as verdicts are stored.

Each outlet gives a story one point, which halves every `HALF_LIFE` from that outlet's latest report. All
points fade alike, so the order of stories changes only when a report arrives, and an index can hold it.
"""

import math
import sqlite3
import time
from typing import NamedTuple

from newsift.outlets import outlet_of
from newsift.records import DAY, Verdict

HALF_LIFE = 1.5 * DAY
MOST_OUTLETS = 1000

# Steps from outlet to outlet, where `GROUP BY` would read every report.
_LATEST_BY_OUTLET = """
WITH RECURSIVE each(name) AS (
    SELECT min(outlet) FROM verdicts WHERE story = ?1
    UNION ALL SELECT (SELECT min(outlet) FROM verdicts WHERE story = ?1 AND outlet > name)
    FROM each WHERE name NOTNULL LIMIT ?2
)
SELECT arrived, seq, name FROM each JOIN verdicts
ON seq = (SELECT seq FROM verdicts WHERE story = ?1 AND outlet = name ORDER BY arrived DESC LIMIT 1)
"""


class LatestReport(NamedTuple):
    arrived: float
    seq: int
    outlet: str


def counted_outlet(verdict: Verdict) -> str | None:
    """None for an off-topic article, which is a report on no story."""
    return None if verdict.kind == "off_topic" else outlet_of(verdict.article)


def latest_by_outlet(sql: sqlite3.Connection, story: str) -> list[LatestReport]:
    return [LatestReport(*row) for row in sql.execute(_LATEST_BY_OUTLET, (story, MOST_OUTLETS))]


def rerank(sql: sqlite3.Connection, story: str, channel: str) -> None:
    now = time.time()  # so that a report stamped by a wrong clock does not pin its story to the top
    if arrivals := [min(report.arrived, now) for report in latest_by_outlet(sql, story)]:
        latest = max(arrivals)
        points = sum(2 ** ((arrived - latest) / HALF_LIFE) for arrived in arrivals)
        rank = latest / HALF_LIFE + math.log2(points)
        sql.execute("REPLACE INTO story_ranks VALUES (?, ?, ?, ?)", (story, channel, rank, latest))
