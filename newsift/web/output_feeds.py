"""A channel's delivered or held-back articles, for a feed reader."""

import threading
import time
from collections.abc import Sequence
from importlib.metadata import version

from aiohttp import web
from cachetools import LRUCache

from newsift.config import Settings
from newsift.records import DAY, stable_id
from newsift.store.stories import NEWEST
from newsift.stream.presentation import display
from newsift.web.feed_formats import FORMATS, Head, entry_of, feed_url
from newsift.web.visit import Visit

MAX_FEED_BYTES = 12_000_000
"""Under the 15 MB at which some readers give up."""
FEWEST_ENTRIES = 100
_CACHE_BYTES = 96_000_000
_READ_AT_ONCE = 200

_Feed = tuple[str, bool, str, str, int]
"""Channel, delivered or not, format, site and page."""


class OutputFeeds:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._settings: Settings | None = None
        self._edition = ""
        self._entries: LRUCache[_Feed, dict[int, bytes]] = LRUCache(_CACHE_BYTES, _size)
        self._modified: LRUCache[_Feed, tuple[str, int]] = LRUCache(10_000)

    def answer(self, visit: Visit, *, delivered: bool) -> web.Response:
        request, options = visit.request, visit.settings.web
        channel, suffix, before = visit.channel(), request.match_info["format"], visit.before()
        site = visit.site_url()
        feed = (channel, delivered, suffix, site, before)

        stored = visit.stories.in_channel(
            channel, delivered=delivered, count=options.feed_entries + 1, before=before
        )
        recent = visit.stories.stored_since(stored, time.time() - options.feed_days * DAY)
        wanted = max(recent, FEWEST_ENTRIES) if before == NEWEST else len(stored)
        seqs = stored[: min(wanted, options.feed_entries)]
        newest = visit.stories.at(seqs[:1])

        response = web.Response(content_type=FORMATS[suffix].media_type, charset="utf-8")
        with self._lock:
            self._follow(visit.settings)
            extent = str((feed, seqs[-1:], len(seqs)))
            etag = stable_id(
                self._edition, *(each.verdict.id for each in newest), extent, *visit.stories.muted
            )
            modified = self._last_modified(feed, etag)
            known = self._entries.get(feed, {})
        response.headers["ETag"] = f'W/"{etag}"'
        response.last_modified = modified
        if reader_has(request, etag, modified):
            response.set_status(304)
            return response

        entries = _written(visit, seqs, known, suffix)
        with self._lock:
            if self._settings is visit.settings:
                self._entries[feed] = entries
        page = f"{site}/channels/{display.segment(channel)}{'' if delivered else '/held-back'}"
        head = Head(
            id=f"urn:newsift:{'channel' if delivered else 'held-back'}:{display.segment(channel)}",
            title=f"newsift: {channel}{'' if delivered else ' (held back)'}",
            page_url=page,
            url=feed_url(visit, visit.number("before")),
            next_url=feed_url(visit, min(entries)) if len(entries) < len(stored) else None,
            updated=display.rfc3339(newest[0].arrived if newest else time.time()),
        )
        response.body = FORMATS[suffix].feed(head, list(entries.values()))
        return response

    def _follow(self, settings: Settings) -> None:
        """Entries hold feeds' titles, so new settings may change them."""
        if settings is not self._settings:
            self._settings = settings
            titles = [feed.title for feed in settings.feeds]
            self._edition = stable_id(version("newsift"), str(settings.web.feed_text_characters), *titles)
            self._entries.clear()

    def _last_modified(self, feed: _Feed, etag: str) -> int | None:
        """When this content was first served. A second change within a second gets no date of its own."""
        last_etag, modified = self._modified.get(feed, ("", 0))
        if etag != last_etag:
            if int(time.time()) <= modified:
                return None
            self._modified[feed] = (etag, modified := int(time.time()))
        return modified


def reader_has(request: web.Request, etag: str, modified: int | None) -> bool:
    if request.if_none_match:
        return any(each.value in (etag, "*") for each in request.if_none_match)
    since = request.if_modified_since
    return bool(since and modified and since.timestamp() >= modified)


def _written(visit: Visit, seqs: Sequence[int], known: dict[int, bytes], suffix: str) -> dict[int, bytes]:
    """As many entries as fit, and at least one."""
    entries: dict[int, bytes] = {}
    room = MAX_FEED_BYTES
    for start in range(0, len(seqs), _READ_AT_ONCE):
        chunk = seqs[start : start + _READ_AT_ONCE]
        fresh = {
            stored.seq: FORMATS[suffix].entry(entry_of(stored, visit))
            for stored in visit.stories.at([seq for seq in chunk if seq not in known])
        }
        for seq in chunk:
            entry = known.get(seq) or fresh[seq]
            room -= len(entry)
            if room < 0 and entries:
                return entries
            entries[seq] = entry
    return entries


def _size(entries: dict[int, bytes]) -> int:
    return sum(map(len, entries.values())) + 1000
