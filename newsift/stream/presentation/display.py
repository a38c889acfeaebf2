"""An article's parts in the form that pages and feeds show. All of them come from strangers."""

import re
import time
from datetime import UTC, datetime
from mimetypes import guess_type
from urllib.parse import quote

import jinja2
import msgspec

from newsift.records import DAY, Article, Verdict
from newsift.store.stories import COUNT_LIMIT, Stored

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
_UNKNOWN_TYPE = "application/octet-stream"
_LENGTH = re.compile(r"[0-9]{1,15}")
_WIDE = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7a3]")
# What XML forbids or a terminal obeys, and the overrides that would turn the text round them backwards.
_UNSHOWABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")
_EARLIEST_DATE = datetime(1000, 1, 1, tzinfo=UTC)


class Enclosure(msgspec.Struct, omit_defaults=True):
    url: str
    mime_type: str
    size_in_bytes: int | None = None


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
    if len(line) > length // 2 and not line.isascii():
        length -= len(_WIDE.findall(line, 0, length)) // 2  # they are twice as wide
    if len(line) <= length:
        return line
    space = line.rfind(" ", length - 30, length)
    return line[: space if space > 0 else length].rstrip(",;:. ") + "…"


def showable(text: str) -> str:
    return _UNSHOWABLE.sub("", text)


def headline(article: Article) -> str:
    if words := shortened(article.title, _LONGEST_HEADLINE) or shortened(article.text, 90):
        return words
    what = "A file" if article.enclosure else "A picture" if article.image else "A link"
    return shortened(f"{what} from {host(article.url or article.enclosure or article.image)}", 90)


def teaser(article: Article, length: int = 220) -> str:
    """The start of the text, unless the headline has said it."""
    start = shortened(article.text, length)
    return "" if start == headline(article) else start


def what_changed(verdict: Verdict) -> str:
    """One line under an update's headline: the fact that it replaces, or else the first that it adds."""
    for change in verdict.changes:
        if change.was:
            now = "" if change.now == headline(verdict.article) else f"Now: {shortened(change.now, 200)} "
            return f"{now}Was: {shortened(change.was, 200)}"
    return shortened("".join(added_sentences(verdict)[:1]), 200)


def added_sentences(verdict: Verdict) -> list[str]:
    """What an update adds, apart from its headline and the facts that it changes."""
    shown = {" ".join(verdict.article.title.split()), *(each.now for each in verdict.changes if each.was)}
    added = [change.now for change in verdict.changes] + verdict.new_sentences
    return [sentence for sentence in dict.fromkeys(added) if sentence not in shown]


def enclosures(article: Article) -> list[Enclosure]:
    given = article.extra.get("enclosures")
    found = []
    for each in given[:_MOST_ENCLOSURES] if isinstance(given, list) else ():
        if isinstance(each, dict) and (url := link(each.get("url"))):
            media_type, length = _MEDIA_TYPE.match(str(each.get("type"))), str(each.get("length"))
            size = int(length) if _LENGTH.fullmatch(length) else None
            found.append(Enclosure(url, media_type[0] if media_type else _UNKNOWN_TYPE, size))
    if not found and (url := link(article.enclosure)):
        found.append(Enclosure(url, guess_type(url.partition("?")[0])[0] or _UNKNOWN_TYPE))
    return found


def dated(stored: Stored) -> float:
    """The publisher's date if it is believable, and otherwise the arrival."""
    published = stored.verdict.article.published or _EARLIEST_DATE
    return min(published.timestamp(), stored.arrived) if published > _EARLIEST_DATE else stored.arrived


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


def templates_of(package: str) -> jinja2.Environment:
    """Its HTML and XML templates escape everything that they are given."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(package),
        autoescape=jinja2.select_autoescape(),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    filters = (
        added_sentences, ago, counted, dated, enclosures, headline, host, link, rfc3339, segment, shortened,
        teaser, what_changed,
    )  # fmt: skip
    templates.filters.update({function.__name__: function for function in filters})
    return templates
