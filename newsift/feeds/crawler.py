"""The one crawler behind `run` and `kafka crawl`. It polls each feed when it is due, and stores nothing."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, asynccontextmanager, contextmanager, suppress
from typing import NamedTuple, Self

from anyio import ContextManagerMixin
from anyio.from_thread import start_blocking_portal

from newsift.config.feeds import CrawlSettings, FeedSettings
from newsift.feeds.http.client import Client, open_client
from newsift.feeds.poll import Poll, Poller
from newsift.feeds.record import FeedRecord, position_name, stored_records
from newsift.records import Article

_LONGEST_SLEEP_SECONDS = 300  # timers stand still while a laptop sleeps; the clock does not
_LINGER_SECONDS = 5  # for polls under way, so that the first to publish a story is judged first
_FULL_ARTICLES, _FULL_CHARACTERS = 2000, 20_000_000


class Harvest(NamedTuple):
    """Store `positions` in the same transaction as `articles`. If that fails, start a new crawler."""

    polls: list[Poll]
    articles: list[Article]
    positions: dict[str, bytes]
    feeds: int
    failing: int
    """How many of the `feeds` followed failed at their last poll."""


class Crawler(ContextManagerMixin):
    """Runs a `Scheduler` in a thread of its own. Use it as a context manager, from one thread."""

    def __init__(self, crawl: CrawlSettings, *, once: bool = False) -> None:
        self._crawl, self._once = crawl, once
        self.finished = False
        """With `once`: every feed's poll has been collected."""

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
        self._portal.call(self._scheduler.follow, feeds, stored_records(feeds, stored), crawl)

    def poll_now(self, name: str) -> None:
        self._portal.call(self._scheduler.poll_now, name)

    def collect(self, timeout: float = 1.0) -> Harvest:
        """The polls finished since the last call. Waits up to `timeout` for the first."""
        polls, self.finished = self._portal.call(self._scheduler.collect, timeout)
        failing = [record.failures > 0 for record in list(self._scheduler.records.values())]
        positions = {position_name(poll.feed): poll.record.to_bytes() for poll in polls if not poll.waiting}
        return Harvest(polls, self._oldest_first(polls), positions, len(failing), sum(failing))

    @property
    def backlog(self) -> int:
        """Articles fetched but not yet collected."""
        return self._scheduler.backlog

    def _oldest_first(self, polls: list[Poll]) -> list[Article]:
        """Keeps each feed's own order. Between feeds, a tie goes to the one listed first."""
        ranks = {name: rank for rank, name in enumerate(self._scheduler.feeds)}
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
        async with open_client(self._crawl, lambda: self._scheduler.full) as client:
            self._scheduler = Scheduler(client, once=self._once)
            async with aclosing(self._scheduler):
                yield
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor())  # nor the stop


class Scheduler:
    """Keeps one task for each feed. With `once`, that polls it at once and ends."""

    def __init__(self, client: Client, *, once: bool = False) -> None:
        self._client, self._poller, self._once = client, Poller(client), once
        self._under_way = self._characters = self.backlog = 0
        self.feeds: dict[str, FeedSettings] = {}
        self.records: dict[str, FeedRecord] = {}
        self.tasks: dict[str, asyncio.Task[None]] = {}
        self.ready: list[Poll] = []

    @property
    def full(self) -> bool:
        return self.backlog >= _FULL_ARTICLES or self._characters >= _FULL_CHARACTERS

    def follow(
        self, feeds: list[FeedSettings], stored: Mapping[str, FeedRecord], crawl: CrawlSettings | None
    ) -> None:
        unchanged = self.feeds if crawl in (None, self._client.crawl) else {}
        self.feeds, self._client.crawl = {feed.name: feed for feed in feeds}, crawl or self._client.crawl
        self.records = {name: self.records.get(name, stored[name]) for name in self.feeds}
        self.ready = [poll for poll in self.ready if poll.feed in self.feeds]
        for name in self.tasks.keys() - self.feeds.keys():
            self.tasks.pop(name).cancel()
        for name, feed in self.feeds.items():
            if feed != unchanged.get(name):
                # Whoever changes a setting or restarts wants to see whether that mended a failing feed.
                self._start(feed, at_once=self.records[name].failures > 0)

    def poll_now(self, name: str) -> None:
        """Only its server's own demand for a pause comes first."""
        if name in self.feeds:
            self._start(self.feeds[name], at_once=True)

    async def collect(self, timeout: float) -> tuple[list[Poll], bool]:
        """The finished polls, and whether they are the last."""
        tasks = self.tasks.values()
        await _until(lambda: self.ready or (self._once and all(task.done() for task in tasks)), timeout)
        await _until(lambda: not self.ready or self.full or not self._under_way, _LINGER_SECONDS)
        ended = [task.result() for task in tasks if task.done()]  # raises a task's failure
        ready, self.ready, self.backlog, self._characters = self.ready, [], 0, 0
        return ready, self._once and len(ended) == len(tasks)

    async def aclose(self) -> None:
        await asyncio.gather(*(task for task in self.tasks.values() if task.cancel()), return_exceptions=True)

    def _start(self, feed: FeedSettings, *, at_once: bool) -> None:
        """A poll under way is dropped, which loses nothing: only a finished one changes the record."""
        if feed.name in self.tasks:
            self.tasks[feed.name].cancel()
        record = self.records[feed.name] = self.records[feed.name].as_of(self._client.now())
        self._client.site(record.moved_to or feed.url).pause(record.site_paused_until)
        work = self._poll(feed) if self._once else self._keep_polling(feed, at_once)
        self.tasks[feed.name] = asyncio.create_task(work)

    async def _keep_polling(self, feed: FeedSettings, at_once: bool) -> None:
        while True:
            record = self.records[feed.name] = self.records[feed.name].as_of(self._client.now())
            due = record.not_before if at_once else record.due(feed, self._client.crawl)
            if due > self._client.now() + 1e-3:
                await self._sleep_towards(due)
            else:
                await self._poll(feed)
                at_once = False

    async def _poll(self, feed: FeedSettings) -> None:
        record = self.records[feed.name]
        async with self._client.site(record.moved_to or feed.url).polls:
            while (poll := await self._try(feed, record)).waiting and not self._once:
                await self._sleep_towards(poll.record.not_before)
        self.records[feed.name] = poll.record
        self.ready.append(poll)
        self.backlog += len(poll.articles)
        self._characters += sum(len(article.text) for article in poll.articles)

    async def _try(self, feed: FeedSettings, record: FeedRecord) -> Poll:
        self._under_way += 1
        try:
            poll = await self._poller.poll(feed, record)
            await _until(lambda: not self.full, None)
            return poll
        finally:
            self._under_way -= 1

    async def _sleep_towards(self, moment: float) -> None:
        await asyncio.sleep(min(moment - self._client.now(), _LONGEST_SLEEP_SECONDS))


async def _until(condition: Callable[[], object], seconds: float | None) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while not condition():
                await asyncio.sleep(0.02)
