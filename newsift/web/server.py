"""The HTTP server: access, metrics and health, and the site if there is a state folder."""

import asyncio
import gc
import logging
import os
import socket
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from newsift.child import Pipe
from newsift.config import Settings
from newsift.feeds.http.addresses import is_loopback
from newsift.stream import logs, metrics
from newsift.web import access

_SETTINGS_SECONDS = 0.2  # asking is also how the parent's death is noticed, which frees the port
_ANSWER_SECONDS = 5


class Server:
    def __init__(self, parent: Pipe, *, local: bool) -> None:
        self._parent, self._local = parent, local
        self._asking = ThreadPoolExecutor(1)  # one question at a time
        self.settings: Settings
        self.settings, self.refused_settings = self._ask("settings")
        self.app = web.Application(middlewares=[self._guard])
        self.app.add_routes([web.get("/metrics", self._metrics), web.get("/healthz", self._health)])
        self.app.on_response_prepare.append(access.add_headers)

    def follow_settings(self) -> None:
        while True:
            time.sleep(_SETTINGS_SECONDS)
            changed, self.refused_settings = self._asking.submit(self._ask, "settings").result()
            self.settings = changed or self.settings

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        access.check(request, self.settings.web.token, local=self._local)
        return await handler(request)

    async def _metrics(self, request: web.Request) -> web.Response:
        headers = {"Content-Type": "text/plain; version=0.0.4; charset=utf-8"}
        return web.Response(body=await self._in_parent(metrics.exposition), headers=headers)

    async def _health(self, request: web.Request) -> web.Response:
        trouble = await self._in_parent(partial(metrics.trouble, self.settings.web.stalled_after_seconds))
        return web.Response(status=503 if trouble else 200, text=f"{trouble or 'ok'}\n")

    async def _in_parent(self, call: Callable[[], Any]) -> Any:
        answer = asyncio.wrap_future(self._asking.submit(self._ask, call))
        try:
            return await asyncio.wait_for(answer, _ANSWER_SECONDS)
        except TimeoutError:
            raise web.HTTPServiceUnavailable(text="the judging process does not answer\n") from None

    def _ask(self, question: object) -> Any:
        try:
            return self._parent.ask(question)
        except EOFError:
            os._exit(0)


def run(parent: Pipe, socket_and_state: tuple[int, Path | None]) -> None:
    """In the child process. Early requests queue on the socket while it starts."""
    listener, state = socket.socket(fileno=socket_and_state[0]), socket_and_state[1]
    logs.configure()
    logging.getLogger("aiohttp.server").disabled = True  # it quotes a malformed request, token and all
    server = Server(parent, local=is_loopback(listener.getsockname()[0]))
    threading.Thread(target=server.follow_settings, daemon=True).start()
    if state:
        from newsift.web.site import add_site  # a worker's server does without its imports

        add_site(server.app, state, lambda: (server.settings, server.refused_settings))
    gc.freeze()  # or a full collection, through all that has been imported, would now and then delay a page
    web.run_app(server.app, sock=listener, print=None, access_log=None, handle_signals=False)
