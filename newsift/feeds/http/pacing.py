"""When a site may be asked: one request at a time, spaced out, and no sooner than its headers say."""

import asyncio
import re
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import ExitStack, asynccontextmanager
from functools import cache

from yarl import URL

from newsift.config.feeds import CrawlSettings
from newsift.dates import parse_date
from newsift.feeds.http.addresses import is_loopback
from newsift.outlets import site_of_host
from newsift.records import DAY

_PATIENCE_SECONDS = 1.5  # a request still unanswered after this long no longer holds up the others
_LONGEST_WAIT_SECONDS = 10  # beyond this, the caller is told when to come back
_MOST_OPEN_REQUESTS = 128
_POLLS_PER_SITE = 8  # a slow request gives up its turn, so several can be open
_DEFAULT_GAP_SECONDS = 1.0
_WIDEST_GAP_SECONDS = 600
_UNSTATED_RETRY_SECONDS = 900


class Deferred(Exception):
    """No request was sent, because the site has asked to be left alone."""

    def __init__(self, site: str, until: float) -> None:
        super().__init__(f"{site} has asked for fewer requests")
        self.until = until


def paced_site(url: URL) -> str:
    """Subdomains share a site, because they share a rate limit. So do the users of a blog host."""
    return site_of_host((url.host or "").rstrip("."), url.port, blog_hosts=False)


class Site:
    def __init__(self) -> None:
        self.polls, self.busy = asyncio.Semaphore(_POLLS_PER_SITE), asyncio.Lock()
        self.last_start = self.paused_until = self._learned_gap = 0.0
        self._refusals_in_a_row = 0

    def free_at(self, gap: float) -> float:
        return max(self.paused_until, self.last_start + max(gap, self._learned_gap))

    def pause(self, until: float) -> None:
        self.paused_until = max(self.paused_until, until)

    def refused(self, now: float, seconds: float, *, local: bool) -> bool:
        """Takes note of a 429, or a 503 with Retry-After. True if it pauses the whole site."""
        self._refusals_in_a_row += 1
        # A bridge on this machine passes on the refusals of many sites, so one alone says little about it.
        if local and self._refusals_in_a_row == 1:
            return False
        self.pause(now + seconds)
        self._learned_gap = min(max(2 * self._learned_gap, seconds / 2), seconds, _WIDEST_GAP_SECONDS)
        return True

    def served(self) -> None:
        self._refusals_in_a_row = 0
        self._learned_gap *= 0.95


class Pacer:
    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self.sites: dict[str, Site] = defaultdict(Site)
        self._slots = cache(asyncio.Semaphore)  # by their number, which is a setting that may change
        self._open = asyncio.Semaphore(_MOST_OPEN_REQUESTS)
        self.has_room: Callable[[], bool] = lambda: True
        """No request starts while this is false, so that answers cannot pile up."""

    @asynccontextmanager
    async def turn(self, url: URL, crawl: CrawlSettings, at_least: float) -> AsyncIterator[Site]:
        """`at_least` is a gap that the site has asked for in its robots.txt."""
        site, slots = self.sites[paced_site(url)], self._slots(crawl.concurrency)
        usual = 0 if is_loopback(url.host) else _DEFAULT_GAP_SECONDS
        gap = max(usual if crawl.host_delay_seconds is None else crawl.host_delay_seconds, at_least)
        with ExitStack() as held:
            await site.busy.acquire()
            held.callback(site.busy.release)
            if site.last_start > self._now() + 1 or site.paused_until > self._now() + DAY + 1:
                site.last_start = site.paused_until = 0  # the clock has been set back
            while (wait := site.free_at(gap) - self._now()) > 1e-3:
                if wait > max(_LONGEST_WAIT_SECONDS, gap):
                    raise Deferred(paced_site(url), site.free_at(gap))
                await asyncio.sleep(wait)
            await slots.acquire()
            held.callback(slots.release)
            async with self._open:
                while not self.has_room():
                    await asyncio.sleep(0.05)
                site.last_start = self._now()
                held.callback(asyncio.get_running_loop().call_later(_PATIENCE_SECONDS, held.close).cancel)
                yield site


def retry_after(status: int, headers: Mapping[str, str], now: float) -> float | None:
    """In seconds, and at most a day. None unless the server is asking for fewer requests."""
    stated = headers.get("retry-after", "").strip()
    if status != 429 and not (status == 503 and stated):
        return None
    seconds = float(stated) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", stated) else _until(stated, headers, now)
    return _UNSTATED_RETRY_SECONDS if seconds is None else min(max(seconds, 1), DAY)


def fresh_for(headers: Mapping[str, str], now: float) -> float:
    control = headers.get("cache-control", "").lower()
    if "no-cache" in control or "no-store" in control:
        return 0
    stated = re.search(r"\bmax-age=\"?([0-9]{1,12})", control)
    lifetime = int(stated[1]) if stated else _until(headers.get("expires", ""), headers, now)
    in_cache = re.match(r"[0-9]{1,12}", headers.get("age", "").strip())
    return min(max((lifetime or 0) - (int(in_cache[0]) if in_cache else 0), 0), DAY)


def _until(date: str, headers: Mapping[str, str], now: float) -> float | None:
    """By the server's clock where it gives one, since ours may differ."""
    moment = parse_date(date)
    sent = moment and parse_date(headers.get("date", ""))
    return moment.timestamp() - (sent.timestamp() if sent else now) if moment else None
