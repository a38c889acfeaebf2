"""Takes turns: one request at a time for each site, spaced out, and paused when the site asks."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from yarl import URL

from newsift.feeds.http.addresses import is_loopback
from newsift.outlets import site_of_host
from newsift.records import DAY

PATIENCE_SECONDS = 1.5
"""A request still unanswered after this long no longer holds up the others."""
LONGEST_WAIT_SECONDS = 10
"""Beyond this, the caller is told when to come back."""
_MOST_OPEN_REQUESTS = 128
_DEFAULT_GAP_SECONDS = 1.0
_WIDEST_GAP_SECONDS = 600


class Deferred(Exception):
    """No request was sent, because the site has asked to be left alone."""

    def __init__(self, site: str, until: float) -> None:
        super().__init__(f"{site} has asked for fewer requests")
        self.until = until


def paced_site(url: URL) -> str:
    """Subdomains share a site, because they share a rate limit. So do the users of a blog host."""
    return site_of_host((url.host or "").rstrip("."), url.port, blog_hosts=False)


@dataclass
class _Site:
    busy: asyncio.Lock = field(default_factory=asyncio.Lock)
    last_start: float = 0
    paused_until: float = 0
    learned_gap: float = 0
    refusals: int = 0
    """In a row."""


class Pacer:
    def __init__(self, concurrency: int, gap_seconds: float | None, now: Callable[[], float]) -> None:
        self._now = now
        self._sites: dict[str, _Site] = defaultdict(_Site)
        self._concurrency = 0
        self._open = asyncio.Semaphore(_MOST_OPEN_REQUESTS)
        self.has_room: Callable[[], bool] = lambda: True
        """No request starts while this is false, so that answers cannot pile up."""
        self.configure(concurrency, gap_seconds)

    def configure(self, concurrency: int, gap_seconds: float | None) -> None:
        if concurrency != self._concurrency:
            self._concurrency, self._slots = concurrency, asyncio.Semaphore(concurrency)
        self._gap = gap_seconds

    @asynccontextmanager
    async def turn(self, url: URL, at_least: float = 0) -> AsyncIterator[None]:
        """`at_least` is a gap that the site has asked for in its robots.txt."""
        site = self._sites[paced_site(url)]
        usual = 0 if is_loopback(url.host) else _DEFAULT_GAP_SECONDS
        gap = max(usual if self._gap is None else self._gap, at_least)
        held: list[asyncio.Lock | asyncio.Semaphore] = []

        def release() -> None:
            while held:
                held.pop().release()

        try:
            await site.busy.acquire()
            held.append(site.busy)
            if site.last_start > self._now() + 1 or site.paused_until > self._now() + DAY + 1:
                site.last_start = site.paused_until = 0  # the clock has been set back
            while (
                wait := max(site.paused_until, site.last_start + max(gap, site.learned_gap)) - self._now()
            ) > 1e-3:
                if wait > max(LONGEST_WAIT_SECONDS, gap):
                    raise Deferred(paced_site(url), self._now() + wait)
                await asyncio.sleep(wait)
            slots = self._slots
            await slots.acquire()
            held.append(slots)
            async with self._open:
                while not self.has_room():
                    await asyncio.sleep(0.05)
                site.last_start = self._now()
                impatience = asyncio.get_running_loop().call_later(PATIENCE_SECONDS, release)
                try:
                    yield
                finally:
                    impatience.cancel()
        finally:
            release()

    def refused(self, url: URL, seconds: float) -> bool:
        """Takes note of a 429, or a 503 with Retry-After. True if it pauses the whole site."""
        site = self._sites[paced_site(url)]
        site.refusals += 1
        # A bridge on this machine passes on the refusals of many sites, so one alone says little about it.
        if is_loopback(url.host) and site.refusals == 1:
            return False
        self.pause(url, self._now() + seconds)
        site.learned_gap = min(max(2 * site.learned_gap, seconds / 2), seconds, _WIDEST_GAP_SECONDS)
        return True

    def served(self, url: URL) -> None:
        site = self._sites[paced_site(url)]
        site.refusals = 0
        site.learned_gap *= 0.95

    def pause(self, url: URL, until: float) -> None:
        site = self._sites[paced_site(url)]
        site.paused_until = max(site.paused_until, until)
