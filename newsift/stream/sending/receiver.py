"""What the sender needs of a webhook or a notification service."""

import time
from collections.abc import Awaitable, Callable, Mapping
from typing import NamedTuple, Protocol

from newsift.feeds.http.pacing import retry_after

# These blame the message. Any other refusal, such as 401 or 404, may be the address's, which can be mended.
_REFUSING_STATUSES = (400, 409, 413, 415, 422)


class Failure(NamedTuple):
    cause: str
    """Never holds the address, or anything that the receiver said."""
    lasting: bool = False
    """The same message would always fail."""
    wait: float = 0
    """How long the receiver has asked to be left alone."""

    @classmethod
    def of_answer(cls, status: int, headers: Mapping[str, str]) -> "Failure":
        headers = {name.lower(): value for name, value in headers.items()}
        wait = retry_after(429, headers, time.time()) if "retry-after" in headers else 0
        return cls(f"HTTP {status}", status in _REFUSING_STATUSES and not wait, wait or 0)


class Parcel(NamedTuple):
    """One request or message."""

    cursor: int
    """Where the queue stands once this is sent."""
    verdicts: list[str]
    send: Callable[[], Awaitable[Failure | None]] | None
    """None if there was nothing to say."""


class Receiver(Protocol):
    def start(self, last_seq: int) -> int:
        """The cursor of a queue that is new."""

    def is_due(self, cursor: int, *, ending: bool) -> bool:
        """Cheap. When `ending`, nothing is kept back for what may follow it."""

    def parcel(self, cursor: int, most: int | None) -> Parcel:
        """The next one, with at most `most` verdicts. Only after `is_due`."""
