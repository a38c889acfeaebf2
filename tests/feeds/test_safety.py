import asyncio
import gzip
import os
import time

import pytest
from yarl import URL

from newsift.config.feeds import FeedSettings
from newsift.errors import InputError
from newsift.feeds.http.addresses import is_public, may_be_private, same_service
from newsift.feeds.parse import parse_feed
from newsift.feeds.worker import Worker
from tests.feeds.support import Follower, item, poll, rss

FEED = rss(item("Ferry strike"))


def test_the_address_rule():
    private = """127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.0.7 100.64.0.1 192.0.0.8 224.0.0.1
    255.255.255.255 ::1 :: fe80::1 fc00::1 fec0::1 ff0e::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1
    64:ff9b:1::1 2002:a00:1:: 2001::1 localhost"""
    public = ["93.184.216.34", "2606:2800:220::1", "::ffff:93.184.216.34", "64:ff9b::5db8:d822"]
    assert list(filter(is_public, private.split() + public)) == public


def test_trust_covers_the_typed_service_and_allowed_names():
    typed = URL("http://bridge.lan/feed")
    urls = ["http://bridge.lan/a", "https://bridge.lan/", "http://bridge.lan:81/", "http://nas.lan/"]
    assert [may_be_private(URL(url), typed, []) for url in urls] == [True, True, False, False]
    assert [may_be_private(URL(url), None, ["bridge.lan:81", "nas.lan"]) for url in urls] == [0, 0, 1, 1]
    assert not same_service(URL("https://a.example/"), URL("http://a.example/"))


def test_addresses_from_outside_may_not_be_private(site, new_site):
    inner = new_site()
    target = inner.serve("/f", FEED)
    page = f'<html><link rel="alternate" type="application/rss+xml" href="{target}"></html>'.encode()
    errors = [
        poll(target, imported=True).error,
        poll(site.serve("/away", (302, {"Location": target}, b""))).error,
        poll(site.serve("/page", page)).error,
        poll(site.serve("/f", rss(item("A", link=target))), full_text=True)
        .articles[0]
        .extra["full_text_error"],
    ]
    assert all("crawl.allow_private" in error for error in errors)
    assert inner.requests == []


def test_only_http_is_followed(site, tmp_path):
    (tmp_path / "feed.xml").write_bytes(FEED)
    assert (
        "http://" in poll(site.serve("/f", (302, {"Location": (tmp_path / "feed.xml").as_uri()}, b""))).error
    )
    assert "redirects" in poll(site.serve("/loop", (302, {"Location": "/loop"}, b""))).error
    assert parse_feed(rss(item("A", link="javascript:alert(1)"))).items[0].link == ""


def test_credentials_go_only_to_their_own_host_and_are_never_shown(site, new_site):
    other = new_site()
    body = rss(item("A", link="?page=2&token=t0ps3cret"), item("B", link="#part"))
    site.serve("/f", (301, {"Location": other.serve("/f", body) + "?token=t0ps3cret"}, b""))
    url = f"http://ann:hunter2@127.0.0.1:{site.port}/f?token=t0ps3cret"
    options = {"headers": {"X-Key": "k3yk3y"}}
    results = [poll(url, crawl={"allow_private": ["127.0.0.1"]}, **options), poll(url, **options)]
    home, away = site.requests[0].headers, other.requests[0].headers
    assert (home["Authorization"], home["X-Key"]) == ("Basic YW5uOmh1bnRlcjI=", "k3yk3y")
    assert (away["Authorization"], away["X-Key"]) == (None, None)
    assert (len(results[0].articles), bool(results[1].error)) == (2, True)
    shown = repr([results, results[0].record.to_bytes(), FeedSettings(url=url, **options)])
    assert not any(secret in shown for secret in ("hunter2", "t0ps3cret", "k3yk3y"))


@pytest.mark.parametrize(
    ("query", "link", "delivered"),
    [
        ("key=politics", "/politics/7?key=politics", "/politics/7?key=politics"),
        ("token=1", "/s?retoken=12&token=1", "/s?retoken=12"),
        ("key=t0ps3cret", "/s?id=7&k=t0ps3cret", "/s?id=7"),
        ("token=t0ps3cret", "/t0ps3cret/7", None),
    ],
)
def test_a_link_is_delivered_without_the_feeds_secret_and_never_garbled(query, link, delivered):
    (article,) = Follower(f"https://a.example/f?{query}")(item("A", f'<img src="{link}">', link=link))
    assert article.url == article.image == (delivered and f"https://a.example{delivered}")


def test_a_slow_document_does_not_hold_up_the_next(monkeypatch):
    monkeypatch.setattr("newsift.feeds.worker._PATIENCE_SECONDS", 0.1)

    async def run():
        worker = Worker()
        slow = asyncio.create_task(worker.compute(time.sleep, 60))
        await asyncio.sleep(0)
        assert (await worker.compute(len, b"abc"), slow.done()) == (3, False)
        slow.cancel()
        await asyncio.gather(slow, return_exceptions=True)
        await worker.aclose()

    asyncio.run(run())


def test_a_proxy_is_used_and_does_not_lift_the_address_rule(site):
    site.pages["http://news.test/f"] = FEED
    assert len(poll("http://news.test/f", proxy=site.url).articles) == 1
    assert "allow_private" in poll("http://news.test/f", imported=True, crawl={"proxy": site.url}).error
    assert len(site.requests) == 1


def test_size_is_limited_after_decompression(site):
    bomb = gzip.compress(bytes(40_000_000), 1)
    assert "15 MB" in poll(site.serve("/bomb", (200, {"Content-Encoding": "gzip"}, bomb))).error
    assert "15 MB" in poll(site.serve("/huge", (200, {"Content-Length": 10**10}, b"<rss>"))).error
    assert poll(site.serve("/fine", (200, {"Content-Encoding": "gzip"}, gzip.compress(FEED)))).articles


def test_a_trickle_meets_the_overall_deadline(site):
    def trickle(request):
        request.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
        while not site.closing.wait(0.05):
            request.wfile.write(b" ")

    assert "timed out" in poll(site.serve("/f", trickle), crawl={"timeout_seconds": 0.3}).error


@pytest.mark.parametrize("gap", ["", "\n"])
def test_entities_are_neither_fetched_nor_expanded(site, tmp_path, gap):
    (tmp_path / "secret").write_text("classified")
    entities = [f'<!ENTITY e{n} "{f"&e{n - 1};" * 10 if n else "lol"}">' for n in range(10)]
    entities += [f'<!ENTITY f SYSTEM "{(tmp_path / "secret").as_uri()}">', f'<!ENTITY w SYSTEM "{site.url}">']
    doctype = f'<!DOCTYPE rss SYSTEM "{site.url}/dtd" [{gap}{gap.join(entities)}]>'.encode()
    (found,) = parse_feed(doctype + rss("<item><title>Caf&eacute; &e9; &f; &w;</title></item>")).items
    assert found.title.startswith("Café")
    assert ("lol" in found.title, "classified" in found.title, site.requests) == (False, False, [])


def test_a_parser_that_spins_swells_or_dies_costs_only_its_document():
    async def run():
        worker = Worker(seconds=30)
        with pytest.raises(InputError, match="crashed"):
            await worker.compute(os._exit, 1)
        with pytest.raises(InputError, match="MemoryError"):
            await worker.compute(bytes, 3 << 30)
        assert await worker.compute(len, b"abc") == 3
        await worker.aclose()
        with pytest.raises(InputError, match="to parse"):
            await Worker(seconds=0.2).compute(time.sleep, 60)

    asyncio.run(run())
