"""Fetches a feed, or finds it from its site's page."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from newsift.config.feeds import FeedSettings
from newsift.errors import InputError
from newsift.feeds.http.client import Client, Fetched, StatusError, parse_url
from newsift.feeds.item import Feed
from newsift.feeds.links import web_link
from newsift.feeds.page_links import feed_links
from newsift.feeds.parse import NotAFeed, parse_feed
from newsift.feeds.worker import Compute

_ACCEPT = (
    "application/atom+xml, application/rss+xml, application/feed+json, application/xml;q=0.9, text/xml;q=0.9,"
    " text/html;q=0.2, */*;q=0.1"
)
_USUAL_NAMES = ("feed", "rss.xml", "feed.xml", "atom.xml", "index.xml")
_NAMES_A_FEED = re.compile(r"(?<![a-z])(rss|atom|feeds?|xml|rdf|json)(?![a-z])", re.IGNORECASE)


class Found(NamedTuple):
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
) -> Found:
    """With `search`, an address that turns out to be a page leads on to that page's feed."""
    fetched = await client.get(address, feed, {"Accept": _ACCEPT, **conditions})
    if fetched.response.status == 304:
        if not conditions:
            raise StatusError(304)
        return Found(fetched, None)
    body, content_type = fetched.response.body, fetched.response.headers.get("content-type", "")
    base = str(fetched.url.with_query(None))  # a relative link must not inherit a token
    try:
        return Found(fetched, await compute(parse_feed, body, base, content_type))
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
