"""How each feed is doing, from a state folder that another process may be judging on."""

import time
from collections.abc import Sequence
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from newsift.config.feeds import FeedSettings
from newsift.errors import StateError
from newsift.feeds.record import POSITION_PREFIX, RECORD_FORMAT, FeedRecord, position_name
from newsift.store.database import FILE_NAME, Database
from newsift.store.positions import Positions
from newsift.store.verdicts import VerdictLog


class FeedHealth:
    """Its attributes are the fields that `feeds list` prints."""

    def __init__(self, name: str, feed: FeedSettings | None, stored: bytes | None, held_back: float | None):
        try:
            record = FeedRecord.from_bytes(stored)
        except StateError as error:
            record = FeedRecord(v=RECORD_FORMAT, failures=1, last_error=str(error))
        paused = max(record.not_before, record.site_paused_until)
        self.feed = name
        self.title = (feed.title if feed else "") or record.title
        self.folders = feed.folders if feed else []
        self.folder = next(iter(self.folders), "")
        self.address = None if feed and feed.alias else record.polled or record.moved_to or (feed and name)
        self.status = record.status
        self.configured = feed is not None
        self.last_success = _moment(record.last_success)
        self.last_new_item = _moment(record.last_new_item)
        self.last_error = record.last_error or None
        self.last_error_at = _moment(record.last_error_at)
        self.next_poll = _moment(record.next_poll)
        self.paused_until = _moment(paused) if paused > time.time() else None
        self.failures = record.failures
        self.skipped = record.skipped
        self.held_back = held_back and round(held_back, 3)


def feed_health(feeds: Sequence[FeedSettings], state: Path, *, unconfigured: bool) -> list[FeedHealth]:
    """`unconfigured` adds the feeds that the state knows but the settings do not."""
    stored, held_back = dict[str, bytes](), dict[str, float]()
    if (state / FILE_NAME).exists():
        with closing(Database(state, judging=False)) as database:
            stored = Positions(database).under(POSITION_PREFIX)
            # In the channel that holds back least of each feed, since a topic holds back nearly all.
            held_back = {n: min(of.values()) for n, of in VerdictLog(database).held_back_shares().items()}
    named = {feed.name: feed for feed in feeds}
    names = dict.fromkeys([*named, *(key.removeprefix(POSITION_PREFIX) for key in stored if unconfigured)])
    return [FeedHealth(n, named.get(n), stored.get(position_name(n)), held_back.get(n)) for n in names]


def _moment(seconds: float | None) -> datetime | None:
    return datetime.fromtimestamp(int(seconds), UTC) if seconds else None
