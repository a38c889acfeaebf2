"""The one crawler behind `run` and `kafka crawl`. It fetches in its own thread, and stores nothing."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, asynccontextmanager, contextmanager
from dataclasses import dataclass
from typing import Self

from anyio import ContextManagerMixin
from anyio.from_thread import start_blocking_portal

from newsift.config.feeds import CrawlSettings, FeedSettings
from newsift.feeds.http.client import Client
from newsift.feeds.http.transport import Transport
from newsift.feeds.poll import Poll
from newsift.feeds.record import FeedRecord, position_name
from newsift.feeds.scheduler import Scheduler
from newsift.feeds.worker import Worker
from newsift.records import Article

Stored = Callable[[str], bytes | None]

_UNPARSED_BYTES = 50_000_000


@dataclass(frozen=True)
class Harvest:
    """Store `positions` in the same transaction as `articles`. If that fails, start a new crawler."""

    polls: list[Poll]
    articles: list[Article]
    positions: dict[str, bytes]

    def __bool__(self) -> bool:
        return bool(self.polls)


class Crawler(ContextManagerMixin):
    """Use it as a context manager, from one thread."""

    def __init__(self, crawl: CrawlSettings, *, once: bool = False) -> None:
        self._crawl, self._once = crawl, once
        self.finished = False
        """With `once`: every feed's poll has been collected."""
        self.total = self.failing = 0

    @contextmanager
    def __contextmanager__(self) -> Iterator[Self]:
        with start_blocking_portal() as self._portal, self._portal.wrap_async_context_manager(self._open()):
            yield self

    def follow(self, feeds: list[FeedSettings], stored: Stored, crawl: CrawlSettings | None = None) -> None:
        """Follows these feeds and no others. `stored` gives the position of a feed not yet followed."""
        new = {feed.name for feed in feeds} - self._scheduler.subscriptions.keys()
        records = {name: FeedRecord.from_bytes(stored(position_name(name))) for name in new}
        self._portal.call(self._scheduler.follow, feeds, records, crawl)

    def poll_now(self, name: str) -> None:
        self._portal.call(self._scheduler.poll_now, name)

    def collect(self, timeout: float = 1.0) -> Harvest:
        """The polls finished since the last call. Waits up to `timeout` for the first."""
        polls, self.finished = self._portal.call(self._scheduler.collect, timeout)
        records = [each.record for each in self._scheduler.subscriptions.values()]
        self.total, self.failing = len(records), sum(record.failures > 0 for record in records)
        positions = {position_name(poll.feed): poll.record.to_bytes() for poll in polls if not poll.waiting}
        return Harvest(polls, self._oldest_first(polls), positions)

    @property
    def backlog(self) -> int:
        """Articles fetched but not yet collected."""
        return self._scheduler.backlog

    def _oldest_first(self, polls: list[Poll]) -> list[Article]:
        """Keeps each feed's own order. Between feeds, a tie goes to the one listed first."""
        ranks = {name: rank for rank, name in enumerate(self._scheduler.subscriptions)}
        keyed: list[tuple[float, int, int, Article]] = []
        following: dict[str, float] = {}
        for poll in reversed(polls):
            for article in reversed(poll.articles):
                dated = article.published.timestamp() if article.published else float("inf")
                following[poll.feed] = min(dated, following.get(poll.feed, dated))
                keyed.append((following[poll.feed], ranks[poll.feed], -len(keyed), article))
        return [article for *_, article in sorted(keyed)]

    @asynccontextmanager
    async def _open(self) -> AsyncIterator[None]:
        # Name look-ups each block a thread, and a few dead domains must not hold up the rest.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(64))
        async with aclosing(Transport()) as transport, aclosing(Worker()) as worker:
            client = Client(transport.send, self._crawl, time.time)
            client.pacer.has_room = lambda: not self._scheduler.full and worker.backlog < _UNPARSED_BYTES
            async with aclosing(Scheduler(client, worker.compute, once=self._once)) as self._scheduler:
                yield
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor())  # nor the stop
