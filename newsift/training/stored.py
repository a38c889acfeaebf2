"""The articles behind a stored verdict."""

from collections.abc import Iterator

import msgspec

from newsift.records import Article, Verdict
from newsift.store.database import Database

_PAGE = 500


def delivered_article(database: Database, verdict_id: str) -> tuple[Article, float] | None:
    """With its arrival time. What was only remembered has no verdict, and what left the window only that."""
    query = "SELECT article, arrived FROM delivered WHERE verdict_id = ?"
    if row := database.sql.execute(query, (verdict_id,)).fetchone():
        return msgspec.json.decode(row[0], type=Article), row[1]
    query = "SELECT verdict, arrived FROM verdicts WHERE id = ?"
    if row := database.sql.execute(query, (verdict_id,)).fetchone():
        return Verdict.from_json(row[0]).article, row[1]
    return None


def verdicts_up_to(database: Database, last_seq: int) -> Iterator[tuple[Verdict, float]]:
    """With their arrival times, a page at a time: one long read would keep the judge's log from shrinking."""
    query = "SELECT seq, verdict, arrived FROM verdicts WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT ?"
    seq = 0
    while page := database.sql.execute(query, (seq, last_seq, _PAGE)).fetchall():
        yield from ((Verdict.from_json(verdict), arrived) for _, verdict, arrived in page)
        seq = page[-1][0]
