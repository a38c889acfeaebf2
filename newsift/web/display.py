"""An article's parts in the form that pages and feeds show. All of them come from strangers."""

import re
import time
from datetime import UTC, datetime
from typing import NamedTuple
from urllib.parse import quote

from newsift.config import Settings
from newsift.index.stories import COUNT_LIMIT, Stored
from newsift.records import DAY, Article, Verdict
from newsift.text.words import HAN

KIND_LABELS = {
    "new": "New",
    "update": "Update",
    "redundant": "Repeat",
    "duplicate": "Copy",
    "off_topic": "Off topic",
}

_LONGEST_HEADLINE = 300
_LONGEST_LINK = 4000
_MOST_ENCLOSURES = 10
_HTTP = re.compile(r"https?://(?:[^/?#\\]*@)?(\[[\da-f:.]+\]|[^\s/?#\\:@]+)", re.IGNORECASE)
_MEDIA_TYPE = re.compile(r"[\w.+-]{1,60}/[\w.+-]{1,80}", re.ASCII)
_LENGTH = re.compile(r"[0-9]{1,15}")
_EARLIEST_DATE = datetime(1000, 1, 1, tzinfo=UTC)


class Enclosure(NamedTuple):
    url: str
    type: str
    length: int | None


def link(url: object) -> str | None:
    """The URL if it is HTTP(S), and otherwise nothing."""
    if not isinstance(url, str) or len(url) > _LONGEST_LINK or not _HTTP.match(url := url.strip()):
        return None
    return url if url.isprintable() and " " not in url else quote(url, "%/:?#[]@!$&'()*+,;=")


def host(url: str | None) -> str:
    found = _HTTP.match(url.strip()) if url else None
    return found[1].lower().removeprefix("www.") if found else ""


def shortened(text: str, length: int) -> str:
    """On one line, and cut at a word if it can be."""
    line = " ".join(text.lstrip()[: length * 3].split())
    if not line.isascii():
        length -= len(HAN.findall(line, 0, length)) // 2  # they are twice as wide
    if len(line) <= length:
        return line
    space = line.rfind(" ", length - 30, length)
    return line[: space if space > 0 else length].rstrip(",;:. ") + "…"


def headline(article: Article) -> str:
    return shortened(article.title, _LONGEST_HEADLINE) or shortened(article.text, 90)


def outlet(article: Article, settings: Settings) -> str:
    """Never a feed's whole URL, which may hold a key."""
    feed, name = settings.feed(article.feed), article.feed or ""
    if feed and feed.title:
        return shortened(feed.title, 60)
    return shortened(name if name and "/" not in name else host(article.url) or host(name), 60)


def added_sentences(verdict: Verdict) -> list[str]:
    """What an update adds, apart from its headline and the facts that it changes."""
    shown = {
        " ".join(verdict.article.title.split()),
        *(change.now for change in verdict.changes if change.was),
    }
    added = [change.now for change in verdict.changes] + verdict.new_sentences
    return [sentence for sentence in dict.fromkeys(added) if sentence not in shown]


def enclosures(article: Article) -> list[Enclosure]:
    given = article.extra.get("enclosures")
    found = []
    for each in given[:_MOST_ENCLOSURES] if isinstance(given, list) else ():
        if isinstance(each, dict) and (url := link(each.get("url"))):
            media_type, length = _MEDIA_TYPE.match(str(each.get("type"))), str(each.get("length"))
            size = int(length) if _LENGTH.fullmatch(length) else None
            found.append(Enclosure(url, media_type[0] if media_type else "application/octet-stream", size))
    return found


def dated(stored: Stored) -> float:
    """The publisher's date if it is believable, and otherwise the arrival."""
    published = stored.verdict.article.published
    return (
        min(published.timestamp(), stored.arrived)
        if published and published > _EARLIEST_DATE
        else stored.arrived
    )


def rfc3339(moment: float) -> str:
    return datetime.fromtimestamp(int(moment), UTC).isoformat().replace("+00:00", "Z")


def ago(moment: float) -> str:
    """Within a day of now it is relative; beyond, a date in the server's time zone."""
    seconds = time.time() - moment
    if abs(seconds) < 60:
        return "just now" if seconds >= 0 else "soon"
    if abs(seconds) < DAY:
        span = f"{abs(seconds) // 60:.0f} min" if abs(seconds) < 3600 else f"{abs(seconds) // 3600:.0f} h"
        return f"{span} ago" if seconds > 0 else f"in {span}"
    local = datetime.fromtimestamp(moment, UTC).astimezone()
    return f"{local.day} {local:%b}, {local:%H:%M}" if seconds < 300 * DAY else f"{local.day} {local:%b %Y}"


def counted(count: int, noun: str) -> str:
    """For counts that stop at `COUNT_LIMIT`."""
    return f"{count:,}{'+' * (count >= COUNT_LIMIT)} {noun}{'s' * (count != 1)}"


def segment(name: str) -> str:
    """A name as one part of a path."""
    return quote(name, safe="")
