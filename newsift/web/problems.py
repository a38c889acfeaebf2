"""The pages that show what is wrong, and how each feed is doing."""

import time
from collections import Counter
from threading import Lock

from aiohttp import web
from cachetools import TTLCache, cached

from newsift.errors import StateError
from newsift.feeds.health import FeedHealth
from newsift.feeds.record import position_name
from newsift.store.mutes import read_mutes
from newsift.store.positions import Positions
from newsift.stream.presentation import display
from newsift.stream.sending.progress import troubles
from newsift.web.visit import Visit, templates

_PATIENCE_SECONDS = 120
_PER_PAGE = 100
_BROKEN = ("failing", "gone")
_WORST_FIRST = (*_BROKEN, "new", "ok")


def page(visit: Visit) -> web.Response:
    count_problems.cache_clear()
    return visit.page("problems.html", found=_problems(visit))


@cached(TTLCache(1, 5), key=lambda visit: None, lock=Lock())
def count_problems(visit: Visit) -> int:
    """Every page shows it, and it takes reading every feed's record, so it may be a moment old."""
    return sum(map(len, _problems(visit).values()))


def _problems(visit: Visit) -> dict[str, list[object]]:
    """By kind. The page has the words for each."""
    settings, pressed = visit.settings, visit.requests.waiting_since()
    receivers = list(troubles(settings, Positions(visit.database)))
    enabled = [name for name, channel in settings.channels.items() if channel.enabled and settings.feeds]
    found: dict[str, list[object]] = {
        "settings": [visit.refused_settings] if visit.refused_settings else [],
        "unfed": [name for name in enabled if name not in settings.fed_channels],
        "mutes": [],
        "requests": [pressed] if pressed and time.time() - pressed > _PATIENCE_SECONDS else [],
        "failing": [(to, trouble) for to, trouble in receivers if trouble.failures],
        "refusing": [(to, trouble) for to, trouble in receivers if trouble.set_aside],
        "feeds": [row for row in _feed_rows(visit) if row[1].paused_until or row[1].status in _BROKEN],
    }
    try:
        read_mutes(visit.state)
    except StateError as error:
        found["mutes"].append(str(error))
    return found


def feeds_page(visit: Visit) -> web.Response:
    """Tells a quiet feed from a broken one."""
    rows, start = _feed_rows(visit), visit.number("skip") or 0
    return visit.page(
        "feeds.html",
        rows=rows[start : start + _PER_PAGE],
        more=start + _PER_PAGE if len(rows) > start + _PER_PAGE else None,
        statuses=Counter(health.status for _, health in rows),
        held_back=visit.stories.held_back_shares(),
    )


def _feed_rows(visit: Visit) -> list[tuple[str, FeedHealth]]:
    """Each feed's title and health, worst first."""
    stored = Positions(visit.database).get
    feeds = (FeedHealth(f.name, f, stored(position_name(f.name)), None) for f in visit.settings.feeds)
    rows = [(health.title or display.host(health.feed) or health.feed, health) for health in feeds]
    return sorted(rows, key=lambda row: (_WORST_FIRST.index(row[1].status), row[0].casefold()))


templates.globals.update(count_problems=count_problems, now=time.time)
