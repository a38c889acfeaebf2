"""Which items of a feed have been met before. Neither the GUID nor the link is trusted alone."""

import hashlib
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from itertools import combinations, product
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import replace

from newsift.feeds.item import FeedItem
from newsift.feeds.links import link_key, web_link
from newsift.feeds.markup import paragraphs, read_html
from newsift.feeds.record import KnownItem
from newsift.media import media_key
from newsift.records import stable_id

_ANY_MEDIA = "*"
_every_mark = attrgetter("guid", "link", "content", "dated", "media")


class ItemSeen(NamedTuple):
    item: FeedItem
    now: KnownItem
    before: KnownItem | None
    """The same item at an earlier poll."""


# Two of these marks agreeing make an edit, provided that they single out one item.
_EDIT_MARKS = list(combinations(("guid", "link", "title", "dated"), 2))


def identify(
    feed: str, items: Sequence[FeedItem], known: Sequence[KnownItem], *, repeats_matter: bool = False
) -> list[ItemSeen]:
    """One sighting for each distinct item, in the feed's order.

    With `repeats_matter`, as for an alert feed, the same text under a new GUID is always a new item.
    """
    distinct = _Copies(repeats_matter)
    marked: list[tuple[FeedItem, KnownItem]] = []
    for item in items:
        marks = _marks(item)
        if distinct.find(marks, same_document=True) is None:
            distinct.add(marks)
            marked.append((item, marks))

    known = _reread(known, marked)
    before: dict[int, KnownItem] = {}
    unclaimed = {each.id: each for each in known}

    def pair(find: Callable[[KnownItem], KnownItem | None]) -> None:
        for at, (_, marks) in enumerate(marked):
            if at not in before and (found := find(marks)) and unclaimed.pop(found.id, None):
                before[at] = found

    exact = {_every_mark(each): each for each in known}
    pair(lambda marks: exact.get(_every_mark(marks)))
    pair(lambda marks: exact.get(_every_mark(replace(marks, media=None))))
    copies = _Copies(repeats_matter)
    for each in reversed(unclaimed.values()):
        copies.add(each)
    pair(copies.find)
    for names in _EDIT_MARKS:
        if len(before) < len(marked) and unclaimed:
            left = [marks for at, (_, marks) in enumerate(marked) if at not in before]
            pair(_by_marks(names, left, list(unclaimed.values()), repeats_matter))

    taken = {each.id for each in known}
    sightings = []
    for at, (item, marks) in enumerate(marked):
        article_id = before[at].id if at in before else _new_id(feed, marks, taken)
        sightings.append(ItemSeen(item, replace(marks, id=article_id), before.get(at)))
    return sightings


class _Copies:
    """Finds an item with the same text, and no other media, that also shares a GUID or a link."""

    def __init__(self, repeats_matter: bool) -> None:
        self._repeats_matter = repeats_matter
        self._by_mark: dict[Hashable, KnownItem] = {}

    def add(self, marks: KnownItem) -> None:
        for key in product(self._keys(marks), (marks.media or "", _ANY_MEDIA)):
            self._by_mark[key] = marks

    def find(self, marks: KnownItem, same_document: bool = False) -> KnownItem | None:
        for key in product(self._keys(marks), (marks.media, "") if marks.media else (_ANY_MEDIA,)):
            if other := self._by_mark.get(key):
                redated = None not in (marks.dated, other.dated) and marks.dated != other.dated
                if marks.guid != other.guid:
                    said_again = redated or self._repeats_matter
                else:
                    said_again = redated and same_document and (self._repeats_matter or not marks.guid)
                if not said_again:
                    return other
        return None

    @staticmethod
    def _keys(marks: KnownItem) -> list[Hashable]:
        return [(marks.content, mark) for mark in (marks.guid, marks.link) if mark] or [marks.content]


def _by_marks(
    names: tuple[str, str], left: Sequence[KnownItem], known: Sequence[KnownItem], repeats_matter: bool
) -> Callable[[KnownItem], KnownItem | None]:
    def key(marks: KnownItem) -> Hashable:
        values = [getattr(marks, name) for name in names]
        # An item with only a GUID, or only a link, has nothing else to be known by.
        return tuple(values) if (any if names == ("guid", "link") else all)(values) else None

    uses, owners = Counter(map(key, left)), Counter(map(key, known))
    by_key = {key(each): each for each in known}

    def find(marks: KnownItem) -> KnownItem | None:
        wanted = key(marks)
        if not (wanted and uses[wanted] == owners[wanted] == 1):
            return None
        found = by_key[wanted]
        renamed = (found.guid or found.link) != (marks.guid or marks.link)
        another = found.dated != marks.dated or (renamed and (repeats_matter or other_media(found, marks)))
        return None if found.content == marks.content and another else found

    return find


def other_media(one: KnownItem, other: KnownItem) -> bool:
    return bool(one.media and other.media and one.media != other.media)


def _reread(known: Sequence[KnownItem], marked: Sequence[tuple[FeedItem, KnownItem]]) -> Sequence[KnownItem]:
    """Format 1 took an item's longest body for its text. That it is now read otherwise is no edit."""
    old = {each.guid or each.link for each in known if each.media is None}
    texts = {
        (name, _content(item.title, text)): marks.content
        for item, marks in marked
        if (name := marks.guid or marks.link) in old
        for body in item.bodies
        for text in (read_html(body).text, paragraphs(body))
    }
    now_read = (each.media is None and texts.get((each.guid or each.link, each.content)) for each in known)
    return [replace(each, content=text) if text else each for each, text in zip(known, now_read, strict=True)]


def _marks(item: FeedItem) -> KnownItem:
    guid = item.guid
    if address := web_link(guid):
        # A fragment on the GUID alone is a counter; one that the link shares picks a part of a page.
        guid = link_key(address.partition("#")[0] if item.link and "#" not in item.link else address)
    file = item.enclosure or item.image
    media = media_key(file) if file else "" if item.title or item.text else link_key(item.link)
    return KnownItem(
        id="",
        guid=_hash("guid", guid),
        link=_hash("link", link_key(item.link)),
        title=_hash("title", item.title),
        content=_content(item.title, item.text),
        dated=int(item.date.timestamp()) if item.date else None,
        media=_hash("media", media),
    )


def _content(title: str, text: str) -> str:
    return _hash("content", " ".join([title, "\x1f", *text.split()]))


def _hash(kind: str, text: str) -> str:
    return text and hashlib.blake2b(f"{kind} {text}".encode(), digest_size=6).hexdigest()


def _new_id(feed: str, marks: KnownItem, taken: set[str]) -> str:
    article_id = stable_id(feed, marks.guid, marks.link) if marks.guid or marks.link else ""
    while not article_id or article_id in taken:
        article_id = stable_id(feed, article_id, marks.content, str(marks.dated))
    taken.add(article_id)
    return article_id
