"""Replaces teasers by their pages' text. An article whose page fails keeps its teaser, and says why."""

import asyncio
import re
from collections import Counter
from collections.abc import Sequence
from functools import partial

from cachetools import TLRUCache
from msgspec.structs import replace
from protego import Protego
from yarl import URL

from newsift.config.feeds import FeedSettings
from newsift.errors import InputError
from newsift.feeds.http.client import Client, StatusError
from newsift.feeds.http.pacing import Deferred
from newsift.feeds.http.transport import FetchError
from newsift.feeds.markup import decode, one_line
from newsift.limits import too_much_text
from newsift.records import DAY, Article

LONGEST_TEASER = 1500
SECONDS_PER_POLL = 300
_ACCEPT = {"Accept": "text/html, application/xhtml+xml"}
_ROBOT = "newsift"
_ROBOTS_BYTES = 512_000
_LONGEST_CRAWL_DELAY = 30
_RETRY_ROBOTS_SECONDS = 600
# Notices address the reader. An article about cookies or paywalls does not.
_NOTICE_WORDING = (
    r"\b(we|our partners|this (web)?site)( and our \w+( \w+)?)? (also )?(uses?|stores?|process|ask)\b"
    r"[^.]{0,80}\b(cookies|personal data|your (data|device|consent))",
    r"we value your privacy|(accept|reject) all( cookies)?\W*$|withdraw your consent",
    r"\bby (clicking|continuing|selecting)\b[^.]{0,120}\byou (agree|consent|accept)",
    r"\b(manage|change|update) your (cookie|privacy|consent|choices|preferences)",
    r"(^|[.!?,] |please )(subscribe|register|sign (in|up)|log ?in|create an? (free )?account)\b[^.]{0,60}"
    r"\b(to (continue|keep|read|unlock|access|view)|for (full|unlimited) (digital )?access)\b",
    r"\bto (continue|keep) reading\b|already (an? \w+|have an account)\?|\bcancel any ?time",
    r"\bthis (article|story|content|post) is (only |reserved |available |exclusive(ly)? )*(for|to) "
    r"[^.]{0,20}(subscribers|members)",
    r"\byou(['’]ve| have) (reached|used|read) [^.]{0,40}(limit|articles)",
    r"(enable|turn on) (javascript|js|cookies)\b|(disable|turn off) (your|any) ad.?block",
    r"verify (that )?you are (a )?human|checking your browser|not available in your (country|region)",
    r"wir (verwenden|nutzen) cookies|nous utilisons des cookies|utilizamos cookies|utilizziamo (i )?cookie",
    r"réservée? aux abonnés|我们使用\s?cookie|(订阅|登录|付费)后(继续)?阅读",
)
_NOTICE = re.compile("|".join(_NOTICE_WORDING), re.IGNORECASE)
_LONGEST_NOTICE = 1200
_TERMS = re.compile(r"(?=([\u3040-\u9fff\uac00-\ud7af]{2}))|\b(\w{4,5})")
_COMMON = """about after also been befor could every first from have here into just more most only other
over read said says some than that their them there these they this time were what when which while will
with would year years your""".split()
_LEAST_OVERLAP = 0.3


def _expiry(origin: URL, rules: Protego | str, now: float) -> float:
    return now + (_RETRY_ROBOTS_SECONDS if isinstance(rules, str) else DAY)


class FullText:
    def __init__(self, client: Client) -> None:
        self._client = client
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
        return str(await self._client.compute(full_text_of, response.body, kind, article.title, article.text))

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


def full_text_of(body: bytes, content_type: str, title: str, teaser: str) -> str:
    import trafilatura  # slow to import, and seldom wanted

    lines = (trafilatura.extract(decode(body, content_type), include_comments=False) or "").split("\n")
    return article_text("\n\n".join(filter(None, map(one_line, lines))), title, teaser)


def article_text(page: str, title: str, teaser: str) -> str:
    """What is left of a page's text without its notices. Raises if that is not this article."""
    paragraphs = [each for each in page.split("\n\n") if each != title]
    kept = [each for each in paragraphs if len(each) > _LONGEST_NOTICE or not _NOTICE.search(each)]
    text = "\n\n".join(kept)
    if too_much_text(title, text):
        raise InputError("the page holds over 1 MB of text")
    # Wording differs from site to site and language to language, but no notice is about the headline.
    found = _terms(text)
    expected = [terms for terms in (_terms(title), _terms(teaser)) if terms]
    related = not expected or any(len(terms & found) >= _LEAST_OVERLAP * len(terms) for terms in expected)
    if len(kept) < len(paragraphs) and (not related or len(text) < max(1.5 * len(teaser), 200)):
        raise InputError("the page shows a consent or paywall notice")
    if len(text) <= len(teaser):
        raise InputError("the page has no more text than the feed")
    if not related:
        raise InputError("the page's text is not about the headline")
    return text


def _terms(text: str) -> set[str]:
    return {pair or start for pair, start in _TERMS.findall(text.lower())}.difference(_COMMON)
