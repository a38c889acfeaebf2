"""One receiver's queue. Its cursor moves only when a parcel has been accepted, or refused for good."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterator, Mapping
from typing import NamedTuple

from msgspec.json import encode

from newsift.back_off import back_off
from newsift.config import Settings
from newsift.feeds.http.pacing import retry_after
from newsift.records import DAY
from newsift.store.database import Database
from newsift.store.verdicts import VerdictLog
from newsift.stream import metrics
from newsift.stream.logs import log
from newsift.stream.sending.progress import Destination, Progress, SetAside, Trouble

TURN_SECONDS = 0.25
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.5, 300
_SET_ASIDE_KEPT = 100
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
        wait = retry_after(429, headers, time.time()) if "retry-after" in headers else 0
        return cls(f"HTTP {status}", status in _REFUSING_STATUSES and not wait, wait or 0)


Parcel = tuple[int, list[str], Callable[[], Awaitable[Failure | None]] | None]
"""The cursor after one message, the ids of its verdicts, and what sends it if there is anything to say."""


class Queue(ABC):
    noun, counter = "notification", metrics.notifications

    def __init__(
        self, to: Destination, settings: Settings, database: Database, stored: Progress, last_seq: int
    ) -> None:
        """It notes its progress in `stored`. If that has none, it starts after the verdict `last_seq`."""
        self.to, self.settings = to, settings
        self.deadline = 0.0
        """Set once the process is ending."""
        self._database, self._verdicts, self._stored = database, VerdictLog(database), stored
        self._cursor = int(stored.get(to.key) or self._start(last_seq))
        self._trouble = Trouble.read(stored.get(to.trouble_key))
        self._paused_until, self._refused = 0.0, 0
        self._most: int | None = None
        self._note()

    def _start(self, last_seq: int) -> int:
        """The cursor of a queue that is new."""
        return last_seq

    @abstractmethod
    def _is_due(self) -> bool:
        """Cheap. Once there is a deadline, nothing is kept back for what may follow it."""

    @abstractmethod
    def _parcel(self) -> Parcel:
        """The next one, with at most `_most` verdicts. Only after `_is_due`."""

    async def run(self, *, once: bool) -> None:
        """With `once`, nothing is sent until the end, so that the whole run is one burst."""
        while not self.deadline:
            if not (once or self._paused_until > time.monotonic() or self._asked_to_wait()):
                await self._drain()
            await asyncio.sleep(TURN_SECONDS)
        # One more try, and another after each wait that the receiver asks for and that ends in time.
        while (wait := self._asked_to_wait()) < self.deadline - time.monotonic():
            await asyncio.sleep(wait)
            await self._drain()
            if not self._asked_to_wait():
                return

    def missed(self) -> Iterator[str]:
        subject, trouble = f"Sending {self.to.label}", self._trouble
        if self._refused:
            yield f"{subject}: {self._refused:,} refused ({trouble.set_aside[-1].cause}) and set aside."
        if self._is_due():
            yield f"{subject}: unfinished ({trouble.cause or 'no time was left'}). The next run carries on."

    async def _drain(self) -> None:
        """Until nothing is due, or something fails."""
        try:
            while self._is_due():
                cursor, verdicts, send = self._parcel()
                failure = await send() if send else None
                if send:
                    metrics.count_result(self.counter, ok=not failure)
                if failure and not failure.lasting:
                    return self._fail(failure)
                if failure and len(verdicts) > 1:
                    self._most = len(verdicts) // 2  # to find the one that is refused
                    continue
                set_aside = self._trouble.set_aside
                if failure:
                    set_aside.append(refused := SetAside("".join(verdicts), failure.cause, time.time()))
                    self._refused += 1
                    metrics.set_aside.inc()
                    self._warn("refused a message, which is set aside", failure, verdict=refused.verdict)
                self._cursor, self._most = cursor, None if failure or not self._most else 2 * self._most
                self._trouble = Trouble(set_aside=set_aside[-_SET_ASIDE_KEPT:])
                self._note()
                await asyncio.sleep(0)
        except Exception as error:  # shown and tried again; its text may quote the address
            self._fail(Failure(f"unexpected {type(error).__name__}"))

    def _fail(self, failure: Failure) -> None:
        now, trouble = time.time(), self._trouble
        trouble.failures += 1
        trouble.cause, trouble.since = failure.cause, trouble.since or now
        trouble.not_before = failure.wait and now + failure.wait
        self._note()
        pause = back_off(trouble.failures, _FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS)
        self._paused_until = time.monotonic() + pause
        self._warn("failed", failure, retry_seconds=max(pause, failure.wait))

    def _asked_to_wait(self) -> float:
        wait = self._trouble.not_before - time.time()
        return wait if 0 < wait <= DAY else 0  # no wait is longer, unless a clock ran ahead

    def _note(self) -> None:
        self._stored |= {self.to.key: b"%d" % self._cursor, self.to.trouble_key: encode(self._trouble)}

    def _warn(self, what: str, failure: Failure, **details: object) -> None:
        details |= {"address": self.to.number} if self.to.number else {}
        log.warning(f"{self.noun} {what}", channel=self.to.channel, error=failure.cause, **details)
