"""RSS 0.9x, 1.0 and 2.0, Atom and JSON Feed, as items of plain text."""

import re
from datetime import UTC, datetime
from io import BytesIO
from typing import Any

import feedparser

from newsift.errors import InputError
from newsift.feeds.item import Feed, Item, check_item_count, enclosure, feed_date
from newsift.feeds.json_feed import json_feed
from newsift.feeds.links import web_link
from newsift.feeds.markup import decode, headline, html_to_text, one_line, paragraphs
from newsift.fields import decode_json

_ROOT = re.compile(r"<(?:\w{1,20}:)?(rss|feed|rdf|opml|html|head|body|!doctype html)[\s>]", re.IGNORECASE)
# feedparser takes quadratic time over an item's keywords, and newsift has no use for them.
_KEYWORD_TAG = re.compile(r"<(/?)(?:\w{1,20}:)?(?:category|subject|keywords|tags)(?=[\s/>])")
_PERIODS = {"hourly": 3600, "daily": 86_400, "weekly": 604_800}


class NotAFeed(InputError):
    """Perhaps a web page, which may name its feed."""


def parse_feed(body: bytes, base: str = "", content_type: str = "") -> Feed:
    text = decode(body, content_type).lstrip()
    if text.startswith("{"):
        return json_feed(decode_json(text), base)
    root = _ROOT.search(text)
    kind = root[1].lower() if root else ""
    if kind == "opml":
        raise InputError(
            "it is an OPML list of feeds; give it to `newsift run --opml` or `newsift feeds import`"
        )
    if root is None or kind not in ("rss", "feed", "rdf"):
        raise NotAFeed("it is not an RSS, Atom or JSON feed" if text else "it is empty")
    check_item_count(len(re.findall(r"<(?:\w{1,20}:)?(?:item|entry)[\s/>]", text, re.IGNORECASE)))
    try:
        # Starting at the root leaves out the DTD, so no entity is ever expanded or fetched.
        parsed = feedparser.parse(
            BytesIO(_KEYWORD_TAG.sub(r"<\1unused", text[root.start() :]).encode(errors="replace")),
            response_headers={"content-type": "application/xml; charset=utf-8"},
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except Exception as error:  # its forgiving parser fails in many ways on damaged markup
        raise InputError(f"its markup is too damaged to read ({type(error).__name__})") from error
    channel = parsed.feed
    own = [link.get("href") for link in channel.get("links", []) if link.get("rel") == "self"]
    feed = Feed(headline(channel.get("title"))[:300], web_link(own[0], base) if own else "", _ttl(channel))
    feed.cut_short = bool(parsed.bozo) and not re.search(rf"</(\w+:)?{kind}\s*>", text, re.IGNORECASE)
    entries = parsed.entries
    if feed.cut_short and not re.search(r"</(item|entry)>\s*(</\w*>?\s*)?$", text[-200:]):
        entries = entries[: len(re.findall(r"</(?:\w{1,20}:)?(?:item|entry)>", text))]
    if feed.cut_short and not entries:
        raise InputError("it is cut short before its first item ends")
    base = base or feed.address or web_link(channel.get("link"))
    for entry in entries:
        feed.add(_item(dict(entry), base, one_line(channel.get("language"), 35)))
    return feed


def _item(entry: dict[str, Any], base: str, language: str) -> Item:
    bodies = [*entry.get("content", []), entry.get("summary_detail") or {"value": entry.get("summary", "")}]
    links = [dict(link) for link in entry.get("links", [])]
    attached = (
        enclosure(link.get("href"), link.get("type"), link.get("length"), base)
        for link in links[:100]
        if link.get("rel") == "enclosure"
    )
    # feedparser offers any GUID as the link, and one such as `post-7` is not a relative address.
    guid_as_link = entry.get("link") == entry.get("id") and not any(
        link.get("rel") == "alternate" for link in links
    )
    return Item(
        title=headline(entry.get("title")),
        text=max(map(_text, bodies), key=len),
        guid=one_line(entry.get("id")),
        link=web_link(entry.get("feedburner_origlink") or entry.get("link"), "" if guid_as_link else base),
        published=_date(entry, "published") or _date(entry, "created"),
        updated=_date(entry, "updated"),
        language=one_line(entry.get("language") or bodies[0].get("language"), 35) or language or None,
        author=one_line(entry.get("author"), 300),
        enclosures=[each for each in attached if each],
    )


def _text(body: dict[str, Any]) -> str:
    value, kind = body.get("value"), body.get("type") or "text/html"
    if not isinstance(value, str) or not ("html" in kind or kind.startswith("text")):
        return ""
    return html_to_text(value) if "html" in kind or re.search(r"</(p|a|div)>", value) else paragraphs(value)


def _date(entry: dict[str, Any], name: str) -> datetime | None:
    written, fields = entry.get(name), entry.get(f"{name}_parsed")
    if not isinstance(written, str):
        return None
    # feedparser is right, and quick, on the two standard forms. Of others it makes wild guesses.
    standard = re.fullmatch(r"\w{3}, \d\d? \w{3} \d{4} \d\d:\d\d:\d\d (GMT|[+-]\d{4})", written)
    if fields and standard and 1000 < fields[0] < 9999:
        return datetime(*fields[:5], min(fields[5], 59), tzinfo=UTC)  # type: ignore[misc]
    return feed_date(written)


def _ttl(channel: dict[str, Any]) -> float:
    def number(name: str) -> int:
        value = one_line(channel.get(name))
        return int(value) if re.fullmatch(r"[0-9]{1,9}", value) else 0

    period = _PERIODS.get(one_line(channel.get("sy_updateperiod")), 0)
    return number("ttl") * 60 or period / (number("sy_updatefrequency") or 1)
