"""A feed and its items, whatever format they came in."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import msgspec

from newsift.errors import InputError
from newsift.feeds.limits import MAX_PARSED_ITEMS
from newsift.feeds.links import web_link
from newsift.feeds.markup import one_line
from newsift.fields import MAX_TEXT_BYTES, AmbiguousDate, parse_date


class Item(msgspec.Struct, frozen=True):
    title: str = ""
    text: str = ""
    guid: str = ""
    link: str = ""
    published: datetime | None = None
    updated: datetime | None = None
    language: str | None = None
    author: str = ""
    enclosures: list[dict[str, Any]] = msgspec.field(default_factory=list)

    @property
    def date(self) -> datetime | None:
        return self.published or self.updated


@dataclass
class Feed:
    title: str = ""
    address: str = ""
    """Where the feed says that it lives."""
    ttl: float = 0
    """Seconds that it asks to be left alone."""
    items: list[Item] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """Why some items were left out."""
    cut_short: bool = False
    _added: int = 0

    def add(self, item: Item) -> None:
        self._added += 1
        place = f"item {self._added}"
        if not (item.title or item.text):
            if item.link or item.guid or item.enclosures:  # with none of these either, nothing is lost
                self.problems.append(f"{place} has no title and no text")
        elif len(item.title.encode()) + len(item.text.encode()) > MAX_TEXT_BYTES:
            self.problems.append(f"{place} holds over 1 MB of text")
        else:
            self.items.append(item)


def check_item_count(count: int) -> None:
    if count > MAX_PARSED_ITEMS:
        raise InputError(f"it has over {MAX_PARSED_ITEMS:,} items")


def enclosure(url: object, kind: object, length: object, base: str) -> dict[str, Any] | None:
    link, size = web_link(url, base), str(length).strip()
    known = size.isascii() and size.isdigit() and len(size) < 16
    return {"url": link, "type": one_line(kind, 100), "length": int(size) if known else 0} if link else None


def feed_date(text: str) -> datetime | None:
    """A publisher cannot be asked what it meant, so an ambiguous date is no date."""
    try:
        return parse_date(text) if text else None
    except AmbiguousDate:
        return None
