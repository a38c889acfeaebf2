"""A queue that sends to a `notify` address, through Apprise."""

import asyncio
from contextvars import ContextVar
from functools import cache, cached_property
from typing import Any

from newsift.config.notify import apprise_service
from newsift.stream.sending.messages import Message
from newsift.stream.sending.queue import Failure, Queue
from newsift.stream.stop import in_own_thread

_ROOM_FOR_TAGS = 16
"""Apprise may put the title in bold."""
_failures: ContextVar[list[Failure]] = ContextVar("failures")


class Service(Queue):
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
