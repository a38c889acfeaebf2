"""Looks at an address once, before it is added."""

import asyncio
import time

from yarl import URL

from newsift.config.feeds import CrawlSettings, FeedSettings
from newsift.feeds.discover import fetch_feed, may_be_page
from newsift.feeds.http.addresses import same_service
from newsift.feeds.http.client import Client
from newsift.feeds.http.transport import Transport
from newsift.feeds.worker import Worker


def checked(feed: FeedSettings, crawl: CrawlSettings) -> FeedSettings:
    """The feed with its title, and with its own address if the one given is its site's page."""
    return asyncio.run(_checked(feed, crawl))


async def _checked(feed: FeedSettings, crawl: CrawlSettings) -> FeedSettings:
    transport, worker = Transport(), Worker()
    try:
        client = Client(transport.send, crawl, time.time)
        found = await fetch_feed(client, worker.compute, feed, feed.url, {}, search=may_be_page(feed.url))
    finally:
        await transport.close()
        await worker.close()
    changes: dict[str, object] = {"title": feed.title or (found.document.title if found.document else "")}
    if found.discovered:
        typed, url = URL(feed.url), found.fetched.url
        if same_service(typed, url):
            changes["url"] = str(url.with_user(typed.user).with_password(typed.password))
        else:
            changes |= {"url": str(url), "imported": True}
    return FeedSettings.model_validate(feed.model_dump() | changes)
