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
from pathlib import Path
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from newsift.child import Pipe
from newsift.config import Settings
from newsift.feeds.http.addresses import is_loopback
from newsift.stream import logs
from newsift.web import access

_SETTINGS_SECONDS = 0.2  # asking is also how the parent's death is noticed, which frees the port
_ANSWER_SECONDS = 5
_METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8"


class Server:
    def __init__(self, ask: Callable[[str], Any], *, local: bool) -> None:
        self._ask = ask
        self._local = local
        self._asking = ThreadPoolExecutor(1)
        self.settings: Settings = ask("settings")
        self.refused_settings = ""

    def follow_settings(self) -> None:
        while True:
            time.sleep(_SETTINGS_SECONDS)
            self.settings = self._ask("settings") or self.settings
            self.refused_settings = self._ask("refused settings")

    def application(self) -> web.Application:
        app = web.Application(middlewares=[self._guard])
        app.router.add_get("/metrics", self._metrics)
        app.router.add_get("/healthz", self._health)
        app.on_response_prepare.append(self._add_headers)
        return app

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        token = self.settings.web.token
        if token is None and not self._local:
            raise web.HTTPForbidden(
                text="The token was taken out of the settings, and this address needs one.\n"
            )
        if token is None:
            access.check_host(request)
        elif request.path not in ("/healthz", "/style.css", "/icon.svg"):
            access.check_token(request, token)
        return await handler(request)

    async def _add_headers(self, request: web.Request, response: web.StreamResponse) -> None:
        for name, value in access.HEADERS.items():
            if name not in access.WITH_PICTURES or name not in response.headers:
                response.headers[name] = value

    async def _metrics(self, request: web.Request) -> web.Response:
        return web.Response(body=await self._answer("metrics"), headers={"Content-Type": _METRICS_TYPE})

    async def _health(self, request: web.Request) -> web.Response:
        if trouble := await self._answer("trouble"):
            raise web.HTTPServiceUnavailable(text=f"{trouble}\n")
        return web.Response(text="ok\n")

    async def _answer(self, question: str) -> Any:
        try:
            async with asyncio.timeout(_ANSWER_SECONDS):
                return await asyncio.wrap_future(self._asking.submit(self._ask, question))
        except TimeoutError:
            raise web.HTTPServiceUnavailable(text="the judging process does not answer\n") from None


def run(listener: socket.socket, state: Path | None, parent: Pipe) -> None:
    one_question = threading.Lock()

    def ask(question: str) -> Any:
        try:
            with one_question:
                return parent.ask(question)
        except EOFError:
            os._exit(0)

    logs.configure()
    # Its report of a malformed request quotes the request, token and all.
    logging.getLogger("aiohttp.server").disabled = True
    server = Server(ask, local=is_loopback(listener.getsockname()[0]))
    threading.Thread(target=server.follow_settings, daemon=True).start()
    app = server.application()
    if state:
        from newsift.web.site import Site  # a worker's server does without its imports

        Site(lambda: server.settings, lambda: server.refused_settings, state).add_to(app)
    gc.freeze()  # or a full collection, through all that has been imported, would now and then delay a page
    web.run_app(app, sock=listener, print=None, access_log=None, handle_signals=False)
