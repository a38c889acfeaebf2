"""Keeps every feed polled when it is due, each in a task of its own."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress

from newsift.config.feeds import CrawlSettings, FeedSettings
from newsift.feeds.http.client import Client, parse_url
from newsift.feeds.http.pacing import Deferred, paced_site
from newsift.feeds.http.transport import FetchError
from newsift.feeds.poll import Poll, Poller
from newsift.feeds.record import FeedRecord
from newsift.feeds.schedule import next_poll
from newsift.feeds.worker import Compute

_POLLS_PER_SITE = 8  # a slow request gives up its turn, so several can be open
_LONGEST_SLEEP_SECONDS = 300  # timers stand still while a laptop sleeps; the clock does not


class Subscription:
    def __init__(self, feed: FeedSettings, record: FeedRecord) -> None:
        self.feed = feed
        self.record = record
        self.changed = asyncio.Event()
        self.asked_for = False
        """A reader wants it polled now. Only its server's own demand for a pause comes first."""


Deliver = Callable[[Subscription, Poll], Awaitable[None]]
"""May wait, to slow the crawl down."""


class Scheduler:
    """With `once`, each feed is polled one time, at once, unless its server has asked for a pause."""

    def __init__(self, client: Client, compute: Compute, deliver: Deliver, *, once: bool = False) -> None:
        self._client = client
        self._poller = Poller(client, compute)
        self._deliver = deliver
        self._once = once
        self._tasks: dict[Subscription, asyncio.Task[None]] = {}
        self._per_site: dict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(_POLLS_PER_SITE))
        self.polling = 0
        """How many polls are under way, or waiting for their turn."""

    def follow(self, wanted: Mapping[Subscription, FeedSettings], crawl: CrawlSettings) -> None:
        self._client.configure(crawl)
        for subscription in self._tasks.keys() - wanted.keys():
            self._tasks.pop(subscription).cancel()
        for subscription, feed in wanted.items():
            subscription.feed, subscription.record = feed, subscription.record.as_of(self._client.now())
            subscription.changed.set()
            if subscription not in self._tasks:
                with suppress(FetchError):
                    address = parse_url(subscription.record.moved_to or feed.url)
                    self._client.pacer.pause(address, subscription.record.site_paused_until)
                self._tasks[subscription] = asyncio.create_task(self._keep_polling(subscription))

    def raise_failure(self) -> None:
        for task in list(self._tasks.values()):
            if task.done():
                task.result()

    async def stop(self) -> None:
        tasks, self._tasks = list(self._tasks.values()), {}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _keep_polling(self, subscription: Subscription) -> None:
        if self._once:
            await self._poll(subscription)
            return
        polled_with: tuple[FeedSettings, CrawlSettings] | None = None
        while True:
            subscription.changed.clear()
            subscription.record = subscription.record.as_of(self._client.now())
            feed, record = subscription.feed, subscription.record
            crawl = self._client.crawl
            # Whoever changes a setting or restarts wants to see at once whether that mended a failing feed.
            mended = record.failures and (feed, crawl) != polled_with
            due = record.not_before if mended or subscription.asked_for else next_poll(record, feed, crawl)
            if (wait := due - self._client.now()) > 1e-3:
                with suppress(TimeoutError):
                    async with asyncio.timeout(min(wait, _LONGEST_SLEEP_SECONDS)):
                        await subscription.changed.wait()
            else:
                polled_with, subscription.asked_for = (feed, crawl), False
                await self._poll(subscription)

    async def _poll(self, subscription: Subscription) -> None:
        feed, record = subscription.feed, subscription.record
        if record.not_before > self._client.now() + 1e-3:
            await self._deliver(subscription, Poll(feed.name, record, error=record.last_error, waiting=True))
            return
        site = ""
        with suppress(FetchError):
            site = paced_site(parse_url(record.moved_to or feed.url))
        async with self._per_site[site]:
            while True:
                try:
                    await self._try(subscription)
                    return
                except Deferred as deferred:
                    if self._once:
                        await self._deliver(
                            subscription, Poll(feed.name, record, error=str(deferred), waiting=True)
                        )
                        return
                    await asyncio.sleep(min(deferred.until - self._client.now(), _LONGEST_SLEEP_SECONDS))

    async def _try(self, subscription: Subscription) -> None:
        self.polling += 1
        try:
            poll = await self._poller.poll(subscription.feed, subscription.record)
            subscription.record = poll.record
            await self._deliver(subscription, poll)
        finally:
            self.polling -= 1
