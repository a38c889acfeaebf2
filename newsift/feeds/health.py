"""How each feed is doing, from a state folder that another process may be judging on."""

import time
from collections.abc import Sequence
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from newsift.config.feeds import FeedSettings
from newsift.errors import StateError
from newsift.feeds.record import POSITION_PREFIX, RECORD_FORMAT, FeedRecord, position_name
from newsift.store.database import FILE_NAME, Database
from newsift.store.positions import Positions
from newsift.store.verdicts import VerdictLog


class FeedHealth(msgspec.Struct, frozen=True, kw_only=True):
    feed: str
    title: str
    folder: str
    address: str | None = None
    """Where it is really polled, without credentials. None for a feed with an alias."""
    status: str
    configured: bool
    """False for a feed that the state knows but the settings do not, such as one given with --feed."""
    last_success: datetime | None
    last_new_item: datetime | None
    last_error: str | None
    last_error_at: datetime | None
    next_poll: datetime | None
    paused_until: datetime | None = None
    """Set while its server has asked to be left alone."""
    failures: int
    skipped: int
    held_back: float | None
    """The share of its recent verdicts that were not delivered."""


def feed_health(feeds: Sequence[FeedSettings], state: Path, *, unconfigured: bool) -> list[FeedHealth]:
    positions: dict[str, bytes] = {}
    held_back: dict[str, float] = {}
    if (state / FILE_NAME).exists():
        with closing(Database(state, judging=False)) as database:
            positions = Positions(database).under(POSITION_PREFIX)
            held_back = VerdictLog(database).held_back_by_feed()
    named: dict[str, FeedSettings | None] = {feed.name: feed for feed in feeds}
    for position in positions if unconfigured else ():
        named.setdefault(position.removeprefix(POSITION_PREFIX), None)
    return [
        health_of(name, feed, positions.get(position_name(name)), held_back.get(name))
        for name, feed in named.items()
    ]


def health_of(
    name: str, feed: FeedSettings | None, stored: bytes | None, held_back: float | None
) -> FeedHealth:
    try:
        record = FeedRecord.from_bytes(stored)
    except StateError as error:
        record = FeedRecord(v=RECORD_FORMAT, failures=1, last_error=str(error))
    paused = max(record.not_before, record.site_paused_until)
    return FeedHealth(
        feed=name,
        title=(feed.title if feed else "") or record.title,
        folder=feed.folder if feed else "",
        address=None
        if feed and feed.alias
        else record.polled or record.moved_to or (feed.name if feed else None),
        status=record.status,
        paused_until=_moment(paused) if paused > time.time() else None,
        configured=feed is not None,
        last_success=_moment(record.last_success),
        last_new_item=_moment(record.last_new_item),
        last_error=record.last_error or None,
        last_error_at=_moment(record.last_error_at),
        next_poll=_moment(record.next_poll),
        failures=record.failures,
        skipped=record.skipped,
        held_back=None if held_back is None else round(held_back, 3),
    )


def _moment(seconds: float | None) -> datetime | None:
    return datetime.fromtimestamp(int(seconds), UTC) if seconds else None
