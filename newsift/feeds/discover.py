"""Fetches a feed, or finds it from its site's page."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from yarl import URL

from newsift.config.feeds import FeedSettings
from newsift.errors import InputError
from newsift.feeds.http.addresses import same_service
from newsift.feeds.http.client import Client, StatusError, parse_url
from newsift.feeds.http.transport import Response
from newsift.feeds.item import Feed
from newsift.feeds.links import web_link
from newsift.feeds.markup import decode, html_events
from newsift.feeds.parse import NotAFeed, parse_feed

_ACCEPT = (
    "application/atom+xml, application/rss+xml, application/feed+json, application/xml;q=0.9, text/xml;q=0.9,"
    " text/html;q=0.2, */*;q=0.1"
)
_USUAL_NAMES = ("feed", "rss.xml", "feed.xml", "atom.xml", "index.xml")
_NAMES_A_FEED = re.compile(r"(?<![a-z])(rss|atom|feeds?|xml|rdf|json)(?![a-z])", re.IGNORECASE)
_FEED_TYPE = re.compile(r"(rss|atom|rdf)\+xml|feed\+json|application/json|text/xml", re.IGNORECASE)
_FEED_PATH = re.compile(r"((^|/)(feed|rss|atom)(/|\.xml|\.json)?|\.(rss|atom))$", re.IGNORECASE)
_MOST_LINKS = 3


class FetchedFeed(NamedTuple):
    response: Response
    document: Feed | None
    """None if it has not changed."""
    discovered: bool = False


def may_be_page(address: str) -> bool:
    """A page at an address such as `/sport.xml` is a feed's outage, and whatever it names is another feed."""
    url = parse_url(address)
    on_feed_host = url.path != "/" and _NAMES_A_FEED.match(url.host or "")
    return url.path.endswith((".html", ".htm")) or not (on_feed_host or _NAMES_A_FEED.search(url.path_qs))


async def fetch_feed(
    client: Client, feed: FeedSettings, address: str, known: Mapping[str, str], search: bool
) -> FetchedFeed:
    """`known` makes the request conditional. With `search`, a page leads on to that page's feed."""
    response = await client.get(address, feed, {"Accept": _ACCEPT, **known})
    if response.status == 304:
        if not known:
            raise StatusError(304)
        return FetchedFeed(response, None)
    body, content_type = response.body, response.headers.get("content-type", "")
    base = str(response.url.with_query(None))  # a relative link must not inherit a token
    try:
        return FetchedFeed(response, await client.compute(parse_feed, body, base, content_type))
    except NotAFeed:
        if not (search and re.search(rb"<(html|head|body|link|a)[\s>]", body[:100_000], re.IGNORECASE)):
            raise
    linked: list[str] = await client.compute(feed_links, body, base, content_type)
    # Only under the page itself: the site's main feed is not the feed of one of its sections.
    folder = re.sub(r"/(index\.\w+)?$", "", str(parse_url(address).with_query(None))) + "/"
    failure = ""
    for candidate in linked or [web_link(name, folder) for name in _USUAL_NAMES]:
        try:
            found = await fetch_feed(client, feed, candidate, {}, search=False)
            return found._replace(discovered=True)
        except InputError as error:
            if isinstance(error, StatusError) and error.wait:
                raise
            failure = failure or f"it is a web page, and the feed that it names failed: {error}"
    raise NotAFeed(failure if linked else "it is a web page that names no feed")


def feed_links(body: bytes, base: str, content_type: str) -> list[str]:
    """The feeds that a page declares, with those of comments last; or else its links that look like feeds."""
    declared, likely = [], []
    for step, tag, attributes in html_events(decode(body, content_type)):
        link, roles = attributes.get("href", ""), attributes.get("rel", "").lower().split()
        if (step, tag) == (1, "base"):
            base = web_link(link, base) or base
        elif tag == "a" and _FEED_PATH.search(link):
            likely.append(link)
        elif tag == "link" and {"alternate", "feed"} & set(roles) and "/wp-json/" not in link:
            declared += [link] if _FEED_TYPE.search(attributes.get("type", "")) else []
    links = (web_link(link, base) for link in declared or likely)
    return sorted(dict.fromkeys(filter(None, links)), key=lambda link: "comment" in link)[:_MOST_LINKS]


async def checked(client: Client, feed: FeedSettings) -> FeedSettings:
    """A feed about to be added: with its title, and its own address if the one given is its site's page."""
    found = await fetch_feed(client, feed, feed.url, {}, search=may_be_page(feed.url))
    changes: dict[str, object] = {"title": feed.title or (found.document.title if found.document else "")}
    if found.discovered:
        typed, url = URL(feed.url), found.response.url
        if same_service(typed, url):
            changes["url"] = str(url.with_user(typed.user).with_password(typed.password))
        else:
            changes |= {"url": str(url), "imported": True}
    return FeedSettings.model_validate(feed.model_dump() | changes)
