"""Where in the log each channel stood at a browser's last visit. The browser keeps it, in a cookie."""

import re

from aiohttp import web

from newsift.records import DAY, stable_id
from newsift.store.verdicts import VerdictLog
from newsift.web.visit import Visit

_MARK = re.compile(r"([0-9a-f]{8})-([0-9]{1,18})")
_MOST_CHANNELS = 100
_KEPT_SECONDS = int(365 * DAY)


def last_visit(visit: Visit, channel: str) -> int | None:
    return _marks(visit).get(_key(channel))


def note_visit(visit: Visit, channel: str, response: web.Response) -> None:
    marks = _marks(visit)
    marks.pop(_key(channel), None)
    marks[_key(channel)] = VerdictLog(visit.database).last_seq()
    value = ".".join(f"{key}-{seq}" for key, seq in list(marks.items())[-_MOST_CHANNELS:])
    response.set_cookie(_name(visit), value, max_age=_KEPT_SECONDS, httponly=True, samesite="Lax")


def _marks(visit: Visit) -> dict[str, int]:
    return {key: int(seq) for key, seq in _MARK.findall(visit.request.cookies.get(_name(visit), ""))}


def _name(visit: Visit) -> str:
    """Cookies ignore the port, and one machine may serve several state folders."""
    return f"newsift-{_key(str(visit.state.resolve()))}"


def _key(name: str) -> str:
    return stable_id(name)[:8]
