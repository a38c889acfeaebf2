"""Keeps a queue going for each receiver in the settings, in a thread beside the judging."""

import asyncio
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec

from newsift.config import Settings
from newsift.config.watch import SettingsWatcher
from newsift.errors import StateError
from newsift.store.database import Database
from newsift.store.positions import Positions
from newsift.store.verdicts import VerdictLog
from newsift.stream.logs import log
from newsift.stream.sending.notifications import Digests, Notifications
from newsift.stream.sending.progress import Progress, destinations
from newsift.stream.sending.queue import TURN_SECONDS, Queue
from newsift.stream.sending.webhook import Webhook
from newsift.stream.stop import in_own_thread

_QUEUES: dict[str, type[Queue]] = {"webhook": Webhook, "notify": Notifications, "digest": Digests}
_FINISH_SECONDS, _FINISH_ONCE_SECONDS = 3, 60
_PLACES = "receivers/places"
"""The key of the receiver at each place in the settings that were last in use."""


@contextmanager
def sending(watcher: SettingsWatcher, state: Path, *, once: bool = False) -> Iterator[list[str]]:
    """Enter once the state exists, and before judging: a new receiver starts at the next verdict.

    On leaving, what is still unsent gets one more try, and the list gets a sentence for each receiver that
    has missed something.
    """
    missed: list[str] = []
    with closing(Database(state, judging=False)) as database:
        sender = _Sender(watcher, database)
        running = in_own_thread(lambda: asyncio.run(sender.run(once=once)))
        try:
            yield missed
        finally:
            sender.deadline = time.monotonic() + (_FINISH_ONCE_SECONDS if once else _FINISH_SECONDS)
            missed += running.result()


class _Sender:
    def __init__(self, watcher: SettingsWatcher, database: Database) -> None:
        self.deadline = 0.0
        self._watcher, self._database, self._positions = watcher, database, Positions(database)
        self._settings: Settings | None = None
        self._last_seq = VerdictLog(database).last_seq()
        self._queues: dict[str, Queue] = {}
        self._stored: Progress = {}
        for prefix in (*_QUEUES, "trouble", "receivers"):
            self._stored |= self._positions.under(f"{prefix}/")
        self._saved = dict(self._stored)
        self._follow_settings()
        self._save()
        # From here on, a cursor that cannot be saved waits for the next turn instead of holding up posts.
        database.sql.execute("PRAGMA busy_timeout=200")

    async def run(self, *, once: bool) -> list[str]:
        tasks: dict[Queue, asyncio.Task[None]] = {}
        while True:
            with suppress(sqlite3.Error, StateError):  # the queues report a state that cannot be read
                self._follow_settings()
            for queue in tasks.keys() - self._queues.values():
                tasks.pop(queue).cancel()
            for queue in self._queues.values():
                queue.deadline = self.deadline
                tasks[queue] = tasks.get(queue) or asyncio.create_task(queue.run(once=once))
            self._save()
            is_finished = all(each.done() for each in tasks.values())
            if self.deadline and (is_finished or time.monotonic() > self.deadline):
                return [sentence for queue in tasks for sentence in queue.missed()]
            await asyncio.sleep(TURN_SECONDS)

    def _follow_settings(self) -> None:
        # Read first, so that a new receiver misses nothing judged under the settings that name it.
        last_seq, self._last_seq = self._last_seq, VerdictLog(self._database).last_seq()
        if (settings := self._watcher.current) is self._settings:
            return
        for channel in settings.web.webhooks.keys() - settings.channels.keys():
            log.warning("a webhook names a channel that is not in the settings", channel=channel)
        wanted, stored = {to.key: to for to in destinations(settings)}, self._stored
        self._settings = settings
        self._queues = {key: queue for key, queue in self._queues.items() if key in wanted}
        earlier = msgspec.json.decode(stored.get(_PLACES) or b"{}", type=dict[str, str])
        stored[_PLACES] = msgspec.json.encode({to.place: key for key, to in wanted.items()})
        for key, to in wanted.items():
            # An address that takes another's place, as when a mistake in it is mended, gets what was waiting.
            if (old := earlier.get(to.place, key)) not in wanted and not stored.get(key):
                stored |= {key: stored.get(old), old: None, f"trouble/{old}": None}
            if key not in self._queues:
                self._queues[key] = _QUEUES[to.kind](to, settings, self._database, stored, last_seq)
            self._queues[key].to, self._queues[key].settings = to, settings

    def _save(self) -> None:
        if unsaved := dict(self._stored.items() - self._saved.items()):
            with suppress(StateError):
                self._positions.put(unsaved)
                self._saved |= unsaved
