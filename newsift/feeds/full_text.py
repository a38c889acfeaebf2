"""Replaces teasers by their pages' text. An article whose page fails keeps its teaser, and says why."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from functools import partial

from cachetools import TLRUCache
from msgspec.structs import replace
from protego import Protego
from yarl import URL

from newsift.config.feeds import FeedSettings
from newsift.errors import InputError
from newsift.feeds.extract import full_text_of
from newsift.feeds.http.client import Client, StatusError
from newsift.feeds.http.pacing import Deferred
from newsift.feeds.http.transport import FetchError
from newsift.feeds.worker import Compute
from newsift.records import DAY, Article

LONGEST_TEASER = 1500
SECONDS_PER_POLL = 300
_ACCEPT = {"Accept": "text/html, application/xhtml+xml"}
_ROBOT = "newsift"
_ROBOTS_BYTES = 512_000
_LONGEST_CRAWL_DELAY = 30
_RETRY_ROBOTS_SECONDS = 600


def _expiry(origin: URL, rules: Protego | str, now: float) -> float:
    return now + (_RETRY_ROBOTS_SECONDS if isinstance(rules, str) else DAY)


class FullText:
    def __init__(self, client: Client, compute: Compute) -> None:
        self._client, self._compute = client, compute
        self._robots: TLRUCache[URL, Protego | str] = TLRUCache(1000, _expiry, client.now)
        """By origin: its rules, or why they could not be had."""

    async def complete(self, articles: Sequence[Article], feed: FeedSettings) -> list[Article]:
        teasers = [each for each in reversed(articles) if each.url and len(each.text) <= LONGEST_TEASER]
        texts, failures = {}, {}
        deadline = self._client.now() + SECONDS_PER_POLL
        for article in teasers:
            try:
                if self._client.now() > deadline:
                    raise InputError("no time was left for its page")
                texts[article.id] = await self._text(article, feed)
            except (InputError, Deferred) as error:
                failures[article.id] = str(error)
        headlines = Counter(text for text, _ in {(texts.get(each.id), each.title) for each in teasers})
        shared = (name for name, text in texts.items() if headlines[text] > 1)
        failures |= dict.fromkeys(shared, "other headlines lead to the same text")
        return [
            replace(each, extra=each.extra | {"full_text_error": failures[each.id]})
            if each.id in failures
            else replace(each, text=texts.get(each.id, each.text))
            for each in articles
        ]

    async def _text(self, article: Article, feed: FeedSettings) -> str:
        response = await self._client.get(article.url or "", feed, _ACCEPT, partial(self._permit, feed))
        kind = response.headers.get("content-type", "text/html")
        if "html" not in kind.lower():
            raise InputError("the link is not to a web page")
        return str(await self._compute(full_text_of, response.body, kind, article.title, article.text))

    async def _permit(self, feed: FeedSettings, url: URL) -> float:
        if (rules := self._robots.get(url.origin())) is None:
            rules = self._robots[url.origin()] = await self._read_robots(url, feed)
        if isinstance(rules, str):
            raise FetchError(f"cannot read robots.txt: {rules}")
        if not rules.can_fetch(str(url), _ROBOT):
            raise FetchError("robots.txt forbids the page")
        delay = rules.crawl_delay(_ROBOT) or 0
        if not delay <= _LONGEST_CRAWL_DELAY:
            raise FetchError(f"robots.txt asks for {delay:g} s between pages")
        return delay

    async def _read_robots(self, url: URL, feed: FeedSettings) -> Protego | str:
        """As RFC 9309 has it: a missing file allows everything, and an unreachable one nothing."""
        try:
            body = (await self._client.get(str(url.origin() / "robots.txt"), feed, {})).body
        except FetchError as error:
            if not (isinstance(error, StatusError) and 400 <= error.status < 500 and not error.wait):
                return str(error)
            body = b""
        return await asyncio.to_thread(Protego.parse, body[:_ROBOTS_BYTES].decode("utf-8-sig", "replace"))
