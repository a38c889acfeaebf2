"""Fetches a feed, or finds it from its site's page."""

import re
import time
from collections.abc import Mapping
from typing import NamedTuple

from yarl import URL

from newsift.config.feeds import CrawlSettings, FeedSettings
from newsift.errors import InputError
from newsift.feeds.http.addresses import same_service
from newsift.feeds.http.client import Client, Fetched, StatusError, parse_url
from newsift.feeds.http.transport import Transport
from newsift.feeds.item import Feed
from newsift.feeds.links import web_link
from newsift.feeds.page_links import feed_links
from newsift.feeds.parse import NotAFeed, parse_feed
from newsift.feeds.worker import Compute, Worker

_ACCEPT = (
    "application/atom+xml, application/rss+xml, application/feed+json, application/xml;q=0.9, text/xml;q=0.9,"
    " text/html;q=0.2, */*;q=0.1"
)
_USUAL_NAMES = ("feed", "rss.xml", "feed.xml", "atom.xml", "index.xml")
_NAMES_A_FEED = re.compile(r"(?<![a-z])(rss|atom|feeds?|xml|rdf|json)(?![a-z])", re.IGNORECASE)


class FetchedFeed(NamedTuple):
    fetched: Fetched
    document: Feed | None
    """None if it has not changed."""
    discovered: bool = False


def may_be_page(address: str) -> bool:
    """A page at an address such as `/sport.xml` is a feed's outage, and whatever it names is another feed."""
    url = parse_url(address)
    on_feed_host = url.path != "/" and _NAMES_A_FEED.match(url.host or "")
    return url.path.endswith((".html", ".htm")) or not (on_feed_host or _NAMES_A_FEED.search(url.path_qs))


async def fetch_feed(
    client: Client,
    compute: Compute,
    feed: FeedSettings,
    address: str,
    conditions: Mapping[str, str],
    *,
    search: bool,
) -> FetchedFeed:
    """With `search`, an address that turns out to be a page leads on to that page's feed."""
    fetched = await client.get(address, feed, {"Accept": _ACCEPT, **conditions})
    if fetched.response.status == 304:
        if not conditions:
            raise StatusError(304)
        return FetchedFeed(fetched, None)
    body, content_type = fetched.response.body, fetched.response.headers.get("content-type", "")
    base = str(fetched.url.with_query(None))  # a relative link must not inherit a token
    try:
        return FetchedFeed(fetched, await compute(parse_feed, body, base, content_type))
    except NotAFeed:
        if not (search and re.search(rb"<(html|head|body|link|a)[\s>]", body[:100_000], re.IGNORECASE)):
            raise
    linked: list[str] = await compute(feed_links, body, base, content_type)
    # Only under the page itself: the site's main feed is not the feed of one of its sections.
    folder = re.sub(r"/(index\.\w+)?$", "", str(parse_url(address).with_query(None))) + "/"
    failure = ""
    for candidate in linked or [web_link(name, folder) for name in _USUAL_NAMES]:
        try:
            found = await fetch_feed(client, compute, feed, candidate, {}, search=False)
            return found._replace(discovered=True)
        except InputError as error:
            if isinstance(error, StatusError) and error.wait:
                raise
            failure = failure or f"it is a web page, and the feed that it names failed: {error}"
    raise NotAFeed(failure if linked else "it is a web page that names no feed")


async def checked(feed: FeedSettings, crawl: CrawlSettings) -> FeedSettings:
    """A feed about to be added: with its title, and its own address if the one given is its site's page."""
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
