"""The page that tells a quiet feed from a broken one."""

from collections import Counter
from typing import NamedTuple

from aiohttp import web
from msgspec.structs import replace

from newsift.config.feeds import FeedSettings
from newsift.errors import StateError
from newsift.feeds.record import FeedRecord, position_name
from newsift.index.positions import Positions
from newsift.index.verdicts import VerdictLog
from newsift.web import display
from newsift.web.visit import Visit

_PER_PAGE = 100
_WORST_FIRST = ("failing", "gone", "new", "ok")


class _Row(NamedTuple):
    title: str
    feed: FeedSettings
    record: FeedRecord


def page(visit: Visit) -> web.Response:
    positions = Positions(visit.database)
    rows = [_row(feed, positions) for feed in visit.settings.feeds]
    rows.sort(key=lambda row: (_WORST_FIRST.index(row.record.status), row.title.casefold()))
    start = visit.number("skip") or 0
    return visit.page(
        "feeds.html",
        rows=rows[start : start + _PER_PAGE],
        more=start + _PER_PAGE if len(rows) > start + _PER_PAGE else None,
        statuses=Counter(row.record.status for row in rows),
        held_back=VerdictLog(visit.database).held_back_by_feed(),
    )


def _row(feed: FeedSettings, positions: Positions) -> _Row:
    try:
        record = FeedRecord.from_bytes(positions.get(position_name(feed.name)))
    except StateError as error:
        record = replace(FeedRecord.from_bytes(None), failures=1, last_error=str(error))
    return _Row(feed.title or record.title or display.host(feed.name), feed, record)
