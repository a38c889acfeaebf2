"""One receiver's queue. Its cursor moves only when a parcel has been accepted, or refused for good."""

import asyncio
import time

from msgspec.structs import replace

from newsift.back_off import back_off
from newsift.records import DAY
from newsift.stream import logs, metrics
from newsift.stream.sending.progress import SET_ASIDE_KEPT, Destination, SetAside, Trouble
from newsift.stream.sending.receiver import Failure, Parcel, Receiver

_FIRST_PAUSE_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 300

_log = logs.get_logger(__name__)


class Queue:
    def __init__(self, destination: Destination, receiver: Receiver, cursor: int, trouble: Trouble) -> None:
        self.destination = destination
        self.receiver = receiver
        self.cursor = cursor
        self.trouble = trouble
        self.set_aside = 0
        """By this process."""
        self._is_webhook = destination.kind == "webhook"
        self._paused_until = 0.0
        self._most: int | None = None

    def is_ready(self) -> bool:
        rested = self._paused_until <= time.monotonic() and not self._asked_to_wait()
        return rested and self.receiver.is_due(self.cursor, ending=False)

    async def drain(self, *, ending: bool = False) -> None:
        """Until nothing is due, or something fails."""
        while self.receiver.is_due(self.cursor, ending=ending):
            parcel = self.receiver.parcel(self.cursor, self._most)
            failure = await self._send(parcel)
            if failure and not failure.lasting:
                return self.fail(failure)
            if failure and len(parcel.verdicts) > 1:
                self._most = len(parcel.verdicts) // 2  # to find the one that is refused
                continue
            if failure:
                self._set_aside(parcel, failure)
            self.cursor, self._most = parcel.cursor, None if failure or not self._most else 2 * self._most
            self.trouble = Trouble(set_aside=self.trouble.set_aside)
            await asyncio.sleep(0)

    async def finish(self, deadline: float) -> None:
        """One more try, and another after each wait that the receiver asks for and that ends in time."""
        while (wait := self._asked_to_wait()) < deadline - time.monotonic():
            await asyncio.sleep(wait)
            await self.drain(ending=True)
            if not self._asked_to_wait():
                return

    def fail(self, failure: Failure) -> None:
        now, failures = time.time(), self.trouble.failures + 1
        pause = back_off(failures, _FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS)
        self._paused_until = time.monotonic() + pause
        self.trouble = replace(
            self.trouble,
            failures=failures,
            cause=failure.cause,
            since=self.trouble.since or now,
            not_before=failure.wait and now + failure.wait,
        )
        self._warn("failed", error=failure.cause, retry_seconds=max(pause, failure.wait))

    async def _send(self, parcel: Parcel) -> Failure | None:
        if parcel.send is None:
            return None
        failure = await parcel.send()
        metrics.count_result(
            metrics.webhook_posts if self._is_webhook else metrics.notifications, ok=not failure
        )
        return failure

    def _set_aside(self, parcel: Parcel, failure: Failure) -> None:
        refused = SetAside("".join(parcel.verdicts), failure.cause, time.time())
        self.trouble = replace(self.trouble, set_aside=[*self.trouble.set_aside, refused][-SET_ASIDE_KEPT:])
        self.set_aside += 1
        metrics.set_aside.inc()
        self._warn("refused a message, which is set aside", verdict=refused.verdict, error=failure.cause)

    def _asked_to_wait(self) -> float:
        wait = self.trouble.not_before - time.time()
        return wait if 0 < wait <= DAY else 0  # no wait is longer, unless a clock ran ahead

    def _warn(self, what: str, **details: object) -> None:
        _, channel, number, _ = self.destination
        place = {"channel": channel} | ({"address": number} if number else {})
        _log.warning(f"{'webhook' if self._is_webhook else 'notification'} {what}", **place, **details)
