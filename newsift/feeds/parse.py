"""RSS 0.9x, 1.0 and 2.0, Atom and JSON Feed, as items of plain text."""

import re
from datetime import UTC, datetime
from io import BytesIO
from itertools import chain
from typing import Any

import feedparser

from newsift.dates import parse_date
from newsift.errors import InputError
from newsift.feeds.item import Feed, FeedItem, check_item_count, enclosure, objects_in
from newsift.feeds.json_feed import json_feed
from newsift.feeds.lenient_json import decode_json
from newsift.feeds.links import web_link
from newsift.feeds.markup import Body, decode, headline, one_line, paragraphs, read_body
from newsift.feeds.retag import ASIDE, retagged

_ROOT = re.compile(
    r"<!--.*?-->|<!--.*|<!ENTITY[^>]*|<(?:\w{1,20}:)?(rss|feed|rdf|opml|html|head|body|!doctype html)[\s>]",
    re.IGNORECASE | re.DOTALL,
)
_MISLABELLED_HTML = re.compile(r"\A<(p|div|figure)[ >]|<(a href|img src)=|</p>\s*(<p>|\Z)")
_PERIODS = {"hourly": 3600, "daily": 86_400, "weekly": 604_800}


class NotAFeed(InputError):
    """Perhaps a web page, which may name its feed."""


def parse_feed(body: bytes, base: str = "", content_type: str = "") -> Feed:
    text = decode(body, content_type).lstrip()
    if text.startswith("{"):
        return json_feed(decode_json(text), base)
    root = next((found for found in _ROOT.finditer(text) if found[1]), None)
    kind = root[1].lower() if root else ""
    if kind == "opml":
        raise InputError("it is an OPML list; give it to `newsift run --opml` or `newsift feeds import`")
    if root is None or kind not in ("rss", "feed", "rdf"):
        raise NotAFeed("it is not an RSS, Atom or JSON feed" if text else "it is empty")
    check_item_count(len(re.findall(r"<(?:\w{1,20}:)?(?:item|entry)[\s/>]", text, re.IGNORECASE)))
    # Starting at the root leaves out the DTD, so no entity is ever expanded or fetched.
    parsed = _parsed(text[root.start() :], base)
    channel = parsed.feed
    own = [link.get("href") for link in channel.get("links", []) if link.get("rel") == "self"]
    feed = Feed(headline(channel.get("title"))[:300], web_link(own[0], base) if own else "", _ttl(channel))
    feed.cut_short = bool(parsed.bozo) and not re.search(rf"</(\w+:)?{kind}\s*>", text, re.IGNORECASE)
    if not base and (base := feed.address or web_link(channel.get("link"))) and "xml:base" in text:
        parsed = _parsed(text[root.start() :], base)  # a saved feed says where it lives only once it is read
    entries = parsed.entries
    if feed.cut_short and not re.search(r"</(item|entry)>\s*(</\w*>?\s*)?$", text[-200:]):
        entries = entries[: len(re.findall(r"</(?:\w{1,20}:)?(?:item|entry)>", text))]
    if feed.cut_short and not entries:
        raise InputError("it is cut short before its first item ends")
    items = [_item(dict(entry), base, one_line(channel.get("language"), 35)) for entry in entries]
    feed.fill(items, [web_link(url, base) for url in _logos(dict(channel))])
    return feed


