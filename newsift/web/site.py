"""The addresses of pages and feeds, and the upkeep of the search index."""

import asyncio
import sqlite3
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from newsift.config import Settings
from newsift.errors import StateError
from newsift.index.database import Database
from newsift.index.search import SearchIndex
from newsift.stream import logs
from newsift.web import feed_health, pages
from newsift.web.address import is_loopback
from newsift.web.output_feeds import OutputFeeds
from newsift.web.rendering import templates
from newsift.web.visit import Refusal, Visit

View = Callable[[Visit], web.Response]

_STATIC = Path(__file__).parent / "static"
_INDEX_PAUSE_SECONDS = 0.3
_THREADS = 4

_log = logs.get_logger(__name__)


class Site:
    def __init__(self, get_settings: Callable[[], Settings], state: Path) -> None:
        self._get_settings = get_settings
        self._state = state
        self._search = SearchIndex(state)
        self._threads = ThreadPoolExecutor(_THREADS)

    def add_to(self, app: web.Application) -> None:
        feeds = OutputFeeds()
        views: dict[str, View] = {
            "/": pages.home,
            "/channels/{channel:[^/]+}.{format:atom|json}": partial(feeds.answer, delivered=True),
            "/channels/{channel:[^/]+}/held-back.{format:atom|json}": partial(feeds.answer, delivered=False),
            "/channels/{channel:[^/]+}": pages.channel,
            "/channels/{channel:[^/]+}/held-back": pages.held_back,
            "/stories/{story}": pages.story,
            "/stories/{story}/repeats": pages.repeats,
            "/verdicts/{verdict}": pages.verdict,
            "/search": partial(pages.search, index=self._search),
            "/feeds": feed_health.page,
            "/{anything:.+}": _not_found,
        }
        app.router.add_get("/{file:style.css|icon.svg}", _static)
        for path, view in views.items():
            app.router.add_get(path, self._handler(view))
        threading.Thread(target=self._keep_search_up, daemon=True).start()

    def _handler(self, view: View) -> Handler:
        async def handle(request: web.Request) -> web.Response:
            response = await asyncio.wrap_future(self._threads.submit(self._answer, view, request))
            if response.status == 200 and not is_loopback(request.remote or ""):
                response.enable_compression()
            return response

        return handle

    def _answer(self, view: View, request: web.Request) -> web.Response:
        try:
            with closing(Database(self._state, judging=False)) as database:
                database.sql.execute("BEGIN")  # one view of the store, whatever is committed meanwhile
                visit = Visit(request, self._get_settings(), database)
                try:
                    return view(visit)
                except Refusal as refusal:
                    response = visit.page("refusal.html", refusal=refusal)
                    response.set_status(refusal.status)
                    return response
        except Exception:
            _log.exception("a page failed", path=request.path)
            return web.Response(status=500, text="This page failed; newsift's log says why.\n")

    def _keep_search_up(self) -> None:
        for name in templates.list_templates():
            templates.get_template(name)  # so that the first visitor does not wait for them to compile
        while True:
            try:
                with closing(Database(self._state, judging=False)) as database:
                    while True:
                        if not self._search.keep_up(database):
                            time.sleep(_INDEX_PAUSE_SECONDS)
            except (StateError, sqlite3.Error, OSError) as error:
                _log.warning("the search index could not be brought up to date", error=str(error))
                time.sleep(30)


async def _static(request: web.Request) -> web.FileResponse:
    return web.FileResponse(_STATIC / request.match_info["file"])


def _not_found(visit: Visit) -> web.Response:
    raise Refusal(404, "No such page", "Check the address, or search for the article.")
