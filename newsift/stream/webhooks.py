"""Posts each delivered verdict to its channel's webhook, in order and at least once.

Each webhook has a cursor in the store, which moves only after the receiver has answered 2xx.
"""

import asyncio
import hmac
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from newsift.config import Settings
from newsift.config.web import WebhookSettings
from newsift.errors import StateError
from newsift.index.database import Database
from newsift.index.positions import Positions
from newsift.index.verdicts import VerdictLog
from newsift.records import DEFAULT_CHANNEL
from newsift.stream import logs, metrics

_CURSORS = "webhook/"
_POLL_SECONDS = 0.25
_TIMEOUT_SECONDS = 15
_LONGEST_PAUSE_SECONDS = 300
_READ_AT_ONCE = 100

_log = logs.get_logger(__name__)


@contextmanager
def sending_webhooks(
    get_settings: Callable[[], Settings], state: Path, *, finish_seconds: float = 3
) -> Iterator[None]:
    """Enter once the state exists, and before judging: a new webhook starts at the next verdict.

    On leaving, what is still unsent gets one more try, for up to `finish_seconds`.
    """
    with closing(Database(state, judging=False)) as database:
        sender = _Sender(get_settings, database, finish_seconds)
        thread = threading.Thread(target=lambda: asyncio.run(sender.run()), name="webhooks", daemon=True)
        thread.start()
        try:
            yield
        finally:
            sender.finishing.set()
            thread.join()


class _Sender:
    def __init__(
        self, get_settings: Callable[[], Settings], database: Database, finish_seconds: float
    ) -> None:
        self._get_settings = get_settings
        self._finish_seconds = finish_seconds
        self._verdicts = VerdictLog(database)
        self._positions = Positions(database)
        self._saved = {
            name.removeprefix(_CURSORS): int(seq) for name, seq in self._positions.under(_CURSORS).items()
        }
        self._cursors = dict(self._saved)
        self._newest = self._verdicts.last_seq()
        self._hooks: dict[str, WebhookSettings] = {}
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._pauses: dict[str, float] = {}
        self._paused_until: dict[str, float] = {}
        self.finishing = threading.Event()
        self._follow_settings()
        self._save_cursors()
        # From here on, a cursor that cannot be saved waits for the next turn instead of holding up posts.
        database.sql.execute("PRAGMA busy_timeout=200")

    async def run(self) -> None:
        while not self.finishing.is_set():
            try:
                self._follow_settings()
                self._start_posting()
            except sqlite3.Error as error:
                _log.warning("webhooks cannot read the state", error=str(error))
            self._save_cursors()
            await asyncio.sleep(_POLL_SECONDS)
        self._paused_until.clear()
        self._start_posting()
        if self._tasks:
            await asyncio.wait(self._tasks.values(), timeout=self._finish_seconds)
        self._save_cursors()

    def _follow_settings(self) -> None:
        settings = self._get_settings()
        for channel in settings.web.webhooks.keys() - {*self._hooks, *settings.channels, DEFAULT_CHANNEL}:
            _log.warning("a webhook names a channel that is not in the settings", channel=channel)
        self._hooks = settings.web.webhooks
        for channel in self._hooks.keys() - self._cursors.keys():
            self._cursors[channel] = self._newest
        self._newest = self._verdicts.last_seq()

    def _start_posting(self) -> None:
        self._tasks = {channel: task for channel, task in self._tasks.items() if not task.done()}
        for channel in self._hooks.keys() - self._tasks.keys():
            due = self._paused_until.get(channel, 0) <= time.monotonic()
            if due and self._verdicts.delivered_after(channel, self._cursors[channel], 1):
                self._tasks[channel] = asyncio.create_task(self._post_waiting(channel))

    def _save_cursors(self) -> None:
        if moved := dict(self._cursors.items() - self._saved.items()):
            try:
                self._positions.put({_CURSORS + channel: b"%d" % seq for channel, seq in moved.items()})
                self._saved |= moved
            except StateError as error:
                _log.debug("webhook cursors not saved yet", error=str(error))

    async def _post_waiting(self, channel: str) -> None:
        import aiohttp

        timeout = aiohttp.ClientTimeout(total=_TIMEOUT_SECONDS)
        async with aiohttp.ClientSession(timeout=timeout, trust_env=True) as session:
            while waiting := self._verdicts.delivered_after(channel, self._cursors[channel], _READ_AT_ONCE):
                for seq, verdict_id, body in waiting:
                    if not (hook := self._hooks.get(channel)):
                        return
                    url, headers = str(hook.url.get_secret_value()), _headers(hook, verdict_id, body)
                    try:
                        async with session.post(
                            url, data=body, headers=headers, allow_redirects=False
                        ) as reply:
                            failure = "" if 200 <= reply.status < 300 else f"HTTP {reply.status}"
                    except (aiohttp.ClientError, TimeoutError, ValueError) as error:
                        failure = type(error).__name__  # its text may quote the URL
                    metrics.webhook_posted(ok=not failure)
                    if failure:
                        self._pause(channel, verdict_id, failure)
                        return
                    self._cursors[channel] = seq
                    self._pauses.pop(channel, None)

    def _pause(self, channel: str, verdict_id: str, failure: str) -> None:
        pause = self._pauses[channel] = min(self._pauses.get(channel, 0.25) * 2, _LONGEST_PAUSE_SECONDS)
        self._paused_until[channel] = time.monotonic() + pause
        _log.warning(
            "webhook failed", channel=channel, verdict=verdict_id, error=failure, retry_seconds=pause
        )


def _headers(hook: WebhookSettings, verdict_id: str, body: bytes) -> dict[str, str]:
    headers = {"Content-Type": "application/json", "User-Agent": "newsift", "Idempotency-Key": verdict_id}
    if hook.secret:
        signature = hmac.digest(hook.secret.get_secret_value().encode(), body, "sha256")
        headers["X-Newsift-Signature"] = f"sha256={signature.hex()}"
    return headers
