"""What goes to a channel's `notify` addresses, through Apprise: its delivered articles, and its digests."""

import asyncio
import time
from contextvars import ContextVar
from functools import cache, cached_property, partial
from typing import Any

from newsift.config.notify import apprise_service, last_digest_time
from newsift.records import Verdict
from newsift.store.mutes import unmuted_stories
from newsift.stream.presentation.cards import Names
from newsift.stream.presentation.digest import digest_of
from newsift.stream.sending.messages import Message, articles_message, digest_message
from newsift.stream.sending.queue import Failure, Parcel, Queue
from newsift.stream.stop import in_own_thread

QUIET_SECONDS = 3.0
"""A burst is over when nothing has come for this long."""
_LONGEST_BURST_SECONDS = 30
_SETTLING_SECONDS = 30
"""An article is stored a little after it arrives, so a digest ends this long ago."""
_MOST_ARTICLES = 300
_REPLAYED_SECONDS = 3600
_ROOM_FOR_TAGS = 16
"""Apprise may put the title in bold."""

_failures: ContextVar[list[Failure]] = ContextVar("failures")


class _AppriseQueue(Queue):
    @cached_property
    def _plugin(self) -> Any:
        return apprise_service(self.to.address)

    def _fits(self, message: Message) -> bool:
        """As it will be once Apprise has escaped it."""
        from apprise import NotifyFormat, conversion

        plugin, (title, text) = self._plugin, self._shaped(message)
        if title and (plugin.overflow_amalgamate_title or plugin.title_maxlen <= 0):
            text = f"{title}\r\n{text}"
        if 0 < plugin.body_max_line_count <= text.count("\n"):
            return False
        form = plugin.resolve_format(NotifyFormat.TEXT)
        text = conversion.convert_between(NotifyFormat.TEXT, form, text)  # type: ignore[no-untyped-call]
        text = plugin.dialect_convert(text, form)
        size = len(text.encode()) if plugin.maxlen_in_bytes else len(text.encode("utf-16-le")) // 2
        return bool(plugin.body_maxlen <= 0 or size <= plugin.body_maxlen - _ROOM_FOR_TAGS)

    async def _send(self, message: Message) -> Failure | None:
        """In a thread that nothing waits for at the exit, since a mail server may take minutes to refuse."""
        return await asyncio.wrap_future(in_own_thread(lambda: self._notify(*self._shaped(message))))

    def _notify(self, title: str, body: str) -> Failure | None:
        from apprise import Apprise, NotifyFormat

        _watch_requests()
        _failures.set([])
        if Apprise(self._plugin, asset=self._plugin.asset).notify(body, title, body_format=NotifyFormat.TEXT):
            return None
        # An address may have several targets, and the message is given up only if all that failed refused it.
        unknown = Failure(f"{self._plugin.service_name} could not be reached, or did not accept it")
        return min(_failures.get(), key=lambda each: (each.lasting, -each.wait), default=unknown)

    def _shaped(self, message: Message) -> Message:
        """A title that is too long, or that has no body under it, becomes the body's first line."""
        size = len(message.title.encode()) if self._plugin.maxlen_in_bytes else len(message.title)
        if message.body and not 0 < self._plugin.title_maxlen < size:
            return message
        return Message("", f"{message.title}\n{message.body}".strip())


class Notifications(_AppriseQueue):
    """The cursor is the last verdict sent. A burst is one message, or as few as the service allows."""

    _burst_end = _released = 0
    _burst_started = _burst_grew = 0.0

    def _start(self, last_seq: int) -> int:
        """A new copy of Kafka's verdicts is about to get all their history, which is no news.

        So in an empty log, the cursor is a negative time: that of the oldest arrival to send.
        """
        return last_seq or -int(time.time() - _REPLAYED_SECONDS)

    def _is_due(self) -> bool:
        (newest, arrived), now = self._verdicts.last_delivered(self.to.channel), time.monotonic()
        if newest <= max(self._cursor, 0) or arrived < -self._cursor:
            return False
        if newest != self._burst_end:
            self._burst_started = now if self._burst_end == self._released else self._burst_started
            self._burst_end, self._burst_grew = newest, now
        over = min(self._burst_grew + QUIET_SECONDS, self._burst_started + _LONGEST_BURST_SECONDS)
        if self.deadline or now > over:
            self._released = newest
        return self._released > max(self._cursor, 0)

    def _parcel(self) -> Parcel:
        count, stories = min(self._most or _MOST_ARTICLES, _MOST_ARTICLES), unmuted_stories(self._database)
        rows = self._verdicts.delivered_after(self.to.channel, self._cursor, count, since=-self._cursor)
        waiting = {seq: Verdict.from_json(body) for seq, _, body in rows}
        seqs = [seq for seq, each in waiting.items() if stories.present_id(each.story) not in stories.muted]
        if not seqs:
            return max(waiting), [], None
        verdicts = [waiting[seq] for seq in seqs]
        message, told = articles_message(verdicts, Names(self.settings, self._database), self._fits)
        return seqs[told - 1], [each.id for each in verdicts[:told]], partial(self._send, message)


class Digests(_AppriseQueue):
    """The cursor is the time at which the last digest ended, so each arrival counts in exactly one."""

    def _start(self, last_seq: int) -> int:
        return self._last_due(time.time())

    def _is_due(self) -> bool:
        now = time.time()
        self._until = int(now) + 1 if self.deadline else int(now - _SETTLING_SECONDS)
        # A cursor in the future was left by a clock that ran ahead.
        return not self._last_due(min(self._until, now)) <= self._cursor <= now + _REPLAYED_SECONDS

    def _parcel(self) -> Parcel:
        channel, until = self.to.channel, self._until
        since = self._cursor if self._cursor < until else self._last_due(self._last_due(until) - 1)
        top = self.settings.channel(channel).digest_top
        digest = digest_of(self._database, self.settings, channel, since, until, top)
        send = partial(self._send, digest_message(digest, self._fits)) if digest.cards else None
        return until, [], send

    def _last_due(self, moment: float) -> int:
        return last_digest_time(self.settings.channel(self.to.channel).digest_at, moment)


@cache
def _watch_requests() -> None:
    """Apprise tells only that a message failed. The status and Retry-After are read on their way to it."""
    from requests.adapters import HTTPAdapter

    send = HTTPAdapter.send

    def watched(*arguments: Any, **options: Any) -> Any:
        try:
            answer = send(*arguments, **options)
        except OSError as error:
            _failures.get([]).append(Failure(type(error).__name__))
            raise
        if answer.status_code >= 400:
            _failures.get([]).append(Failure.of_answer(answer.status_code, answer.headers))
        return answer

    HTTPAdapter.send = watched  # type: ignore[method-assign]
