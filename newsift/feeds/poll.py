"""One poll of one feed: from its record to its news and its next record."""

import asyncio
import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from newsift.config.feeds import FeedSettings, secret_parameters, without_credentials
from newsift.errors import InputError
from newsift.feeds.discover import FetchedFeed, fetch_feed, may_be_page
from newsift.feeds.full_text import FullText
from newsift.feeds.http.client import Client, StatusError, parse_url
from newsift.feeds.http.pacing import Deferred, fresh_for
from newsift.feeds.links import MAX_LINK_LENGTH
from newsift.feeds.markup import one_line
from newsift.feeds.news import news_in
from newsift.feeds.record import MAX_ITEMS, FeedRecord, address_hash
from newsift.records import DAY, Article

_VALIDATORS, _LONGEST_VALIDATOR = ("etag", "last-modified"), 1000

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
    """No request was sent, at the server's own wish. The record says until when, and is not to be stored."""


class Poller:
    def __init__(self, client: Client) -> None:
        self._client, self._full_text = client, FullText(client)

    async def poll(self, feed: FeedSettings, record: FeedRecord) -> Poll:
        """Every failure ends up in the result."""
        if record.not_before > self._client.now() + 1e-3:
            return Poll(feed.name, record, error=record.last_error, waiting=True)
        try:
            poll = await self._succeed(feed, record)
        except Deferred as pause:
            return Poll(feed.name, replace(record, not_before=pause.until), error=str(pause), waiting=True)
        except InputError as error:
            poll = self._fail(feed, record, error)
        except Exception as error:  # one feed that finds a bug must not stop the others
            _log.debug("poll of %s failed", feed.name, exc_info=True)
            poll = self._fail(feed, record, InputError(f"unexpected {type(error).__name__} while reading it"))
        due = poll.record.due(feed, self._client.crawl)
        return poll._replace(record=replace(poll.record, next_poll=due, address_hash=address_hash(feed)))

    async def _fetch(self, feed: FeedSettings, record: FeedRecord) -> tuple[FetchedFeed, FeedRecord]:
        fetch, now = partial(fetch_feed, self._client, feed), self._client.now()
        # If the configured address turns out to be a feed after all, this is that feed's first poll.
        without_page = replace(record, discovered=False, moved_to="", last_success=None)
        if record.discovered and not record.moved_to:
            found = await fetch(feed.url, {}, search=True)
            if not found.discovered:
                return found, without_page
        else:
            if record.discovered and _page_is_due(record, now):
                with suppress(InputError):
                    return await fetch(feed.url, {}, search=False), without_page
            validators = {"If-None-Match": record.etag, "If-Modified-Since": record.modified}
            known = {name: value for name, value in validators.items() if value}
            # A feed that turns into a page has broken; the feed of that page would be another one.
            search = not (record.moved_to or record.last_success) and may_be_page(feed.url)
            found = await fetch(record.moved_to or feed.url, known, search)
        if found.discovered or record.discovered:
            record = replace(record, discovered=True, discovered_at=record.discovered_at or now)
        return found, record

    async def _succeed(self, feed: FeedSettings, record: FeedRecord) -> Poll:
        crawl = self._client.crawl
        found, record = await self._fetch(feed, record)
        now, headers, document = self._client.now(), found.response.headers, found.document
        articles, skipped, notes = list[Article](), 0, []
        if document:
            if document.problems and not document.items:
                raise InputError(f"none of its items can be read: {document.problems[0]}")
            articles, skipped, record = await asyncio.to_thread(news_in, document, feed, crawl, record, now)
            notes = document.problems[:5] + ["it is cut short"] * document.cut_short
            notes += [f"only its newest {MAX_ITEMS:,} items are followed"] * (len(document.items) > MAX_ITEMS)
            # Half a feed must not be taken for the whole at the next poll.
            etag, modified = ("" if document.cut_short else _validator(headers, each) for each in _VALIDATORS)
            record = replace(record, title=document.title, ttl=document.ttl, etag=etag, modified=modified)
        if crawl.full_text if feed.full_text is None else feed.full_text:
            articles = await self._full_text.complete(articles, feed)
        # The interval settles where about three polls in ten bring news.
        interval = record.interval and crawl.bounded(record.interval * (0.5 if articles else 1.35))
        record = replace(
            record,
            title=feed.title or record.title,
            last_poll=now,
            last_success=now,
            last_new_item=now if articles else record.last_new_item,
            failures=0,
            gone=False,
            not_before=0,
            skipped=record.skipped + skipped,
            interval=interval or crawl.interval_minutes * 60,
            hint=fresh_for(headers, now),
            polled=_shown_address(found, feed),
            moved_to=_new_address(found, feed) or record.moved_to,
        )
        return Poll(feed.name, record, articles, skipped, notes=notes)

    def _fail(self, feed: FeedSettings, record: FeedRecord, error: InputError) -> Poll:
        now, answer = self._client.now(), error if isinstance(error, StatusError) else StatusError(0)
        gone, until = answer.status == 410 and not record.moved_to, now + answer.wait if answer.wait else 0
        message = one_line(str(error), 400) + ("; it will be tried again once a day" if gone else "")
        record = replace(record, last_poll=now, last_error=message, last_error_at=now, gone=gone)
        paused = until if answer.site_paused else 0
        record = replace(record, failures=record.failures + 1, not_before=until, site_paused_until=paused)
        if record.moved_to and not until:
            # The move may have been a mistake, so the next try starts from the configured address.
            record = replace(record, moved_to="", etag="", modified="")
        return Poll(feed.name, record, error=message)


def _page_is_due(record: FeedRecord, now: float) -> bool:
    """The page may have stood in for a feed under maintenance: look at each poll for a day, then daily."""
    another_day = now // DAY != (record.last_poll or 0) // DAY
    return another_day or now < (record.discovered_at or now) + DAY


def _new_address(found: FetchedFeed, feed: FeedSettings) -> str:
    """Never one that may hold a secret: such a feed follows its redirect afresh each time."""
    address = str((found.response.url if found.discovered else found.response.moved_to) or "")
    secret = feed.alias or secret_parameters(feed.url) or secret_parameters(address)
    return "" if secret or len(address) > MAX_LINK_LENGTH else address


def _shown_address(found: FetchedFeed, feed: FeedSettings) -> str:
    """Where a redirect leads may be signed under any name, so that query is left out."""
    url = found.response.url
    if feed.alias or url == parse_url(feed.url):
        return "" if feed.alias else without_credentials(feed.url)
    harmless = url.origin() if secret_parameters(feed.url) else url.with_query(None)
    return _new_address(found, feed) or str(harmless)[:MAX_LINK_LENGTH]


def _validator(headers: Mapping[str, str], name: str) -> str:
    value = headers.get(name, "")
    return value if len(value) <= _LONGEST_VALIDATOR and value.isprintable() else ""
