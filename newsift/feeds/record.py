"""What is kept about one feed between polls: its items' identities, its health, and when it is due."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from random import Random

import msgspec
from msgspec.structs import replace

from newsift.back_off import back_off
from newsift.config.feeds import CrawlSettings, FeedSettings, without_credentials
from newsift.errors import StateError
from newsift.records import DAY, decode_versioned, stable_id

RECORD_FORMAT = 2
POSITION_PREFIX = "feed/"
MAX_ITEMS = 5_000  # remembered for one feed, which keeps its record under half a megabyte
_CLOCK_SLACK_SECONDS = 600


class KnownItem(msgspec.Struct, frozen=True, array_like=True):
    """An item met before. Its marks are short hashes, empty where it had none."""

    id: str
    guid: str
    link: str
    title: str
    content: str
    dated: int | None
    judged: int | None = None
    """When it was first passed on to be judged; None if it has only been skipped."""
    media: str | None = None
    """Of its enclosure or picture. None if it was last met by format 1, which kept neither."""


class FeedRecord(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Holds no credentials. Times are in seconds since the epoch."""

    v: int
    title: str = ""
    """The one in its settings, else its own. It names its articles even after the feed is removed."""
    address_hash: str = ""
    """By this, a renamed feed finds its record."""
    last_poll: float | None = None
    last_success: float | None = None
    last_new_item: float | None = None
    last_error: str = ""
    last_error_at: float | None = None
    failures: int = 0
    """In a row."""
    gone: bool = False
    skipped: int = 0
    next_poll: float = 0
    not_before: float = 0
    """The server's own demand, which even a single round obeys."""
    site_paused_until: float = 0
    interval: float = 0
    hint: float = 0
    """How long the server says that its answer stays fresh, in seconds."""
    ttl: float = 0
    etag: str = ""
    modified: str = ""
    polled: str = ""
    """The address that last answered with the feed, after redirects and without credentials."""
    moved_to: str = ""
    discovered: bool = False
    """The configured address is a page, and `moved_to` is the feed that it led to."""
    discovered_at: float = 0
    listed: int = MAX_ITEMS
    """How many of `items` were in the last document. The rest have left it."""
    items: msgspec.Raw = msgspec.Raw(b"[]")
    """A list of `KnownItem`, left undecoded for readers that want only the health."""

    @property
    def status(self) -> str:
        return "gone" if self.gone else "failing" if self.failures else "ok" if self.last_success else "new"

    def due(self, feed: FeedSettings, crawl: CrawlSettings) -> float:
        if self.last_poll is None:
            return self.not_before
        adaptive = max(crawl.bounded(self.interval), self.hint, min(self.ttl, DAY))
        wait = feed.interval_minutes * 60 if feed.interval_minutes else adaptive
        if self.failures:
            wait = back_off(self.failures, min(wait, crawl.min_interval_minutes * 60), DAY)
        jitter = 1 + 0.1 * Random(f"{feed.name} {self.last_poll}").random()
        return max(self.last_poll + (DAY if self.gone else wait) * jitter, self.not_before)

    def as_of(self, now: float) -> "FeedRecord":
        """Due at once if it was written by a clock that ran ahead, whose waits would never end."""
        if self.last_poll is None or self.last_poll <= now + _CLOCK_SLACK_SECONDS:
            return self
        moments = ("last_success", "last_new_item", "last_error_at", "discovered_at")
        ahead = {name: now for name in moments if (getattr(self, name) or 0) > now}
        return replace(self, **ahead, last_poll=None, next_poll=0, not_before=0, site_paused_until=0)

    def known(self) -> list[KnownItem]:
        return msgspec.json.decode(self.items, type=list[KnownItem])

    def to_bytes(self) -> bytes:
        return msgspec.json.encode(self)

    @classmethod
    def from_bytes(cls, stored: bytes | None) -> "FeedRecord":
        """None gives the record of a feed never polled."""
        if not stored:
            return cls(v=RECORD_FORMAT)
        try:
            record = decode_versioned(stored, cls, RECORD_FORMAT, "a feed's record")
        except ValueError as error:
            raise StateError(f"a feed's record is damaged: {error}") from error
        # Format 1 put a feed that was gone off for a month.
        return replace(record, v=RECORD_FORMAT, not_before=0 if record.gone else record.not_before)


def position_name(feed_name: str) -> str:
    return POSITION_PREFIX + feed_name


def address_hash(feed: FeedSettings) -> str:
    return stable_id(without_credentials(feed.url))


def stored_records(
    feeds: Sequence[FeedSettings], stored: Mapping[str, bytes | None]
) -> dict[str, FeedRecord]:
    """By name. A feed with a new name takes over the latest record that its address left under another."""
    own = {feed.name: stored.get(position_name(feed.name)) for feed in feeds}
    left_behind = []
    for key, value in stored.items():
        if key.startswith(POSITION_PREFIX) and (name := key.removeprefix(POSITION_PREFIX)) not in own:
            with suppress(StateError):
                record = FeedRecord.from_bytes(value)
                left_behind.append((record.address_hash or stable_id(name), record))
    # Due at once, and without the addresses that an alias is there to hide.
    by_address = {
        address: replace(record, last_poll=None, polled="", moved_to="", etag="", modified="")
        for address, record in sorted(left_behind, key=lambda each: each[1].last_poll or 0)
    }
    taken_over = {feed.name: by_address.pop(address_hash(feed), None) for feed in feeds if not own[feed.name]}
    return {name: taken_over.get(name) or FeedRecord.from_bytes(value) for name, value in own.items()}
