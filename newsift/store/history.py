"""Articles and verdicts with their arrival times, for judging or learning from them again."""

from collections.abc import Iterator

import msgspec

from newsift.records import Article, Verdict
from newsift.store.database import Database
from newsift.store.verdicts import VerdictLog


def delivered(database: Database, verdict_id: str) -> tuple[Article, float] | None:
    """What was only remembered has no verdict, and what has left the window has nothing else."""
    query = (
        "SELECT article, arrived FROM delivered WHERE verdict_id = :id UNION ALL"
        " SELECT json_extract(CAST(verdict AS TEXT), '$.article'), arrived FROM verdicts WHERE id = :id"
    )
    rows = database.rows(query, id=verdict_id)
    return (msgspec.json.decode(rows[0][0], type=Article), rows[0][1]) if rows else None


def verdicts_so_far(database: Database) -> Iterator[tuple[Verdict, float]]:
    """In order, a page at a time: one long read would keep the judge's log from shrinking."""
    query = "SELECT seq, verdict, arrived FROM verdicts WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT 500"
    seq, last = 0, VerdictLog(database).last_seq()
    while page := database.rows(query, seq, last):
        seq = page[-1][0]
        yield from ((Verdict.from_json(verdict), arrived) for _, verdict, arrived in page)
