"""The page that tells a quiet feed from a broken one."""

from collections import Counter
from typing import NamedTuple

from aiohttp import web
from msgspec.structs import replace

from newsift.config.feeds import FeedSettings
from newsift.errors import StateError
from newsift.feeds.health import FeedHealth, health_of
from newsift.feeds.record import FeedRecord, position_name
from newsift.store.positions import Positions
from newsift.store.verdicts import VerdictLog
from newsift.stream.presentation import display
from newsift.web.visit import Visit

_PER_PAGE = 100
_WORST_FIRST = ("failing", "gone", "new", "ok")


class FeedRow(NamedTuple):
    title: str
    health: FeedHealth


def page(visit: Visit) -> web.Response:
    rows, start = feed_rows(visit), visit.number("skip") or 0
    return visit.page(
        "feeds.html",
        rows=rows[start : start + _PER_PAGE],
        more=start + _PER_PAGE if len(rows) > start + _PER_PAGE else None,
        statuses=Counter(row.health.status for row in rows),
        held_back=VerdictLog(visit.database).held_back_shares(),
    )


def feed_rows(visit: Visit) -> list[FeedRow]:
    """Worst first."""
    positions = Positions(visit.database)
    rows = [_row(feed, positions) for feed in visit.settings.feeds]
    return sorted(rows, key=lambda row: (_WORST_FIRST.index(row.health.status), row.title.casefold()))


def _row(feed: FeedSettings, positions: Positions) -> FeedRow:
    try:
        record = FeedRecord.from_bytes(positions.get(position_name(feed.name)))
    except StateError as error:
        record = replace(FeedRecord.from_bytes(None), failures=1, last_error=str(error))
    health = health_of(feed.name, feed, record, None)
    return FeedRow(health.title or display.host(feed.name) or feed.name, health)
