"""The pages that show what is wrong, and how each feed is doing."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from aiohttp import web

from newsift.errors import StateError
from newsift.feeds.health import FeedHealth
from newsift.feeds.record import position_name
from newsift.store.mutes import read_mutes
from newsift.store.positions import Positions
from newsift.store.verdicts import VerdictLog
from newsift.stream.presentation import display
from newsift.stream.sending.progress import troubles
from newsift.web.visit import Visit

_SHOWN = 200
_PATIENCE_SECONDS = 120

_PER_PAGE = 100
_WORST_FIRST = ("failing", "gone", "new", "ok")


class Problem(NamedTuple):
    subject: str
    trouble: str
    details: list[str]
    feed: str | None = None
    """The name of a feed that can be polled again."""


def page(visit: Visit, refused_settings: Callable[[], str]) -> web.Response:
    found = find(visit, refused_settings())
    return visit.page("problems.html", problems=found[:_SHOWN], more=max(len(found) - _SHOWN, 0))


def find(visit: Visit, refused_settings: str) -> list[Problem]:
    return [*_settings(visit, refused_settings), *_buttons(visit), *_receivers(visit), *_feeds(visit)]


def _settings(visit: Visit, refusal: str) -> Iterator[Problem]:
    settings = visit.settings
    if refusal:
        yield Problem("The settings", "were refused, so the earlier ones are in use", refusal.splitlines())
    for name, channel in settings.channels.items():
        if settings.feeds and channel.enabled and name not in settings.fed_channels:
            yield Problem(
                f"The channel {name}", "gets no feed", ["Check its feeds and folders in the settings."]
            )


def _buttons(visit: Visit) -> Iterator[Problem]:
    try:
        read_mutes(visit.state)
    except StateError as error:
        yield Problem("The list of muted stories", "is not in use", [str(error)])
    if (oldest := visit.requests.waiting_since()) and time.time() - oldest > _PATIENCE_SECONDS:
        details = [
            f"It was pressed {display.ago(oldest)}, and will be tried again. The log may say why it waits."
        ]
        yield Problem("A button's request", "has not been carried out", details)


def _receivers(visit: Visit) -> Iterator[Problem]:
    for destination, trouble in troubles(visit.settings, Positions(visit.database)):
        subject = f"Sending {destination.label}"
        if trouble.failures:
            details = [
                f"{trouble.cause}, first {display.ago(trouble.since)}. What is unsent waits, in order."
            ]
            if trouble.not_before > time.time():
                details.append(f"The wait that it asked for ends {display.ago(trouble.not_before)}.")
            yield Problem(subject, "is failing", details)
        if trouble.set_aside:
            details = [
                f"{each.cause}, {display.ago(each.at)}: {_headline(visit, each.verdict)}"
                for each in trouble.set_aside[::-1][:20]
            ]
            yield Problem(subject, "was refused for these, which are set aside", details)


def _headline(visit: Visit, verdict_id: str) -> str:
    found = VerdictLog(visit.database).find(verdict_id) if verdict_id else []
    return f"{display.headline(found[0].article)} ({verdict_id})" if found else verdict_id or "a digest"


def _feeds(visit: Visit) -> Iterator[Problem]:
    for title, health in _feed_rows(visit):
        details = [f"Polled at {health.address}"] if health.address else []
        if health.failures or health.status == "gone":
            times = f" ({health.failures} times in a row)" if health.failures > 1 else ""
            details.insert(0, f"{health.last_error}{times}")
        if health.paused_until:
            details.append(f"The pause ends {display.ago(health.paused_until.timestamp())}.")
            yield Problem(title, "is paused at its site's wish", details)
        elif health.status in ("failing", "gone"):
            yield Problem(title, f"is {health.status}", details, health.feed)


def feeds_page(visit: Visit) -> web.Response:
    """Tells a quiet feed from a broken one."""
    rows, start = _feed_rows(visit), visit.number("skip") or 0
    return visit.page(
        "feeds.html",
        rows=rows[start : start + _PER_PAGE],
        more=start + _PER_PAGE if len(rows) > start + _PER_PAGE else None,
        statuses=Counter(health.status for _, health in rows),
        held_back=VerdictLog(visit.database).held_back_shares(),
    )


def _feed_rows(visit: Visit) -> list[tuple[str, FeedHealth]]:
    """Each feed's title and health, worst first."""
    stored = Positions(visit.database).get
    feeds = (
        FeedHealth(each.name, each, stored(position_name(each.name)), None) for each in visit.settings.feeds
    )
    rows = [(health.title or display.host(health.feed) or health.feed, health) for health in feeds]
    return sorted(rows, key=lambda row: (_WORST_FIRST.index(row[1].status), row[0].casefold()))
