"""The addresses of pages, buttons and feeds, and the upkeep of the search index."""

import asyncio
import sqlite3
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from urllib.parse import parse_qsl

from aiohttp import web

from newsift.config import Settings
from newsift.errors import StateError
from newsift.feeds.http.addresses import is_loopback
from newsift.store import search
from newsift.store.database import Database
from newsift.stream.logs import log
from newsift.web import access, buttons, output_feeds, pages, problems
from newsift.web.visit import Refusal, Visit, templates

View = Callable[[Visit], web.Response]

_CHANNEL, _FORMAT = "/channels/{channel:[^/]+}", "{format:atom|json}"
_PAGES: dict[str, View] = {
    "/": pages.home,
    f"{_CHANNEL}.{_FORMAT}": partial(output_feeds.articles, delivered=True),
    f"{_CHANNEL}/held-back.{_FORMAT}": partial(output_feeds.articles, delivered=False),
    f"{_CHANNEL}/digest.{_FORMAT}": output_feeds.digests,
    _CHANNEL: pages.front,
    f"{_CHANNEL}/latest": pages.latest,
    f"{_CHANNEL}/corrections": pages.corrections,
    f"{_CHANNEL}/held-back": pages.held_back,
    "/stories/{story}": pages.story,
    "/stories/{story}/repeats": pages.repeats,
    "/verdicts/{verdict}": pages.verdict,
    "/search": pages.search,
    "/feeds": problems.feeds_page,
    "/problems": problems.page,
    "/{anything:.+}": pages.not_found,
}
_BUTTONS = {
    "/stories/{story}/mute": buttons.mute,
    "/stories/{story}/unmute": buttons.unmute,
    "/verdicts/{verdict}/wanted": buttons.wanted,
    "/verdicts/{verdict}/knew": buttons.knew,
    "/verdicts/{verdict}/withdraw": buttons.withdraw,
    "/feeds/poll": buttons.poll,
}


def add_site(app: web.Application, state: Path, in_force: Callable[[], tuple[Settings, str]]) -> None:
    """`in_force` gives the settings, and why their file is not in use if it is not."""
    secret = access.kept_secret(state / "forms.key")
    threads = ThreadPoolExecutor(4)

    def answer(view: View, request: web.Request, form: dict[str, str]) -> web.Response:
        settings, refusal = in_force()
        with closing(Database(state, judging=False)) as database, database.snapshot():
            key = access.form_key(settings.web.token, secret)
            visit = Visit(request, form, key, settings, refusal, state, database)
            try:
                visit.since = visit.number("since")
                return view(visit)
            except Refusal as error:
                return visit.page("refusal.html", error.status, refusal=error)

    async def handle(view: View, request: web.Request) -> web.Response:
        form = dict(parse_qsl((await request.read()).decode(errors="replace")))
        try:
            response = await asyncio.wrap_future(threads.submit(answer, view, request, form))
        except Exception as error:
            log.exception("a page failed", path=request.path)
            cause = error if isinstance(error, StateError) else "newsift's log says why."
            return web.Response(status=500, text=f"This page failed: {cause}\n")
        if response.status == 200 and not is_loopback(request.remote):
            response.enable_compression()
        return response

    for path, button in _BUTTONS.items():
        app.router.add_post(path, partial(handle, partial(buttons.press, button)))
    app.router.add_get("/{file:style.css|icon.svg}", _static)
    for path, view in _PAGES.items():
        app.router.add_get(path, partial(handle, view))
    threading.Thread(target=_keep_search_up, args=[state], daemon=True).start()


async def _static(request: web.Request) -> web.FileResponse:
    return web.FileResponse(Path(__file__).parent / "static" / request.match_info["file"])


def _keep_search_up(state: Path) -> None:
    for name in templates.list_templates():
        templates.get_template(name)  # so that the first visitor does not wait for them to compile
    while True:
        try:
            with closing(Database(state, judging=False)) as database:
                while True:
                    time.sleep(0 if search.keep_up(database) else 0.3)
        except (StateError, sqlite3.Error, OSError) as error:
            log.warning("the search index could not be brought up to date", error=str(error))
            time.sleep(30)
