"""Keeps a queue going for each receiver in the settings, in a thread beside the judging."""

import asyncio
import sqlite3
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from aiohttp import ClientSession
from msgspec.json import encode

from newsift.config import Settings
from newsift.errors import StateError
from newsift.store.database import Database
from newsift.store.positions import Positions
from newsift.store.verdicts import VerdictLog
from newsift.stream import logs
from newsift.stream.sending.notifications import Digests, Notifications
from newsift.stream.sending.progress import TROUBLE_PREFIX, Destination, Trouble, destinations
from newsift.stream.sending.queue import Queue
from newsift.stream.sending.receiver import Failure, Receiver
from newsift.stream.sending.webhook import Webhook

_TURN_SECONDS = 0.25
_FINISH_SECONDS = 3
_FINISH_ONCE_SECONDS = 60

_log = logs.get_logger(__name__)


@contextmanager
def sending(get_settings: Callable[[], Settings], state: Path, *, once: bool = False) -> Iterator[list[str]]:
    """Enter once the state exists, and before judging: a new receiver starts at the next verdict.

    On leaving, what is still unsent gets one more try, and the list gets a sentence for each receiver that
    has missed something. With `once`, notifications wait until then, so that the run is one burst.
    """
    missed: list[str] = []
    runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    with closing(Database(state, judging=False)) as database, closing(runner):
        sender = _Sender(get_settings, database, once, ClientSession(loop=runner.get_loop(), trust_env=True))
        thread = threading.Thread(target=lambda: runner.run(sender.run()), name="sender", daemon=True)
        thread.start()
        try:
            yield missed
        finally:
            sender.ending.set()
            thread.join()
        missed += sender.missed()


class _Sender:
    def __init__(
        self, get_settings: Callable[[], Settings], database: Database, once: bool, session: ClientSession
    ) -> None:
        self._session = session
        self.ending = threading.Event()
        self._get_settings = get_settings
        self._database = database
        self._once = once
        self._verdicts = VerdictLog(database)
        self._positions = Positions(database)
        self._settings: Settings | None = None
        self._last_seq = self._verdicts.last_seq()
        self._queues: dict[str, Queue] = {}
        self._tasks: dict[Queue, asyncio.Task[None]] = {}
        self._saved: dict[str, bytes | None] = {}
        self._values: dict[str, bytes | None] = {}
        self._follow_settings()
        self._save()
        # From here on, a cursor that cannot be saved waits for the next turn instead of holding up posts.
        database.sql.execute("PRAGMA busy_timeout=200")

    async def run(self) -> None:
        while not self.ending.is_set():
            try:
                self._follow_settings()
                self._start_ready()
            except (sqlite3.Error, StateError) as error:
                _log.warning("the sender cannot read the state", error=str(error))
            self._save()
            await asyncio.sleep(_TURN_SECONDS)
        seconds = _FINISH_ONCE_SECONDS if self._once else _FINISH_SECONDS
        deadline = time.monotonic() + seconds
        unfinished = {asyncio.create_task(self._finish(queue, deadline)) for queue in self._queues.values()}
        while unfinished and time.monotonic() < deadline:
            _, unfinished = await asyncio.wait(unfinished, timeout=_TURN_SECONDS)
            self._save()
        for task in unfinished:
            task.cancel()
        self._save()
        await self._session.close()

    def missed(self) -> Iterator[str]:
        for queue in self._queues.values():
            label = queue.destination.label
            if queue.set_aside:
                cause = queue.trouble.set_aside[-1].cause
                yield f"Sending {label}: {queue.set_aside:,} refused ({cause}) and set aside."
            if queue.receiver.is_due(queue.cursor, ending=True):
                cause = queue.trouble.cause or "no time was left"
                yield f"Sending {label}: unfinished ({cause}). The next run carries on."

    def _start_ready(self) -> None:
        self._tasks = {queue: task for queue, task in self._tasks.items() if not task.done()}
        for queue in self._queues.values():
            held = self._once and queue.destination.kind != "webhook"
            if not (held or queue in self._tasks) and queue.is_ready():
                self._tasks[queue] = asyncio.create_task(_guarded(queue, queue.drain()))

    async def _finish(self, queue: Queue, deadline: float) -> None:
        if task := self._tasks.get(queue):
            await task
        await _guarded(queue, queue.finish(deadline))

    def _follow_settings(self) -> None:
        # Read first, so that a new receiver misses nothing judged under the settings that name it.
        last_seq, self._last_seq = self._last_seq, self._verdicts.last_seq()
        settings = self._get_settings()
        if settings is self._settings:
            return
        for channel in settings.web.webhooks.keys() - settings.channels.keys():
            _log.warning("a webhook names a channel that is not in the settings", channel=channel)
        self._save()
        wanted = {destination.key: destination for destination in destinations(settings)}
        for key in self._queues.keys() - wanted.keys():
            if task := self._tasks.pop(self._queues.pop(key), None):
                task.cancel()
        for key, destination in wanted.items():
            receiver = self._receiver(destination, settings)
            if queue := self._queues.get(key):
                queue.destination, queue.receiver = destination, receiver
            else:
                stored = self._stored(key) or self._inherited(destination, wanted)
                cursor = int(stored) if stored else receiver.start(last_seq)
                self._queues[key] = Queue(destination, receiver, cursor, Trouble.read(self._positions, key))
        self._settings = settings

    def _receiver(self, destination: Destination, settings: Settings) -> Receiver:
        if destination.address is None:
            return Webhook(
                settings.web.webhooks[destination.channel], destination.channel, self._verdicts, self._session
            )
        kind = Digests if destination.kind == "digest" else Notifications
        return kind(destination.address, destination.channel, settings, self._database)

    def _inherited(self, destination: Destination, wanted: dict[str, Destination]) -> bytes | None:
        """An address that takes another's place, as when a mistake in it is mended, gets what was waiting."""
        for key in self._positions.under(f"{destination.kind}/{destination.channel}/"):
            if key not in wanted and (cursor := self._stored(key)):
                self._values |= {key: None, TROUBLE_PREFIX + key: None}
                return cursor
        return None

    def _stored(self, key: str) -> bytes | None:
        return self._values[key] if key in self._values else self._positions.get(key)

    def _save(self) -> None:
        for key, queue in self._queues.items():
            self._values |= {key: b"%d" % queue.cursor, TROUBLE_PREFIX + key: encode(queue.trouble)}
        if unsaved := dict(self._values.items() - self._saved.items()):
            try:
                self._positions.put(unsaved)
                self._saved |= unsaved
            except StateError as error:
                _log.debug("cursors not saved yet", error=str(error))


async def _guarded(queue: Queue, work: Awaitable[None]) -> None:
    try:
        await work
    except Exception as error:  # shown and tried again; its text may quote the address
        queue.fail(Failure(f"unexpected {type(error).__name__}"))
