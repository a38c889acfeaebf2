"""A channel's delivered articles, held-back articles and daily digests, for a feed reader."""

import threading
import time
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from importlib.metadata import version

from aiohttp import web
from cachetools import LRUCache

from newsift.config import Settings
from newsift.records import DAY, stable_id
from newsift.store.stories import NEWEST
from newsift.stream.presentation import display
from newsift.stream.presentation.digest import digest_of, title_of, written
from newsift.web.feed_formats import FORMATS, FeedEntry, Head, entry_of, feed_url
from newsift.web.visit import Visit

MAX_FEED_BYTES = 12_000_000
"""Under the 15 MB at which some readers give up."""
FEWEST_ENTRIES = 100
_CACHE_BYTES = 96_000_000
_READ_AT_ONCE = 200

_Feed = tuple[str, bool, str, str, int]
"""Channel, delivered or not, format, site and page."""

_DIGEST_DAYS = 7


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

        with self._lock:
            self._follow(visit.settings)
            extent = str((feed, seqs[-1:], len(seqs)))
            etag = stable_id(
                self._edition, *(each.verdict.id for each in newest), extent, *visit.stories.muted
            )
            modified = self._last_modified(feed, etag)
            known = self._entries.get(feed, {})
        if (response := _response(request, etag, modified)).status == 304:
            return response

        entries = _written(visit, seqs, known, suffix)
        with self._lock:
            if self._settings is visit.settings:
                self._entries[feed] = entries
        page = _page(visit, channel) + ("" if delivered else "/held-back")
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


class DigestFeeds:
    """One entry for each finished day, in the server's time zone."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._entries: LRUCache[object, FeedEntry] = LRUCache(1000)

    def answer(self, visit: Visit) -> web.Response:
        channel, form = visit.channel(), FORMATS[visit.request.match_info["format"]]
        now, today = time.time(), datetime.now(UTC).astimezone().date()
        days = [today - timedelta(back) for back in range(1, _DIGEST_DAYS + 1)]
        spans = [(str(day), _start(day), _start(day + timedelta(1))) for day in days]
        entries = [entry for span in spans if (entry := self._entry(visit, channel, *span))]
        # So that a new subscriber has something to see. Today's finished entry has another id.
        if not entries and (so_far := self._entry(visit, channel, f"{today}-so-far", _start(today), now)):
            entries = [so_far]

        parts = [form.entry(entry) for entry in entries]
        if (response := _response(visit.request, stable_id(*map(bytes.decode, parts)), None)).status == 304:
            return response
        head = Head(
            id=f"urn:newsift:digest:{display.segment(channel)}",
            title=f"newsift: {channel} (daily digest)",
            page_url=_page(visit, channel),
            url=feed_url(visit),
            next_url=None,
            updated=entries[0].updated if entries else display.rfc3339(now),
        )
        response.body = form.feed(head, parts)
        return response

    def _entry(self, visit: Visit, channel: str, name: str, since: float, until: float) -> FeedEntry | None:
        """None for a day without news. A finished day can still change, as when a Kafka copy catches up."""
        if not (arrivals := visit.stories.count_arrivals(channel, since, until)):
            return None
        key = (channel, name, arrivals, visit.site_url(), *visit.stories.muted)
        with self._lock:
            if key not in self._entries:
                digest = digest_of(visit.database, visit.settings, channel, since, until)
                self._entries[key] = FeedEntry(
                    id=f"urn:newsift:digest:{display.segment(channel)}:{name}",
                    title=display.showable(title_of(digest)),
                    # Some readers drop an entry whose link they have already seen.
                    url=f"{_page(visit, channel)}?digest={name}",
                    outlet="",
                    kind="digest",
                    published=display.rfc3339(until),
                    updated=display.rfc3339(until),
                    html=written(digest, "fragment", visit.site_url()),
                )
            return self._entries[key]


def _page(visit: Visit, channel: str) -> str:
    return f"{visit.site_url()}/channels/{display.segment(channel)}"


def _start(day: date) -> float:
    return datetime.combine(day, datetime.min.time()).timestamp()


def _response(request: web.Request, etag: str, modified: int | None) -> web.Response:
    """Still without its body, which a 304 does not need."""
    if request.if_none_match:
        has_it = any(each.value in (etag, "*") for each in request.if_none_match)
    else:
        since = request.if_modified_since
        has_it = bool(since and modified and since.timestamp() >= modified)
    response = web.Response(
        status=304 if has_it else 200,
        content_type=FORMATS[request.match_info["format"]].media_type,
        charset="utf-8",
        headers={"ETag": f'W/"{etag}"'},
    )
    response.last_modified = modified
    return response
