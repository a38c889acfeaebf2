"""One request, with what is needed to answer it."""

from functools import partial
from typing import NamedTuple

from aiohttp import web

from newsift.config import Settings
from newsift.index.database import Database
from newsift.index.stories import NEWEST, Stories
from newsift.web import display
from newsift.web.rendering import render


class Refusal(Exception):
    """Shown to the visitor as a page."""

    def __init__(self, status: int, title: str, advice: str) -> None:
        self.status, self.title, self.advice = status, title, advice


class Visit(NamedTuple):
    request: web.Request
    settings: Settings
    database: Database

    @property
    def stories(self) -> Stories:
        return Stories(self.database)

    def channels(self) -> list[str]:
        """Those in the settings, then any others that have verdicts."""
        enabled = (name for name, channel in self.settings.channels.items() if channel.enabled)
        return list(dict.fromkeys([*enabled, *self.database.channels_in("verdicts")]))

    def channel(self) -> str:
        name = self.request.match_info["channel"]
        if not (name in self.settings.channels or self.stories.has_channel(name)):
            raise Refusal(404, "No such channel", "The front page lists the channels.")
        return name

    def before(self) -> int:
        """Where in the log a page starts."""
        return self.number("before") or NEWEST

    def number(self, name: str) -> int | None:
        given = self.request.query.get(name, "")
        if given and not (given.isdecimal() and len(given) < 19):
            raise Refusal(400, "No such page", f"In the address, “{name}” must be a number.")
        return int(given) if given else None

    def page(self, template: str, **values: object) -> web.Response:
        outlet = partial(display.outlet, settings=self.settings)
        shared = {"query": self.request.query, "settings": self.settings, "outlet": outlet, "channel": None}
        return web.Response(text=render(template, **shared | values), content_type="text/html")
