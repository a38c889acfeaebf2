"""One poll of one feed: from its record to its news and its next record."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from newsift.config.feeds import FeedSettings, secret_parameters, without_credentials
from newsift.errors import InputError
from newsift.feeds.discover import FetchedFeed, fetch_feed, may_be_page
from newsift.feeds.full_text import FullText
from newsift.feeds.http.client import Client, StatusError, parse_url
from newsift.feeds.http.hints import fresh_for
from newsift.feeds.http.pacing import Deferred
from newsift.feeds.limits import MAX_ITEMS
from newsift.feeds.links import MAX_LINK_LENGTH
from newsift.feeds.markup import one_line
from newsift.feeds.news import News, news_in
from newsift.feeds.record import FeedRecord
from newsift.feeds.schedule import adapted, next_poll
from newsift.feeds.worker import Compute
from newsift.records import DAY, Article

_LONGEST_VALIDATOR = 1000

_log = logging.getLogger(__name__)


class Poll(NamedTuple):
    feed: str
    record: FeedRecord
    articles: Sequence[Article] = ()
    skipped: int = 0
    error: str = ""
    notes: Sequence[str] = ()
    """What was wrong with a feed that could still be read."""
    waiting: bool = False
    """No request was sent, at the server's own wish."""


class Poller:
    def __init__(self, client: Client, compute: Compute) -> None:
        self._client = client
        self._compute = compute
        self._full_text = FullText(client, compute)

    async def poll(self, feed: FeedSettings, record: FeedRecord) -> Poll:
        """Every failure ends up in the result. Raises only `Deferred`."""
        try:
            poll = await self._succeed(feed, record)
        except Deferred:
            raise
        except InputError as error:
            poll = self._fail(feed, record, error)
        except Exception as error:  # one feed that finds a bug must not stop the others
            _log.debug("poll of %s failed", feed.name, exc_info=True)
            poll = self._fail(feed, record, InputError(f"unexpected {type(error).__name__} while reading it"))
        return poll._replace(
            record=replace(poll.record, next_poll=next_poll(poll.record, feed, self._client.crawl))
        )

    async def _fetch(self, feed: FeedSettings, record: FeedRecord) -> tuple[FetchedFeed, FeedRecord]:
        fetch = partial(fetch_feed, self._client, self._compute, feed)
        if record.discovered and record.moved_to and _page_is_due(record, self._client.now()):
            with suppress(InputError):
                return await fetch(feed.url, {}, search=False), _without_page(record)
        conditions = {"If-None-Match": record.etag, "If-Modified-Since": record.modified}
        if record.discovered and not record.moved_to:
            conditions = {}  # they are the feed's, and this request goes to its page
        found = await fetch(
            record.moved_to or feed.url,
            {name: value for name, value in conditions.items() if value},
            # A feed that turns into a page has broken; the feed of that page would be another one.
            search=not record.moved_to
            and (record.discovered or (record.last_success is None and may_be_page(feed.url))),
        )
        if record.discovered and not (record.moved_to or found.discovered):
            record = _without_page(record)
        elif found.discovered or record.discovered:
            record = replace(
                record, discovered=True, discovered_at=record.discovered_at or self._client.now()
            )
        return found, record

    async def _succeed(self, feed: FeedSettings, record: FeedRecord) -> Poll:
        crawl = self._client.crawl
        found, record = await self._fetch(feed, record)
        now, headers, document = self._client.now(), found.fetched.response.headers, found.document
        news, notes = News([], 0, [], 0), []
        if document:
            news = await asyncio.to_thread(news_in, document, feed, crawl, record, now)
            notes = document.problems[:5] + ["it is cut short"] * document.cut_short
            notes += [f"only its newest {MAX_ITEMS:,} items are followed"] * (len(document.items) > MAX_ITEMS)
            if document.problems and not document.items:
                raise InputError(f"none of its items can be read: {document.problems[0]}")
            record = replace(
                record,
                title=document.title,
                listed=news.listed,
                ttl=document.ttl,
                items=msgspec.Raw(msgspec.json.encode(news.known)),
                # Half a feed must not be taken for the whole at the next poll.
                etag="" if document.cut_short else _validator(headers.get("etag", "")),
                modified="" if document.cut_short else _validator(headers.get("last-modified", "")),
            )
        articles = news.articles
        if crawl.full_text if feed.full_text is None else feed.full_text:
            articles = await self._full_text.complete(articles, feed)
        record = replace(
            record,
            title=feed.title or record.title,
            last_poll=now,
            last_success=now,
            last_new_item=now if articles else record.last_new_item,
            failures=0,
            gone=False,
            not_before=0,
            skipped=record.skipped + news.skipped,
            interval=adapted(record.interval, crawl, brought_news=bool(articles)),
            hint=fresh_for(headers, now),
            polled=_shown_address(found, feed),
            moved_to=_new_address(found, feed) or record.moved_to,
        )
        return Poll(feed.name, record, articles, news.skipped, notes=notes)

    def _fail(self, feed: FeedSettings, record: FeedRecord, error: InputError) -> Poll:
        now = self._client.now()
        status = error if isinstance(error, StatusError) else StatusError(0)
        gone = status.status == 410 and not record.moved_to
        wait = status.wait
        message = one_line(str(error), 400) + ("; it will be tried again once a day" if gone else "")
        record = replace(
            record,
            last_poll=now,
            last_error=message,
            last_error_at=now,
            failures=record.failures + 1,
            gone=gone,
            not_before=now + wait if wait else 0,
            site_paused_until=now + wait if wait and status.site_paused else 0,
        )
        if record.moved_to and not wait:
            # The move may have been a mistake, so the next try starts from the configured address.
            record = replace(record, moved_to="", etag="", modified="")
        return Poll(feed.name, record, error=message)


def _page_is_due(record: FeedRecord, now: float) -> bool:
    """The page may have stood in for a feed under maintenance: look at each poll for a day, then daily."""
    return (
        now < record.discovered_at + DAY
        or now // DAY != (record.last_poll or 0) // DAY
        or not record.discovered_at
    )


def _without_page(record: FeedRecord) -> FeedRecord:
    """The configured address has turned out to be a feed, and this is that feed's first poll."""
    return replace(record, discovered=False, moved_to="", last_success=None)


def _new_address(found: FetchedFeed, feed: FeedSettings) -> str:
    """Never one that may hold a secret: such a feed follows its redirect afresh each time."""
    address = str((found.fetched.url if found.discovered else found.fetched.moved_to) or "")
    secret = feed.alias or secret_parameters(feed.url) or secret_parameters(address)
    return "" if secret or len(address) > MAX_LINK_LENGTH else address


def _shown_address(found: FetchedFeed, feed: FeedSettings) -> str:
    """Where a redirect leads may be signed under any name, so that query is left out."""
    url = found.fetched.url
    if feed.alias:
        return ""
    if url == parse_url(feed.url):
        return without_credentials(feed.url)
    return (
        _new_address(found, feed)
        or str(url.origin() if secret_parameters(feed.url) else url.with_query(None))
    )[:MAX_LINK_LENGTH]


def _validator(value: str) -> str:
    return value if len(value) <= _LONGEST_VALIDATOR and value.isprintable() else ""
