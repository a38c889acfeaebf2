"""Fetches an address on behalf of a feed: redirects, credentials, turns and the overall deadline."""

import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import aclosing, asynccontextmanager, suppress
from http.client import responses
from importlib.metadata import version
from urllib.parse import quote, urljoin, urlsplit

from aiohttp import CookieJar
from w3lib.http import basic_auth_header
from yarl import URL

from newsift.config.feeds import CrawlSettings, FeedSettings
from newsift.feeds.http.addresses import is_loopback, may_be_private, same_service
from newsift.feeds.http.pacing import Pacer, Site, paced_site, retry_after
from newsift.feeds.http.transport import FetchError, HttpRequest, Response, Transport
from newsift.feeds.worker import Compute, Worker

USER_AGENT = f"newsift/{version('newsift')} (feed reader)"
MAX_REDIRECTS = 8
_UNPARSED_BYTES = 50_000_000
_LEFT_AS_WRITTEN = "%/?:@!$&'()*+,;=[]"
_PERMANENT = {301: True, 308: True, 302: False, 303: False, 307: False}

Send = Callable[[HttpRequest], Awaitable[Response]]
Permit = Callable[[URL], Awaitable[float]]
"""Raises if an address may not be fetched; else gives the least gap between requests."""


class StatusError(FetchError):
    def __init__(self, status: int, wait: float | None = None, site_paused: bool = False) -> None:
        asked = f"; asked to wait {wait:.0f} s" if wait else ""
        super().__init__(f"HTTP {status} {responses.get(status, '')}".strip() + asked)
        self.status, self.wait, self.site_paused = status, wait, site_paused


class Client:
    def __init__(self, send: Send, compute: Compute, crawl: CrawlSettings, now: Callable[[], float]) -> None:
        self._send, self.compute, self.crawl, self.now, self.pacer = send, compute, crawl, now, Pacer(now)

    def site(self, address: str) -> Site:
        with suppress(FetchError):  # the request will report it
            return self.pacer.sites[paced_site(parse_url(address))]
        return Site()

    async def get(
        self, address: str, feed: FeedSettings, headers: Mapping[str, str], permit: Permit | None = None
    ) -> Response:
        """A 2xx or 304 answer; raises `FetchError` or `Deferred` for all else."""
        url, moved_to, permanent = parse_url(address), None, True
        seconds = self.crawl.timeout_seconds  # time spent waiting for a turn does not count
        # Some sites redirect to set a cookie, and back. It is kept no longer, so it can track no one.
        jar = CookieJar(unsafe=True, quote_cookie=False)
        for _ in range(MAX_REDIRECTS + 1):
            async with self.pacer.turn(url, self.crawl, await permit(url) if permit else 0) as site:
                started = self.now()
                response = await self._send(self._request(url, feed, headers, jar, seconds))
                seconds -= self.now() - started
                if wait := retry_after(response.status, response.headers, self.now()):
                    site_paused = site.refused(self.now(), wait, local=is_loopback(url.host))
                    raise StatusError(response.status, wait, site_paused)
                site.served()
            if 200 <= response.status < 300 or response.status == 304:
                return response._replace(url=url, moved_to=moved_to)
            if response.status not in _PERMANENT or "location" not in response.headers:
                raise StatusError(response.status)
            jar.update_cookies(response.cookies or {}, url)
            url = parse_url(response.headers["location"], url)
            permanent = permanent and _PERMANENT[response.status]
            moved_to = url if permanent else moved_to
        raise FetchError(f"more than {MAX_REDIRECTS} redirects")

    def _request(
        self, url: URL, feed: FeedSettings, extra: Mapping[str, str], jar: CookieJar, left: float
    ) -> HttpRequest:
        crawl, own = self.crawl, URL(feed.url)
        headers = {"User-Agent": crawl.user_agent or USER_AGENT, **extra}
        at_home = same_service(own, url)
        if at_home and (own.user or own.password):
            headers["Authorization"] = basic_auth_header(own.user or "", own.password or "", "utf-8").decode()
        for name, value in feed.headers.items():
            if at_home or name.title() == "User-Agent":
                headers[name.title()] = value.get_secret_value()
        if cookies := [f"{name}={each.coded_value}" for name, each in jar.filter_cookies(url).items()]:
            headers["Cookie"] = "; ".join(filter(None, [headers.get("Cookie"), *cookies]))
        private = may_be_private(url, None if feed.imported else own, crawl.allow_private)
        proxy = feed.proxy or crawl.proxy
        return HttpRequest(url, headers, private, proxy, crawl.connect_timeout_seconds, left)


@asynccontextmanager
async def open_client(crawl: CrawlSettings, full: Callable[[], bool]) -> AsyncIterator[Client]:
    """It starts no request while its caller is `full`, or its parsers are far behind."""
    async with aclosing(Transport()) as transport, aclosing(Worker()) as worker:
        client = Client(transport.send, worker.compute, crawl, time.time)
        client.pacer.has_room = lambda: not full() and worker.backlog < _UNPARSED_BYTES
        yield client


def parse_url(address: str, base: URL | None = None) -> URL:
    """Without its password: credentials are added for each request, and only for their own host."""
    with suppress(ValueError):
        address = urljoin(str(base), address) if base else address
        url, parts = URL(address), urlsplit(address)
        if url.scheme in ("http", "https") and url.host and url.port:
            # Escapes stay as written: a server may tell `%2F` from `/`, and a signature always does.
            path, query = (quote(part, _LEFT_AS_WRITTEN, errors="surrogateescape") for part in parts[2:4])
            path = url.raw_path if "/." in path else path
            return URL(f"{url.origin()}{path or '/'}{'?' * bool(query)}{query}", encoded=True)
    raise FetchError("refused an address that is not a valid http:// or https:// one")
