"""One request, with what is needed to answer it."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import urlencode

from aiohttp import web

from newsift.config import Settings
from newsift.records import DAY, Verdict, Wanted, stable_id
from newsift.store.database import Database
from newsift.store.mutes import unmuted_stories
from newsift.store.requests import Requests
from newsift.store.stories import EVERY_KIND, NEWEST, Stored
from newsift.stream.presentation import display
from newsift.stream.presentation.cards import Names
from newsift.training.feedback import answers
from newsift.web import access, highlight

templates = display.templates_of("newsift.web")
templates.globals.update(kind_labels=display.KIND_LABELS, highlight=highlight)

_LONGEST_ECHO = 100
_MARK = re.compile(r"([0-9a-f]{8})-([0-9]{1,18})")
_MOST_MARKS = 100


def render(template: str, **values: object) -> str:
    return display.showable(templates.get_template(template).render(values))


class Refusal(Exception):
    """Shown to the visitor as a page."""

    def __init__(self, status: int, title: str, advice: str) -> None:
        self.status, self.title, self.advice = status, title, advice


def quoted(given: str) -> str:
    """Part of an address or a form, for a refusal to name."""
    return f"“{display.shortened(given, _LONGEST_ECHO)}”"


@dataclass
class Visit:
    request: web.Request
    form: dict[str, str]
    form_key: str
    settings: Settings
    refused_settings: str
    state: Path
    database: Database
    since: int | None = None
    """Where in the log the visitor's last visit ended. The page's own links carry it on."""

    def __post_init__(self) -> None:
        self.stories, self.names = unmuted_stories(self.database), Names(self.settings, self.database)
        self.requests, self.format = Requests(self.database), self.request.match_info.get("format", "")
        # Loading a picture tells a stranger's server who reads what, so it waits to be asked for.
        self.shows_pictures = self.settings.web.show_pictures or self.request.query.get("pictures") == "1"
        # Cookies ignore the port, and one machine may serve several state folders.
        self._cookie = f"newsift-{stable_id(str(self.state.resolve()))[:8]}"
        marks = _MARK.findall(self.request.cookies.get(self._cookie, ""))
        self._marks = {key: int(seq) for key, seq in marks}

    @cached_property
    def answers(self) -> dict[str, bool]:
        """By verdict id, whether the reader wanted the article."""
        return answers(self.state)

    @cached_property
    def way_back(self) -> str:
        """Where a button on this page leads afterwards."""
        return self.request.rel_url.raw_path + self.address().rstrip("?")

    @cached_property
    def channels(self) -> list[str]:
        """Those in the settings, then any others that have verdicts."""
        enabled = (name for name, channel in self.settings.channels.items() if channel.enabled)
        return list(dict.fromkeys([*enabled, *self.database.channels_in("verdicts")]))

    def channel(self, name: str | None = None) -> str:
        """The one given, the one in the address, or else the only one."""
        name = name or self.request.match_info.get("channel") or self.channels[0]
        if not (name in self.settings.channels or name in self.channels):
            raise Refusal(404, "No such channel", f"None is named {quoted(name)}. The front page lists them.")
        return name

    def story(self) -> str:
        """The present id of the story in the address."""
        given = self.request.match_info["story"]
        if not self.stories.count(story := self.stories.present_id(given), EVERY_KIND):
            raise self._gone("story", given)
        return story

    def verdict(self) -> Stored:
        given = self.request.match_info["verdict"]
        if not (stored := self.stories.by_id(given)):
            raise self._gone("article", given)
        return stored

    def delivered_later(self, held: Verdict) -> bool:
        return bool(self.stories.by_id(Wanted(held.id).delivery_id)) or self.requests.is_waiting(held.id)

    def before(self) -> int:
        """Where in the log a page starts."""
        return self.number("before") or NEWEST

    def number(self, name: str) -> int | None:
        given = self.request.query.get(name, "")
        if given and not (given.isdecimal() and len(given) < 19):
            raise Refusal(400, "No such page", f"The address's “{name}” is no number: {quoted(given)}.")
        return int(given) if given else None

    def address(self, path: str | None = None, **changes: object) -> str:
        """Another page's with what carries over to it, or this page's as a query. None leaves a part out."""
        kept = ("pictures",) if path else ("pictures", "q", "channel", "before", "skip")
        query = {name: self.request.query.get(name) for name in kept} | {"since": self.since} | changes
        encoded = urlencode({name: value for name, value in query.items() if value is not None})
        return path if path and not encoded else f"{path or ''}?{encoded}"

    def site_url(self) -> str:
        public = self.settings.web.public_url
        return str(public or f"{self.request.scheme}://{self.request.host}").rstrip("/")

    def page(self, template: str, status: int = 200, **values: object) -> web.Response:
        shared = {"visit": self, "query": self.request.query, "settings": self.settings, "channel": None}
        text = render(template, **shared | values)
        headers = access.WITH_PICTURES if self.shows_pictures else {}
        return web.Response(text=text, status=status, content_type="text/html", headers=headers)

    def last_visit(self, channel: str) -> int | None:
        """Where in the log the channel stood when this browser last looked. A cookie keeps it."""
        return self._marks.get(stable_id(channel)[:8])

    def note_visit(self, channel: str, response: web.Response) -> None:
        marks, key = self._marks, stable_id(channel)[:8]
        marks.pop(key, None)
        marks[key] = self.stories.last_seq()
        value = ".".join(f"{key}-{seq}" for key, seq in list(marks.items())[-_MOST_MARKS:])
        response.set_cookie(self._cookie, value, max_age=int(365 * DAY), httponly=True, samesite="Lax")

    def _gone(self, what: str, given: str) -> Refusal:
        kept = f"Articles are kept for {self.settings.keep_verdicts_days:g} days."
        return Refusal(404, f"No such {what}", f"None has the id {quoted(given)}. {kept}")
