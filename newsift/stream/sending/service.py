"""One `notify` address, through Apprise."""

import asyncio
from contextvars import ContextVar
from functools import cache
from typing import Any

from pydantic import SecretStr

from newsift.config.notify import apprise_service
from newsift.stream.sending.messages import Message
from newsift.stream.sending.receiver import Failure
from newsift.stream.stop import in_own_thread

_ROOM_FOR_TAGS = 16
"""Apprise may put the title in bold."""
_failures: ContextVar[list[Failure]] = ContextVar("failures")


class Service:
    def __init__(self, address: SecretStr) -> None:
        self._plugin = apprise_service(address)

    def fits(self, message: Message) -> bool:
        """As it will be once Apprise has escaped it."""
        from apprise import NotifyFormat
        from apprise.conversion import convert_between

        plugin, (title, body) = self._plugin, self._shaped(message)
        text = (
            f"{title}\r\n{body}"
            if title and (plugin.overflow_amalgamate_title or plugin.title_maxlen <= 0)
            else body
        )
        if 0 < plugin.body_max_line_count <= text.count("\n"):
            return False
        form = plugin.resolve_format(NotifyFormat.TEXT)
        converted = convert_between(NotifyFormat.TEXT, form, text)  # type: ignore[no-untyped-call]
        text = plugin.dialect_convert(converted, form)
        size = len(text.encode()) if plugin.maxlen_in_bytes else len(text.encode("utf-16-le")) // 2
        return bool(plugin.body_maxlen <= 0 or size <= plugin.body_maxlen - _ROOM_FOR_TAGS)

    async def send(self, message: Message) -> Failure | None:
        """In a thread that nothing waits for at the exit, since a mail server may take minutes to refuse."""
        return await asyncio.wrap_future(in_own_thread(lambda: self._send(message)))

    def _send(self, message: Message) -> Failure | None:
        from apprise import Apprise, NotifyFormat

        _watch_requests()
        failures: list[Failure] = []
        _failures.set(failures)
        title, body = self._shaped(message)
        if Apprise(self._plugin, asset=self._plugin.asset).notify(body, title, body_format=NotifyFormat.TEXT):
            return None
        # An address may have several targets, and the message is given up only if all that failed refused it.
        unknown = Failure(f"{self._plugin.service_name} could not be reached, or did not accept it")
        return min(failures, key=lambda each: (each.lasting, -each.wait), default=unknown)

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
        failures = _failures.get([])
        try:
            answer = send(*arguments, **options)
        except OSError as error:
            failures.append(Failure(type(error).__name__))
            raise
        if answer.status_code >= 400:
            failures.append(Failure.of_answer(answer.status_code, answer.headers))
        return answer

    HTTPAdapter.send = watched  # type: ignore[method-assign]
