"""What is kept about one feed between polls: its position, its items' identities and its health."""

import msgspec

from newsift.errors import StateError

RECORD_FORMAT = 1
POSITION_PREFIX = "feed/"


class Known(msgspec.Struct, frozen=True, array_like=True):
    """An item met before. `guid`, `link`, `title` and `content` are short hashes, empty where it had none."""

    id: str
    guid: str
    link: str
    title: str
    content: str
    dated: int | None
    judged: int | None = None
    """When it was first passed on to be judged; None if it has only been skipped."""


class FeedRecord(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Holds no credentials. Times are in seconds since the epoch."""

    v: int
    title: str = ""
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
    items: msgspec.Raw = msgspec.Raw(b"[]")
    """A list of `Known`, left undecoded for readers that want only the health."""

    @property
    def status(self) -> str:
        """`new`, `ok`, `failing` or `gone`."""
        if self.gone:
            return "gone"
        return "failing" if self.failures else "ok" if self.last_success else "new"

    def known(self) -> list[Known]:
        return msgspec.json.decode(self.items, type=list[Known])

    def to_bytes(self) -> bytes:
        return msgspec.json.encode(self)

    @classmethod
    def from_bytes(cls, stored: bytes | None) -> "FeedRecord":
        """None gives the record of a feed never polled."""
        if stored is None:
            return cls(v=RECORD_FORMAT)
        try:
            found = msgspec.json.decode(stored, type=_Versioned).v
            if found > RECORD_FORMAT:
                raise StateError(
                    f"a feed's record has format {found}, from a later newsift than this ({RECORD_FORMAT})"
                )
            return msgspec.json.decode(stored, type=cls)
        except msgspec.DecodeError as error:
            raise StateError(f"a feed's record is damaged: {error}") from error


class _Versioned(msgspec.Struct):
    v: int


def position_name(feed_name: str) -> str:
    return POSITION_PREFIX + feed_name
