"""Runs the server in a process of its own, where judging cannot hold it up, nor it the judging.

The two talk over the server's standard input and output. It asks, this side answers, and it exits when
the pipe closes, however this process ends.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from newsift.errors import ConfigError, NewsiftError
from newsift.web.address import Address, is_loopback

if TYPE_CHECKING:
    from newsift.config import Settings

_RESTART_SECONDS = 1


@contextmanager
def serve(
    get_settings: Callable[[], "Settings"],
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
def serve_metrics(settings: "Settings", listen: str) -> Iterator[str]:
    """Serves only `/metrics` and `/healthz`. Yields the URL."""
    with closing(_Server(lambda: settings, None, listen)) as server:
        yield server.url


class _Server:
    def __init__(
        self,
        get_settings: Callable[[], "Settings"],
        state: Path | None,
        listen: str | None,
        refused_settings: Callable[[], str] = str,
    ) -> None:
        from newsift.stream import logs, metrics

        settings = get_settings()
        self._address = Address.parse(listen or settings.web.listen)
        if not (settings.web.token or is_loopback(self._address.host)):
            raise ConfigError(
                f"other machines could reach {self._address}, so it needs a token: set NEWSIFT_WEB__TOKEN"
            )
        metrics.heartbeat()
        metrics.expect_channels(settings.channels)
        self._log = logs.get_logger(__name__)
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
            self._process.kill()
            self._thread.join(0.1)

    def _start(self) -> None:
        self._sent: Settings | None = None
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "newsift.web.process"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
        try:
            self._send((self._address, self._state))
            port = self._receive()
        except (EOFError, OSError) as error:
            self._reap()
            raise NewsiftError("the web server stopped as it started") from error
        if isinstance(port, OSError):
            self._reap()
            raise ConfigError(
                f"cannot listen on {self._address}: {port.strerror}; choose another with --listen"
            )
        self._address = self._address._replace(port=port)

    def _supervise(self) -> None:
        while True:
            with suppress(EOFError, OSError, ValueError):
                while True:
                    self._send(self._answers[self._receive()]())
            self._reap()
            if self._closing.wait(_RESTART_SECONDS):
                return
            self._log.error("the web server stopped; starting it again", status=self._process.returncode)
            try:
                self._start()
            except NewsiftError as error:
                self._log.error("the web server did not start", error=str(error))

    def _changed_settings(self) -> "Settings | None":
        previous, self._sent = self._sent, self._get_settings()
        return None if self._sent is previous else self._sent

    def _send(self, message: object) -> None:
        assert self._process.stdin
        pickle.dump(message, self._process.stdin)
        self._process.stdin.flush()

    def _receive(self) -> Any:
        assert self._process.stdout
        return pickle.load(self._process.stdout)

    def _reap(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()
