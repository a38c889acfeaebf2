"""The addresses of pages, buttons and feeds, and the upkeep of the search index."""

import asyncio
import math
import re
import sqlite3
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

from aiohttp import web
from aiohttp.typedefs import Handler

from newsift.config import Settings
from newsift.errors import StateError
from newsift.feeds.http.addresses import is_loopback
from newsift.store.database import Database
from newsift.store.search import SearchIndex
from newsift.stream import logs
from newsift.web import access, buttons, pages, problems
from newsift.web.output_feeds import DigestFeeds, OutputFeeds
from newsift.web.visit import Refusal, Visit, quoted, templates

View = Callable[[Visit], web.Response]

_STATIC = Path(__file__).parent / "static"
_INDEX_PAUSE_SECONDS = 0.3
_PROBLEMS_SECONDS = 5
_THREADS = 4
_OWN_ADDRESS = re.compile(r"/(?!/)[\w%/.~?&=+-]*", re.ASCII)

_log = logs.get_logger(__name__)


class Site:
    def __init__(
        self, get_settings: Callable[[], Settings], refused_settings: Callable[[], str], state: Path
    ) -> None:
        self._get_settings = get_settings
        self._refused_settings = refused_settings
        self._state = state
        self._search = SearchIndex(state)
        access.form_key(None, state)  # made before several threads can ask for it at once
        self._problem_count = -math.inf, 0
        self._threads = ThreadPoolExecutor(_THREADS)

    def add_to(self, app: web.Application) -> None:
        feeds = OutputFeeds()
        views: dict[str, View] = {
            "/": pages.home,
            "/channels/{channel:[^/]+}.{format:atom|json}": partial(feeds.answer, delivered=True),
            "/channels/{channel:[^/]+}/held-back.{format:atom|json}": partial(feeds.answer, delivered=False),
            "/channels/{channel:[^/]+}/digest.{format:atom|json}": DigestFeeds().answer,
            "/channels/{channel:[^/]+}": pages.channel,
            "/channels/{channel:[^/]+}/latest": pages.latest,
            "/channels/{channel:[^/]+}/corrections": pages.corrections,
            "/channels/{channel:[^/]+}/held-back": pages.held_back,
            "/stories/{story}": pages.story,
            "/stories/{story}/repeats": pages.repeats,
            "/verdicts/{verdict}": pages.verdict,
            "/search": partial(pages.search, index=self._search),
            "/feeds": problems.feeds_page,
            "/problems": partial(problems.page, refused_settings=self._refused_settings),
            "/{anything:.+}": _not_found,
        }
        presses: dict[str, buttons.Button] = {
            "/stories/{story}/mute": buttons.mute,
            "/stories/{story}/unmute": buttons.unmute,
            "/verdicts/{verdict}/wanted": buttons.wanted,
            "/verdicts/{verdict}/knew": buttons.knew,
            "/verdicts/{verdict}/withdraw": buttons.withdraw,
            "/feeds/poll": buttons.poll,
        }
        for path, button in presses.items():
            app.router.add_post(path, self._form_handler(button))
        app.router.add_get("/{file:style.css|icon.svg}", _static)
        for path, view in views.items():
            app.router.add_get(path, self._handler(view))
        threading.Thread(target=self._keep_search_up, daemon=True).start()

    def _handler(self, view: View) -> Handler:
        async def handle(request: web.Request) -> web.Response:
            response = await asyncio.wrap_future(self._threads.submit(self._answer, view, request))
            if response.status == 200 and not is_loopback(request.remote):
                response.enable_compression()
            return response

        return handle

    def _form_handler(self, button: buttons.Button) -> Handler:
        async def handle(request: web.Request) -> web.StreamResponse:
            form = dict(parse_qsl((await request.read()).decode(errors="replace")))
            return await self._handler(partial(_press, button=button, form=form))(request)

        return handle

    def _answer(self, view: View, request: web.Request) -> web.Response:
        settings = self._get_settings()
        try:
            with closing(Database(self._state, judging=False)) as database, database.snapshot():
                form_key = access.form_key(settings.web.token, self._state)
                visit = Visit(request, settings, database, self._state, form_key, self._count_problems)
                try:
                    return view(visit)
                except Refusal as refusal:
                    response = visit.page("refusal.html", refusal=refusal)
                    response.set_status(refusal.status)
                    return response
        except StateError as error:
            _log.error("a page failed", path=request.path, error=str(error))
            return web.Response(status=500, text=f"This page failed: {error}\n")
        except Exception:
            _log.exception("a page failed", path=request.path)
            return web.Response(status=500, text="This page failed; newsift's log says why.\n")

    def _count_problems(self, visit: Visit) -> int:
        """Every page shows it, and it takes reading every feed's record, so it may be a moment old."""
        counted_at, count = self._problem_count
        if time.monotonic() - counted_at > _PROBLEMS_SECONDS or visit.request.path == "/problems":
            count = len(problems.find(visit, self._refused_settings()))
            self._problem_count = time.monotonic(), count
        return count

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


def _press(visit: Visit, button: buttons.Button, form: buttons.Form) -> web.Response:
    if not access.is_own_form(visit.request, form.get("key", ""), visit.form_key):
        advice = "The form came from another site, or from before the token changed. Reload the page."
        raise Refusal(403, "Nothing was changed", advice)
    done = button(visit, form)
    back = form["back"] if _OWN_ADDRESS.fullmatch(form.get("back", "")) else "/"
    return web.Response(
        status=303, headers={"Location": f"{back}{'&' if '?' in back else '?'}{urlencode(done)}"}
    )


async def _static(request: web.Request) -> web.FileResponse:
    return web.FileResponse(_STATIC / request.match_info["file"])


def _not_found(visit: Visit) -> web.Response:
    raise Refusal(404, "No such page", f"There is none at {quoted(visit.request.path)}.")
