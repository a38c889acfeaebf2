"""The one crawler behind `run` and `kafka crawl`. It polls each feed when it is due, and stores nothing."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, field
from typing import Self

from anyio import ContextManagerMixin
from anyio.from_thread import start_blocking_portal

from newsift.config.feeds import CrawlSettings, FeedSettings
from newsift.feeds.http.client import Client, parse_url
from newsift.feeds.http.pacing import Deferred, paced_site
from newsift.feeds.http.transport import FetchError, Transport
from newsift.feeds.poll import Poll, Poller
from newsift.feeds.record import FeedRecord, address_hash, left_behind, position_name
from newsift.feeds.worker import Compute, Worker
from newsift.records import Article

_UNPARSED_BYTES = 50_000_000
_POLLS_PER_SITE = 8  # a slow request gives up its turn, so several can be open
_LONGEST_SLEEP_SECONDS = 300  # timers stand still while a laptop sleeps; the clock does not
_LINGER_SECONDS = 5  # for polls under way, so that the first to publish a story is judged first
_FULL_ARTICLES, _FULL_CHARACTERS = 2000, 20_000_000


@dataclass(frozen=True)
class Harvest:
    """Store `positions` in the same transaction as `articles`. If that fails, start a new crawler."""

    polls: list[Poll]
    articles: list[Article]
    positions: dict[str, bytes]

    def __bool__(self) -> bool:
        return bool(self.polls)


class Crawler(ContextManagerMixin):
    """Runs a `Scheduler` in a thread of its own. Use it as a context manager, from one thread."""

    def __init__(self, crawl: CrawlSettings, *, once: bool = False) -> None:
        self._crawl, self._once = crawl, once
        self.finished = False
        """With `once`: every feed's poll has been collected."""
        self.total = self.failing = 0

    @contextmanager
    def __contextmanager__(self) -> Iterator[Self]:
        with start_blocking_portal() as self._portal, self._portal.wrap_async_context_manager(self._open()):
            yield self

    def follow(
        self,
        feeds: list[FeedSettings],
        stored: Mapping[str, bytes | None],
        crawl: CrawlSettings | None = None,
    ) -> None:
        """Follows these feeds and no others. `stored` has the positions of all feeds ever polled."""
        records, former = {}, left_behind(feeds, stored)
        for feed in (feed for feed in feeds if feed.name not in self._scheduler.subscriptions):
            own = stored.get(position_name(feed.name))
            inherited = None if own else former.pop(address_hash(feed), None)
            records[feed.name] = inherited or FeedRecord.from_bytes(own)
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


@dataclass
class Subscription:
    feed: FeedSettings
    record: FeedRecord
    asked_for: bool = False
    changed: asyncio.Event = field(default_factory=asyncio.Event)
    task: asyncio.Task[None] = field(init=False)


class Scheduler:
    """With `once`, each feed is polled one time, at once, unless its server has asked for a pause."""

    def __init__(self, client: Client, compute: Compute, *, once: bool = False) -> None:
        self._client, self._poller, self._once = client, Poller(client, compute), once
        self._per_site: dict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(_POLLS_PER_SITE))
        self._under_way = self._characters = self.backlog = 0
        self.subscriptions: dict[str, Subscription] = {}
        self.ready: list[Poll] = []

    @property
    def full(self) -> bool:
        return self.backlog >= _FULL_ARTICLES or self._characters >= _FULL_CHARACTERS

    def follow(
        self, feeds: Sequence[FeedSettings], records: Mapping[str, FeedRecord], crawl: CrawlSettings | None
    ) -> None:
        """`records` are those of the feeds not yet followed."""
        self._client.crawl = crawl or self._client.crawl
        earlier, self.subscriptions = self.subscriptions, {}
        for feed in (feed for feed in feeds if feed.name not in self.subscriptions):
            subscription = earlier.pop(feed.name, None) or self._subscribe(feed, records[feed.name])
            subscription.feed, self.subscriptions[feed.name] = feed, subscription
            subscription.changed.set()
        for dropped in earlier.values():
            dropped.task.cancel()
        self.ready = [poll for poll in self.ready if poll.feed not in earlier]

    def poll_now(self, name: str) -> None:
        """Only its server's own demand for a pause comes first."""
        if subscription := self.subscriptions.get(name):
            subscription.asked_for = True
            subscription.changed.set()

    async def collect(self, timeout: float) -> tuple[list[Poll], bool]:
        """The finished polls, and whether they are the last."""
        tasks = [each.task for each in self.subscriptions.values()]
        await _until(lambda: self.ready or (self._once and all(task.done() for task in tasks)), timeout)
        await _until(lambda: not self.ready or self.full or not self._under_way, _LINGER_SECONDS)
        ended = [task.result() for task in tasks if task.done()]  # raises a task's failure
        ready, self.ready, self.backlog, self._characters = self.ready, [], 0, 0
        return ready, self._once and len(ended) == len(tasks)

    async def aclose(self) -> None:
        cancelled = [each.task for each in self.subscriptions.values() if each.task.cancel()]
        await asyncio.gather(*cancelled, return_exceptions=True)

    def _subscribe(self, feed: FeedSettings, record: FeedRecord) -> Subscription:
        subscription = Subscription(feed, record := record.as_of(self._client.now()))
        with suppress(FetchError):
            self._client.pacer.pause(parse_url(record.moved_to or feed.url), record.site_paused_until)
        follow = self._poll if self._once else self._keep_polling
        subscription.task = asyncio.create_task(follow(subscription))
        return subscription

    async def _keep_polling(self, subscription: Subscription) -> None:
        polled_with = None
        while True:
            subscription.changed.clear()
            record = subscription.record = subscription.record.as_of(self._client.now())
            settings = subscription.feed, self._client.crawl
            # Whoever changes a setting or restarts wants to see at once whether that mended a failing feed.
            at_once = subscription.asked_for or (record.failures and settings != polled_with)
            due = record.not_before if at_once else record.due(*settings)
            if (wait := due - self._client.now()) > 1e-3:
                with suppress(TimeoutError):
                    async with asyncio.timeout(min(wait, _LONGEST_SLEEP_SECONDS)):
                        await subscription.changed.wait()
            else:
                polled_with, subscription.asked_for = settings, False
                await self._poll(subscription)

    async def _poll(self, subscription: Subscription) -> None:
        feed, record, site = subscription.feed, subscription.record, ""
        if record.not_before > self._client.now() + 1e-3:
            return self.ready.append(Poll(feed.name, record, error=record.last_error, waiting=True))
        with suppress(FetchError):
            site = paced_site(parse_url(record.moved_to or feed.url))
        async with self._per_site[site]:
            while deferred := await self._try(subscription):
                if self._once:
                    return self.ready.append(Poll(feed.name, record, error=str(deferred), waiting=True))
                await asyncio.sleep(min(deferred.until - self._client.now(), _LONGEST_SLEEP_SECONDS))

    async def _try(self, subscription: Subscription) -> Deferred | None:
        self._under_way += 1
        try:
            poll = await self._poller.poll(subscription.feed, subscription.record)
            await _until(lambda: not self.full, None)
        except Deferred as deferred:
            return deferred
        finally:
            self._under_way -= 1
        subscription.record = poll.record
        self.ready.append(poll)
        self.backlog += len(poll.articles)
        self._characters += sum(len(article.text) for article in poll.articles)
        return None


async def _until(condition: Callable[[], object], seconds: float | None) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while not condition():
                await asyncio.sleep(0.02)
