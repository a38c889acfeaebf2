"""Feeds to order, a loopback server, and the crawler with real sockets or with simulated time."""

import asyncio
import socket
import threading
import time
from contextlib import suppress
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.sax.saxutils import escape

from aiohttp.abc import AbstractResolver

from newsift.config.feeds import CrawlSettings, FeedSettings
from newsift.feeds.crawler import Scheduler
from newsift.feeds.http.client import Client
from newsift.feeds.http.transport import Response, Transport
from newsift.feeds.poll import Poller
from newsift.feeds.record import FeedRecord

HOUR, DAY = 3600, 86_400
NOW = float(int(time.time()))


def item(title, text="", *, guid=None, link=None, date=None, updated=None, more=""):
    def spelled(moment):
        return moment if isinstance(moment, str | None) else formatdate(moment, usegmt=True)

    fields = {"title": title, "description": text, "guid": guid, "link": link}
    fields |= {"pubDate": spelled(date), "atom:updated": spelled(updated)}
    return f"<item>{''.join(f'<{k}>{escape(v)}</{k}>' for k, v in fields.items() if v)}{more}</item>"


def rss(*items, head=""):
    root = '<rss version="2.0" xmlns:atom="http://www.w3.org/2005/Atom" xmlns:media="http://search.yahoo.com/mrss/">'
    return f"{root}<channel><title>Vell Post</title>{head}{''.join(items)}</channel></rss>".encode()


def titles(articles):
    return [article.title for article in articles]


async def inline(function, *arguments):
    return function(*arguments)


class Site:
    """`pages` maps a path to bytes, to (status, headers, body), or to a function of the request."""

    def __init__(self):
        self.pages, self.requests, self.closing = {}, [], threading.Event()
        site = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                site.requests.append(self)
                with suppress(ConnectionError):
                    page = site.pages.get(self.path.partition("?")[0], (404, {}, b""))
                    page = page(self) if callable(page) else page
                    if page is not None:
                        status, headers, body = (200, {}, page) if isinstance(page, bytes) else page
                        self.send_response(status)
                        for name, value in ({"Content-Length": len(body)} | headers).items():
                            self.send_header(name, value)
                        self.end_headers()
                        self.wfile.write(body)

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def serve(self, path, page):
        self.pages[path] = page
        return self.url + path

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


class LoopbackResolver(AbstractResolver):
    async def resolve(self, host, port=0, family=socket.AF_INET):
        return [
            {
                "hostname": host,
                "host": "127.0.0.1",
                "port": port,
                "family": socket.AF_INET,
                "proto": 0,
                "flags": 0,
            }
        ]

    async def close(self):
        pass


def poll(url, record=None, crawl=None, **feed):
    """One poll over real sockets. Every name means 127.0.0.1."""

    async def run():
        transport = Transport(LoopbackResolver())
        try:
            client = Client(
                transport.send, inline, CrawlSettings(host_delay_seconds=0, **crawl or {}), time.time
            )
            stored = FeedRecord.from_bytes(record and record.to_bytes())
            return await Poller(client).poll(FeedSettings(url=url, **feed), stored)
        finally:
            await transport.aclose()

    return asyncio.run(run())


class SimulatedLoop(asyncio.SelectorEventLoop):
    """Time jumps to the next timer instead of passing."""

    def __init__(self):
        super().__init__()
        self.elapsed = 0.0
        self._selector.select = self._jump

    def _jump(self, timeout):
        self.elapsed += timeout + 1e-6
        return []

    def time(self):
        return self.elapsed

    def run_in_executor(self, executor, function, *arguments):
        return self.create_task(inline(function, *arguments))


def simulate(urls, answer, seconds, records=None, crawl=None, start=NOW, **feed):
    """Crawls `answer(request, now)`, with no sockets. Returns the timed requests, and the polls."""
    loop, sent, polls = SimulatedLoop(), [], []

    def now():
        return start + loop.time()

    async def send(request):
        sent.append((now() - start, request))
        return await answer(request, now())

    async def run():
        scheduler = Scheduler(Client(send, inline, CrawlSettings(**crawl or {}), now))
        feeds = [FeedSettings(url=url, **feed) for url in urls]
        stored = {each.name: FeedRecord.from_bytes((records or {}).get(each.name)) for each in feeds}
        scheduler.follow(feeds, stored, None)
        await asyncio.sleep(seconds)
        polls.extend(scheduler.ready)
        assert not any(task.done() for task in scheduler.tasks.values())
        await scheduler.aclose()

    try:
        loop.run_until_complete(run())
    finally:
        loop.close()
    return sent, polls


class Follower:
    """Polls one feed again and again, through its stored record, at chosen times."""

    def __init__(self, url="https://a.example/feed", crawl=None, **feed):
        self.feed, self.crawl = FeedSettings(url=url, **feed), CrawlSettings(**crawl or {})
        self.stored, self.now = None, NOW

    def __call__(self, *items, after=HOUR):
        async def send(request):
            return Response(200, {}, rss(*items))

        self.now += after if self.stored else 0
        poller = Poller(Client(send, inline, self.crawl, lambda: self.now))
        self.last = asyncio.run(poller.poll(self.feed, FeedRecord.from_bytes(self.stored)))
        assert not self.last.error
        self.stored = self.last.record.to_bytes()
        return self.last.articles