def _parsed(document: str, base: str) -> Any:
    base = base if "xml:base" in document else ""  # with one, feedparser joins addresses at every tag
    try:
        return feedparser.parse(
            BytesIO(retagged(document).encode(errors="replace")),
            response_headers={"content-type": "application/xml; charset=utf-8", "content-location": base},
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except Exception as error:  # its forgiving parser fails in many ways on damaged markup
        raise InputError(f"its markup is too damaged to read ({type(error).__name__})") from error


def _item(entry: dict[str, Any], base: str, language: str) -> FeedItem:
    bodies = objects_in(entry.get("content"))
    contents = [each for each in bodies if each.get("language") != ASIDE]
    asides = [each for each in bodies if each.get("language") == ASIDE]
    summaries = objects_in(entry.get("summary_detail"))
    # What is in force at its body or its title: `xml:base` and `xml:lang` are inherited.
    scope = next(iter(contents + summaries + objects_in(entry.get("title_detail"))), {})
    base = web_link(scope.get("base"), base) or base
    read = [list(map(_body, each)) for each in (contents, summaries, asides)]
    media = objects_in(entry.get("media_content"))[:100]
    links = [each for each in objects_in(entry.get("links"))[:100] if each.get("rel") == "enclosure"]
    playable = [each for each in media if each.get("type", "").startswith(("audio/", "video/"))]
    attached = (
        enclosure(each.get("href") or each.get("url"), each.get("type"), each.get("length"), base)
        for each in links or playable[:1]
    )
    stills = [m for m in media if (m.get("medium") or m.get("type") or "image").startswith("image")]
    shown = [url for body in chain(*read) for url in body.pictures]
    source = next(iter(objects_in(entry.get("source"))), {})
    source_url = web_link(source.get("href") or source.get("link"), base)
    link = web_link(entry.get("feedburner_origlink") or entry.get("link"), base)
    return FeedItem(
        title=headline(entry.get("title")),
        text=_own_text(*read),
        guid=one_line(entry.get("permalink") or entry.get("opaque_id") or entry.get("id")),
        link=link or web_link(entry.get("permalink")),
        published=_date(entry, "published") or _date(entry, "created"),
        updated=_date(entry, "updated"),
        language=one_line(entry.get("language") or scope.get("language"), 35) or language or None,
        author=one_line(entry.get("byline_name") or entry.get("byline"), 300),
        enclosures=[each for each in attached if each],
        pictures=[web_link(url, base) for url in (*(m.get("url") for m in stills), *_logos(entry), *shown)],
        source={"title": headline(source.get("title"))[:300], "url": source_url},
        bodies=[str(each.get("value")) for each in bodies + summaries],
    )


def _logos(element: dict[str, Any]) -> list[object]:
    images = objects_in(element.get("media_thumbnail")) + objects_in(element.get("image"))
    addresses = (each.get("url") or each.get("href") for each in images[:10])
    return [*addresses, element.get("logo"), element.get("icon")]


def _body(detail: dict[str, Any]) -> Body:
    value, kind = detail.get("value"), detail.get("type") or "text/html"
    if not isinstance(value, str) or not ("html" in kind or kind.startswith("text")):
        return Body("")
    return read_body(value) if "html" in kind or _MISLABELLED_HTML.search(value) else Body(paragraphs(value))


def _own_text(*read: list[Body]) -> str:
    """The content, else the summary, and a caption or blurb only where there is nothing else."""

    def length(body: Body) -> int:
        return len(body.text) - body.captions

    content, summary, aside = (max(each, key=length, default=Body("")) for each in read)
    if length(content) >= length(summary) or not summary.text:
        return content.text or summary.text or aside.text
    if length(content) <= 0 or content.text.rstrip(".… ") in summary.text:
        return summary.text
    return f"{content.text}\n\n{summary.text}"  # either may be the one that holds the news


def _date(entry: dict[str, Any], name: str) -> datetime | None:
    written, fields = entry.get(name), entry.get(f"{name}_parsed")
    if not isinstance(written, str):
        return None
    # feedparser is right, and quick, on the two standard forms. Of others it makes wild guesses.
    standard = re.fullmatch(r"\w{3}, \d\d? \w{3} \d{4} \d\d:\d\d:\d\d (GMT|[+-]\d{4})", written)
    if fields and standard and 1000 < fields[0] < 9999:
        return datetime(*fields[:5], min(fields[5], 59), tzinfo=UTC)  # type: ignore[misc]
    return parse_date(written)


def _ttl(channel: dict[str, Any]) -> float:
    def number(name: str) -> int:
        value = one_line(channel.get(name))
        return int(value) if re.fullmatch(r"[0-9]{1,9}", value) else 0

    period = _PERIODS.get(one_line(channel.get("sy_updateperiod")), 0)
    return number("ttl") * 60 or period / (number("sy_updatefrequency") or 1)
