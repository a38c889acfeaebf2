"""The web server, in a process of its own, where judging cannot hold it up, nor it the judging.

The parent sends it a `Bulletin` every second. It exits when the pipe closes, however the parent has ended.
"""

import gc
import logging
import os
import socket
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from threading import Event, Thread
from typing import NamedTuple
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler

from newsift.child import Child, Pipe
from newsift.config import Settings
from newsift.config.watch import SettingsWatcher
from newsift.errors import ConfigError
from newsift.feeds.http.addresses import is_loopback
from newsift.stream import logs, metrics
from newsift.web import access

BULLETIN_SECONDS = 1.0
_RESTART_SECONDS = 1
_PATIENCE_SECONDS = 5


class Bulletin(NamedTuple):
    settings: Settings | None
    """None if they have not changed."""
    refused_settings: str
    trouble: str
    metrics: bytes


@contextmanager
def serve(watcher: SettingsWatcher, state: Path | None, listen: str | None = None) -> Iterator[str]:
    """Serves metrics, health and the pages of a state folder, at the URL that it yields."""
    metrics.heartbeat()
    metrics.expect_channels((settings := watcher.current).channels)
    host, port = parse_address(listen := listen or settings.web.listen)
    if not (settings.web.token or is_loopback(host)):
        raise ConfigError(f"other machines could reach {listen}, so it needs a token: set NEWSIFT_WEB__TOKEN")
    family, ending = socket.AF_INET6 if ":" in host else socket.AF_INET, Event()
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise ConfigError(f"cannot listen on {listen}: {error.strerror}; change it with --listen") from error
    (keeper := Thread(target=_keep_up, args=(listener.fileno(), state, watcher, ending), daemon=True)).start()
    try:
        yield f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    finally:
        ending.set()
        keeper.join(_PATIENCE_SECONDS)
        listener.close()


def _keep_up(listener: int, state: Path | None, watcher: SettingsWatcher, ending: Event) -> None:
    """Starts the child, keeps it informed, and starts it again if it dies."""
    while True:
        with closing(Child(run, files=[listener])) as child, suppress(EOFError):
            child.ask((listener, state))
            sent = None
            while not ending.is_set():
                current = watcher.current
                changed, sent = None if current is sent else current, current
                trouble = metrics.trouble(current.web.stalled_after_seconds)
                child.ask(Bulletin(changed, watcher.refusal, trouble, metrics.exposition()))
                ending.wait(BULLETIN_SECONDS)
        if ending.wait(_RESTART_SECONDS):
            return
        logs.log.error("the web server stopped; starting it again", status=child.process.returncode)


def parse_address(listen: str) -> tuple[str, int]:
    """From `HOST:PORT`. A port alone means loopback, and port 0 any free one."""
    with suppress(ValueError):
        parts = urlsplit(f"//:{listen}" if listen.isdecimal() else f"//{listen}")
        if parts.port is not None and not parts.path:
            return parts.hostname or "127.0.0.1", parts.port
    raise ConfigError(f"cannot listen on {listen!r}: write HOST:PORT, such as 127.0.0.1:8377")


class Server:
    def __init__(self, first: Bulletin, *, local: bool) -> None:
        assert first.settings
        self.settings, self.latest, self._heard, self._local = first.settings, first, time.monotonic(), local
        self.app = web.Application(middlewares=[self._guard])
        self.app.add_routes([web.get("/metrics", self._metrics), web.get("/healthz", self._health)])
        self.app.on_response_prepare.append(access.add_headers)

    def follow(self, parent: Pipe) -> None:
        with suppress(EOFError):
            while True:
                self.latest, self._heard = parent.ask(None), time.monotonic()
                self.settings = self.latest.settings or self.settings
        os._exit(0)

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        access.check(request, self.settings.web.token, local=self._local)
        return await handler(request)

    async def _metrics(self, request: web.Request) -> web.Response:
        headers = {"Content-Type": "text/plain; version=0.0.4; charset=utf-8"}
        return web.Response(body=self._fresh().metrics, headers=headers)

    async def _health(self, request: web.Request) -> web.Response:
        trouble = self._fresh().trouble
        return web.Response(status=503 if trouble else 200, text=f"{trouble or 'ok'}\n")

    def _fresh(self) -> Bulletin:
        if time.monotonic() - self._heard > BULLETIN_SECONDS + _PATIENCE_SECONDS:
            raise web.HTTPServiceUnavailable(text="the judging process does not answer\n")
        return self.latest


def run(parent: Pipe, socket_and_state: tuple[int, Path | None]) -> None:
    """In the child process. Early requests queue on the socket while it starts."""
    listener, state = socket.socket(fileno=socket_and_state[0]), socket_and_state[1]
    logs.configure()
    logging.getLogger("aiohttp.server").disabled = True  # it quotes a malformed request, token and all
    server = Server(parent.ask(None), local=is_loopback(listener.getsockname()[0]))
    Thread(target=server.follow, args=[parent], daemon=True).start()
    if state:
        from newsift.web.site import add_site  # a worker's server does without its imports

        add_site(server.app, state, lambda: (server.settings, server.latest.refused_settings))
    gc.freeze()  # or a full collection, through all that has been imported, would now and then delay a page
    web.run_app(server.app, sock=listener, print=None, access_log=None, handle_signals=False)
