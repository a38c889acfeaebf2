"""A feed and its items, whatever format they came in."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

import msgspec
from msgspec.structs import replace

from newsift.errors import InputError
from newsift.feeds.links import web_link
from newsift.feeds.markup import one_line
from newsift.limits import too_much_text
from newsift.media import media_key

MAX_PARSED_ITEMS = 50_000
_PICTURE_FILE = re.compile(r"\.(jpe?g|png|gif|webp|avif|svg)($|[?#])", re.IGNORECASE)
_LOGO_FILE = re.compile(r"(\b|_)(logo|favicon|placeholder)[^/]{0,40}$", re.IGNORECASE)


class FeedItem(msgspec.Struct, frozen=True):
    title: str = ""
    text: str = ""
    guid: str = ""
    link: str = ""
    published: datetime | None = None
    updated: datetime | None = None
    language: str | None = None
    author: str = ""
    enclosures: list[dict[str, Any]] = []
    pictures: Sequence[str] = ()
    """Best first."""
    source: dict[str, str] = {}
    """The `title` and `url` of the publisher that an aggregator names."""
    bodies: Sequence[str] = ()
    """All of them as written, since a record in format 1 may know the item by another than its text."""
    image: str = ""
    enclosure: str = ""
    """This and `image` are chosen by the `Feed`, which knows what its items have in common."""

    @property
    def date(self) -> datetime | None:
        return self.published or self.updated


class Feed(msgspec.Struct):
    title: str = ""
    address: str = ""
    """Where the feed says that it lives."""
    ttl: float = 0
    """Seconds that it asks to be left alone."""
    items: list[FeedItem] = []
    problems: list[str] = []
    """Why some items were left out."""
    cut_short: bool = False

    def fill(self, items: Sequence[FeedItem], logos: Iterable[str]) -> None:
        for number, item in enumerate(_with_own_media(items, logos), 1):
            if not (item.title or item.text or item.link or item.image or item.enclosure):
                if item.guid:  # without that either, nothing is lost
                    self.problems.append(f"item {number} has no title and no text")
            elif too_much_text(item.title, item.text):
                self.problems.append(f"item {number} holds over 1 MB of text")
            else:
                self.items.append(item)


def _with_own_media(items: Sequence[FeedItem], logos: Iterable[str]) -> Iterable[FeedItem]:
    """The feed's logo, or a file that most of its items share, says nothing about any one of them."""
    offered = ((*item.pictures, *(each["url"] for each in item.enclosures)) for item in items)
    keys = [{url: media_key(url) for url in urls if url} for urls in offered]
    distinct = {(i.title, i.text, frozenset(own.values())) for i, own in zip(items, keys, strict=True)}
    uses = Counter(key for *_, own in distinct for key in own)
    shared = {key for key, count in uses.items() if count > max(1, len(distinct) / 2)}
    shared.update(map(media_key, logos))
    for item, own in zip(items, keys, strict=True):
        files = [each["url"] for each in item.enclosures if not _is_picture(each)]
        pictures = [each["url"] for each in item.enclosures if _is_picture(each)] + list(item.pictures)
        pictures = [url for url in pictures if not (item.text and _LOGO_FILE.search(url.partition("?")[0]))]
        telling = {url for url, key in own.items() if key not in shared}
        image, file = (next((url for url in urls if url in telling), "") for urls in (pictures, files))
        yield replace(item, image=image, enclosure=file, pictures=())


def _is_picture(attached: dict[str, Any]) -> bool:
    return bool(attached["type"].startswith("image") or _PICTURE_FILE.search(attached["url"]))


def check_item_count(count: int) -> None:
    if count > MAX_PARSED_ITEMS:
        raise InputError(f"it has over {MAX_PARSED_ITEMS:,} items")


def enclosure(url: object, kind: object, length: object, base: str) -> dict[str, Any] | None:
    link, size = web_link(url, base), str(length).strip()
    known = size.isascii() and size.isdigit() and len(size) < 16
    return {"url": link, "type": one_line(kind, 100), "length": int(size) if known else 0} if link else None


def objects_in(value: object) -> list[dict[str, Any]]:
    """A publisher can put any type under any name."""
    return [dict(each) for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]
