"""The one crawler behind `run` and `kafka crawl`. It fetches in its own thread, and stores nothing."""

import asyncio
import threading
import time
from collections.abc import Callable, Coroutine, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from aiohttp.abc import AbstractResolver

from newsift.config.feeds import CrawlSettings, FeedSettings
from newsift.feeds.http.client import Client
from newsift.feeds.http.transport import Transport
from newsift.feeds.poll import Poll
from newsift.feeds.record import FeedRecord, position_name
from newsift.feeds.scheduler import Scheduler, Subscription
from newsift.feeds.worker import Worker
from newsift.records import Article

T = TypeVar("T")

_FULL_ARTICLES = 2000
_FULL_CHARACTERS = 20_000_000
_UNPARSED_BYTES = 50_000_000
_LINGER_SECONDS = 5
"""How long a harvest waits for polls under way, so that the first to publish a story is judged first."""


@dataclass(frozen=True)
class Harvest:
    """Store `positions` in the same transaction as `articles`. If that fails, start a new crawler."""

    polls: list[Poll]
    articles: list[Article]
    """Oldest first."""
    positions: dict[str, bytes]

    def __bool__(self) -> bool:
        return bool(self.polls)


class Crawler:
    """Use it as a context manager, from one thread."""

    def __init__(
        self, crawl: CrawlSettings, *, once: bool = False, resolver: AbstractResolver | None = None
    ) -> None:
        self._crawl = crawl
        self._once = once
        self._resolver = resolver
        self._subscriptions: dict[str, Subscription] = {}
        self._collected: set[Subscription] = set()
        self._ready: list[tuple[Subscription, Poll]] = []
        self._articles = self._characters = 0
        self._emptied = asyncio.Event()

    def __enter__(self) -> Self:
        self._loop = asyncio.new_event_loop()
        # Name look-ups each block a thread, and a few dead domains must not hold up the rest.
        self._loop.set_default_executor(ThreadPoolExecutor(64))
        self._thread = threading.Thread(target=self._loop.run_forever, name="crawler", daemon=True)
        self._thread.start()
        self._call(self._start())
        return self

    def __exit__(self, *exception: object) -> None:
        self._call(self._stop())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def follow(
        self,
        feeds: Iterable[FeedSettings],
        stored: Callable[[str], bytes | None],
        crawl: CrawlSettings | None = None,
    ) -> None:
        """Follows these feeds and no others. `stored` gives the position of a feed not yet followed."""
        self._crawl = crawl or self._crawl
        wanted: dict[str, FeedSettings] = {}
        for feed in feeds:
            wanted.setdefault(feed.name, feed)
        self._subscriptions = {
            name: self._subscriptions.get(name)
            or Subscription(feed, FeedRecord.from_bytes(stored(position_name(name))))
            for name, feed in wanted.items()
        }
        self._collected.intersection_update(self._subscriptions.values())
        self._call(self._follow({self._subscriptions[name]: feed for name, feed in wanted.items()}))

    def poll_now(self, name: str) -> None:
        """Does nothing for a feed that it does not follow."""
        if subscription := self._subscriptions.get(name):
            subscription.asked_for = True
            self._loop.call_soon_threadsafe(subscription.changed.set)

    def collect(self, timeout: float = 1.0) -> Harvest:
        """The polls finished since the last call. Waits up to `timeout` for the first."""
        ready = self._call(self._collect(timeout))
        followed = [(each, poll) for each, poll in ready if self._subscriptions.get(poll.feed) is each]
        self._collected.update(each for each, _ in followed)
        polls = [poll for _, poll in followed]
        positions = {position_name(poll.feed): poll.record.to_bytes() for poll in polls if not poll.waiting}
        return Harvest(polls, self._oldest_first(polls), positions)

    @property
    def total(self) -> int:
        return len(self._subscriptions)

    @property
    def failing(self) -> int:
        return sum(each.record.failures > 0 for each in self._subscriptions.values())

    @property
    def backlog(self) -> int:
        """Articles fetched but not yet collected."""
        return self._articles

    @property
    def finished(self) -> bool:
        """With `once`: every feed's poll has been collected."""
        return self._once and len(self._collected) == self.total

    def _oldest_first(self, polls: list[Poll]) -> list[Article]:
        """Keeps each feed's own order. Between feeds, a tie goes to the one listed first."""
        ranks = {name: rank for rank, name in enumerate(self._subscriptions)}
        keyed: list[tuple[float, int, int, Article]] = []
        following: dict[str, float] = {}
        for poll in reversed(polls):
            for article in reversed(poll.articles):
                dated = article.published.timestamp() if article.published else float("inf")
                following[poll.feed] = min(dated, following.get(poll.feed, dated))
                keyed.append((following[poll.feed], ranks[poll.feed], -len(keyed), article))
        return [article for *_, article in sorted(keyed)]

    def _call(self, coroutine: Coroutine[Any, Any, T]) -> T:
        future = asyncio.run_coroutine_threadsafe(coroutine, self._loop)
        try:
            return future.result()
        finally:
            future.cancel()  # if a signal cut the wait short

    async def _start(self) -> None:
        self._transport = Transport(self._resolver)
        client = Client(self._transport.send, self._crawl, time.time)
        self._worker = Worker()
        client.pacer.has_room = lambda: not self._full and self._worker.backlog < _UNPARSED_BYTES
        self._scheduler = Scheduler(client, self._worker.compute, self._deliver, once=self._once)

    async def _stop(self) -> None:
        await self._scheduler.stop()
        await self._transport.close()
        await self._worker.close()

    async def _follow(self, wanted: dict[Subscription, FeedSettings]) -> None:
        self._scheduler.follow(wanted, self._crawl)

    @property
    def _full(self) -> bool:
        return self._articles >= _FULL_ARTICLES or self._characters >= _FULL_CHARACTERS

    async def _deliver(self, subscription: Subscription, poll: Poll) -> None:
        while self._full:
            self._emptied.clear()
            await self._emptied.wait()
        self._ready.append((subscription, poll))
        self._articles += len(poll.articles)
        self._characters += sum(len(article.text) for article in poll.articles)

    async def _collect(self, timeout: float) -> list[tuple[Subscription, Poll]]:
        await _until(lambda: bool(self._ready) or self.finished, timeout)
        if self._ready:
            await _until(lambda: self._full or not self._scheduler.polling, _LINGER_SECONDS)
        self._scheduler.raise_failure()
        ready, self._ready = self._ready, []
        self._articles = self._characters = 0
        self._emptied.set()
        return ready


async def _until(condition: Callable[[], bool], seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while not condition():
                await asyncio.sleep(0.02)
