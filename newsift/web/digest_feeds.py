"""A channel's digest as a feed, with one entry for each finished day in the server's time zone."""

import threading
import time
from datetime import UTC, date, datetime, timedelta

from aiohttp import web
from cachetools import LRUCache

from newsift.records import stable_id
from newsift.stream.presentation import display
from newsift.stream.presentation.digest import digest_of, title_of, written
from newsift.web.feed_formats import FORMATS, Entry, Head, feed_url
from newsift.web.output_feeds import reader_has
from newsift.web.visit import Visit

_DAYS = 7


class DigestFeeds:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._entries: LRUCache[object, Entry] = LRUCache(1000)

    def answer(self, visit: Visit) -> web.Response:
        channel, form = visit.channel(), FORMATS[visit.request.match_info["format"]]
        now, today = time.time(), datetime.now(UTC).astimezone().date()
        days = [today - timedelta(back) for back in range(1, _DAYS + 1)]
        spans = [(str(day), _start(day), _start(day + timedelta(1))) for day in days]
        entries = [entry for span in spans if (entry := self._entry(visit, channel, *span))]
        # So that a new subscriber has something to see. Today's finished entry has another id.
        if not entries and (so_far := self._entry(visit, channel, f"{today}-so-far", _start(today), now)):
            entries = [so_far]

        parts = [form.entry(entry) for entry in entries]
        etag = stable_id(*map(bytes.decode, parts))
        response = web.Response(
            content_type=form.media_type, charset="utf-8", headers={"ETag": f'W/"{etag}"'}
        )
        if reader_has(visit.request, etag, None):
            response.set_status(304)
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

    def _entry(self, visit: Visit, channel: str, name: str, since: float, until: float) -> Entry | None:
        """None for a day without news. A finished day can still change, as when a Kafka copy catches up."""
        if not (arrivals := visit.stories.count_arrivals(channel, since, until)):
            return None
        key = (channel, name, arrivals, visit.site_url(), *visit.stories.muted)
        with self._lock:
            if key not in self._entries:
                digest = digest_of(visit.database, visit.settings, channel, since, until)
                self._entries[key] = Entry(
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
