"""Keeps every feed polled when it is due, each in a task of its own, and gathers the results."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from newsift.config.feeds import CrawlSettings, FeedSettings
from newsift.feeds.http.client import Client, parse_url
from newsift.feeds.http.pacing import Deferred, paced_site
from newsift.feeds.http.transport import FetchError
from newsift.feeds.poll import Poll, Poller
from newsift.feeds.record import FeedRecord
from newsift.feeds.worker import Compute

_POLLS_PER_SITE = 8  # a slow request gives up its turn, so several can be open
_LONGEST_SLEEP_SECONDS = 300  # timers stand still while a laptop sleeps; the clock does not
_LINGER_SECONDS = 5  # for polls under way, so that the first to publish a story is judged first
_FULL_ARTICLES, _FULL_CHARACTERS = 2000, 20_000_000


class Subscription:
    task: asyncio.Task[None]

    def __init__(self, feed: FeedSettings, record: FeedRecord) -> None:
        self.feed, self.record = feed, record
        self.changed, self.asked_for = asyncio.Event(), False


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
