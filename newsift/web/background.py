"""Runs the server in a process of its own, where judging cannot hold it up, nor it the judging.

The server asks, this side answers, and the server exits when the pipe closes, however this process ends.
"""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from newsift.child import Child, Pipe
from newsift.config import Settings
from newsift.errors import ConfigError, NewsiftError
from newsift.feeds.http.addresses import is_loopback
from newsift.stream import logs, metrics

_RESTART_SECONDS = 1

_log = logs.get_logger(__name__)


class Address(NamedTuple):
    host: str
    port: int

    @classmethod
    def parse(cls, listen: str) -> "Address":
        """From `HOST:PORT`. A port alone means loopback, and port 0 any free one."""
        try:
            parts = urlsplit(f"//:{listen}" if listen.isdecimal() else f"//{listen}")
            if parts.port is not None and not parts.path:
                return cls(parts.hostname or "127.0.0.1", parts.port)
        except ValueError:
            pass
        raise ConfigError(f"cannot listen on {listen!r}: write HOST:PORT, such as 127.0.0.1:8377")

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


@contextmanager
def serve(
    get_settings: Callable[[], Settings],
    state: Path,
    listen: str | None = None,
    refused_settings: Callable[[], str] = str,
) -> Iterator[str]:
    """Serves pages, feeds, metrics and health from a state folder, and sends its messages. Yields the URL.

    `refused_settings` says why the settings file is not in use, if it is not. It and `get_settings` are
    called from another thread, several times a second.
    """
    from newsift.stream.sending.sender import sending

    with (
        closing(_Server(get_settings, state, listen, refused_settings)) as server,
        sending(get_settings, state),
    ):
        yield server.url


@contextmanager
def serve_metrics(settings: Settings, listen: str) -> Iterator[str]:
    """Serves only `/metrics` and `/healthz`. Yields the URL."""
    with closing(_Server(lambda: settings, None, listen)) as server:
        yield server.url


class _Server:
    def __init__(
        self,
        get_settings: Callable[[], Settings],
        state: Path | None,
        listen: str | None,
        refused_settings: Callable[[], str] = str,
    ) -> None:
        settings = get_settings()
        self._address = Address.parse(listen or settings.web.listen)
        if not (settings.web.token or is_loopback(self._address.host)):
            raise ConfigError(
                f"other machines could reach {self._address}, so it needs a token: set NEWSIFT_WEB__TOKEN"
            )
        metrics.heartbeat()
        metrics.expect_channels(settings.channels)
        self._get_settings = get_settings
        self._state = state
        self._answers: dict[str, Callable[[], object]] = {
            "metrics": metrics.exposition,
            "trouble": lambda: metrics.trouble(get_settings().web.stalled_after_seconds),
            "settings": self._changed_settings,
            "refused settings": refused_settings,
        }
        self._closing = threading.Event()
        self._start()
        self.url = f"http://{self._address}"
        self._thread = threading.Thread(target=self._supervise, name="web", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        # It holds nothing but a cache, so there is nothing to wait for.
        while self._thread.is_alive():
            self._child.process.kill()
            self._thread.join(0.1)

    def _start(self) -> None:
        self._sent: Settings | None = None
        self._child = Child(_serve)
        try:
            port = self._child.ask((self._address, self._state))
        except EOFError as error:
            self._child.close()
            raise NewsiftError("the web server stopped as it started") from error
        if isinstance(port, OSError):
            self._child.close()
            raise ConfigError(
                f"cannot listen on {self._address}: {port.strerror}; choose another with --listen"
            )
        self._address = self._address._replace(port=port)

    def _supervise(self) -> None:
        while True:
            with suppress(EOFError):
                question = self._child.ask(None)
                while True:
                    question = self._child.ask(self._answers[question]())
            self._child.close()
            if self._closing.wait(_RESTART_SECONDS):
                return
            _log.error("the web server stopped; starting it again", status=self._child.process.returncode)
            try:
                self._start()
            except NewsiftError as error:
                _log.error("the web server did not start", error=str(error))

    def _changed_settings(self) -> Settings | None:
        previous, self._sent = self._sent, self._get_settings()
        return None if self._sent is previous else self._sent


def _serve(parent: Pipe, where: tuple[Address, Path | None]) -> None:
    """The server's process."""
    address, state = where
    try:
        family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
        listener = socket.create_server(address, family=family)
    except OSError as error:
        parent.ask(error)
        return
    parent.ask(listener.getsockname()[1])
    # Imported only now, so that the parent need not wait. Early requests queue on the socket.
    from newsift.web.server import run

    run(listener, state, parent)
