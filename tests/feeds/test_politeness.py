import asyncio
import threading
from email.utils import formatdate
from itertools import pairwise

import pytest
from msgspec.structs import replace
from yarl import URL

from newsift.config.feeds import CrawlSettings, FeedSettings
from newsift.feeds.crawler import Crawler
from newsift.feeds.http.pacing import paced_site
from newsift.feeds.http.transport import FetchError, Response
from tests.feeds.support import DAY, HOUR, NOW, item, poll, rss, simulate

FEED = rss(item("Ferry strike"))
ONE = ["https://a.example/feed"]


def always(status=200, body=FEED, **headers):
    async def answer(request, now):
        return Response(status, {name.replace("_", "-"): value for name, value in headers.items()}, body)

    return answer


def gaps(sent):
    return [later[0] - earlier[0] for earlier, later in pairwise(sent)]


def test_conditional_get_and_an_honest_user_agent(site):
    validators = {"ETag": '"v1"', "Last-Modified": formatdate(NOW, usegmt=True)}
    url = site.serve(
        "/f", lambda r: (304, {}, b"") if r.headers["If-None-Match"] else (200, validators, FEED)
    )
    first = poll(url)
    second = poll(url, first.record)
    assert (len(first.articles), second.articles, second.error) == (1, [], "")
    assert (second.record.etag, len(second.record.known())) == ('"v1"', 1)
    assert site.requests[1].headers["If-Modified-Since"] == validators["Last-Modified"]
    assert site.requests[0].headers["User-Agent"].startswith("newsift/")


@pytest.mark.parametrize(("status", "saved"), [(301, True), (308, True), (302, False), (307, False)])
def test_only_a_permanent_redirect_is_saved_and_the_feed_keeps_its_name(site, status, saved):
    site.serve("/new", FEED)
    url = site.serve("/old", (status, {"Location": "/new"}, b""))
    first = poll(url)
    assert first.articles[0].feed == url
    assert poll(url, first.record).articles == []
    assert [request.path for request in site.requests[2:]] == ["/old", "/new"][saved:]


def test_a_move_that_fails_is_forgotten(site):
    site.serve("/new", FEED)
    url = site.serve("/old", (301, {"Location": "/new"}, b""))
    moved = poll(url).record
    site.pages = {"/old": FEED}
    failed = poll(url, moved)
    assert (failed.error, poll(url, failed.record).record.status) == ("HTTP 404 Not Found", "ok")


@pytest.mark.parametrize(
    "page",
    [
        '<link rel="alternate" type="application/rss+xml" href="/comments"><link REL=Alternate'
        ' type="application/rss+xml" href="news/all.xml">',
        '<a href="/about">About</a> <a href="/news/all.rss">RSS</a>',
        "<p>It names none, but has one at a usual place.</p>",
    ],
)
def test_a_page_leads_to_its_feed(site, page):
    found = "/news/all.xml" if "link" in page else "/news/all.rss" if "href" in page else "/rss.xml"
    site.serve(found, FEED)
    site.serve("/comments", rss(item("A comment")))
    result = poll(site.serve("/", f"<!doctype html><html>{page}</html>".encode()))
    assert (result.articles[0].title, result.record.moved_to) == ("Ferry strike", site.url + found)


def test_a_feed_that_turns_into_a_page_is_failing(site):
    url = site.serve("/sport", FEED)
    record = poll(url).record
    site.serve("/feed", FEED)
    site.serve("/sport", b'<html><link rel="alternate" type="application/rss+xml" href="/feed"></html>')
    assert poll(url, record).record.status == "failing"


def test_one_site_is_paced_and_sites_do_not_wait_for_each_other():
    urls = [f"https://{host}.example/{n}" for host in "ab" for n in range(5)]
    sent, _ = simulate(urls, always(), 60)
    for host in ("a.example", "b.example"):
        assert [round(at) for at, request in sent if request.url.host == host] == [0, 1, 2, 3, 4]


def test_hanging_feeds_starve_no_other():
    async def answer(request, now):
        if "hang" in request.url.path:
            await asyncio.sleep(request.seconds)
            raise FetchError("timed out")
        return Response(200, {}, FEED)

    urls = [f"https://s{n}.example/{path}" for path in ("hang", "good") for n in range(40)]
    _, polls = simulate(urls, answer, 10)
    assert len([each for each in polls if each.articles]) == 40


@pytest.mark.parametrize(
    ("answer", "wait"),
    [
        (always(), HOUR),
        (always(cache_control="public, max-age=14400"), 4 * HOUR),
        (always(cache_control="max-age=14400", age="7200"), 2 * HOUR),
        (always(cache_control="max-age=99999999"), DAY),
        (always(expires=formatdate(NOW + 3 * HOUR, usegmt=True)), 3 * HOUR),
        (always(body=rss(item("A"), head="<ttl>300</ttl>")), 5 * HOUR),
        (always(429, retry_after="7200"), 2 * HOUR),
        (always(503, retry_after=formatdate(NOW + HOUR, usegmt=True)), HOUR),
        (always(429, retry_after="9" * 400), DAY),
        (always(429, retry_after="whenever"), 900),
    ],
)
def test_the_server_is_listened_to(answer, wait):
    sent, _ = simulate(ONE, answer, wait * 1.2)
    assert wait - 1 <= gaps(sent)[0] <= wait * 1.1


def test_a_pause_survives_a_restart_for_the_whole_site():
    _, (refused,) = simulate(ONE, always(429, retry_after="7200"), 1)
    records = {refused.feed: refused.record.to_bytes()}
    sent, _ = simulate(["https://www.a.example/other", *ONE], always(), 8000, records, start=NOW + 200)
    assert len(sent) == 2
    assert sent[0][0] >= 6999


def test_the_interval_follows_the_feed():
    async def busy(request, now):
        return Response(200, {}, rss(item(f"Post {now}")))

    assert 300 <= gaps(simulate(ONE, busy, 4 * HOUR)[0])[-1] <= 330
    assert DAY <= gaps(simulate(ONE, always(), 8 * DAY)[0])[-1] <= 1.1 * DAY
    assert max(gaps(simulate(ONE, always(), HOUR, interval_minutes=2)[0])) <= 132


def test_a_failing_feed_is_backed_off_but_never_dropped():
    async def answer(request, now):
        return Response(500 if now < NOW + 6 * DAY else 200, {}, FEED)

    sent, polls = simulate(ONE, answer, 8 * DAY)
    assert gaps(sent)[0] < 400 < gaps(sent)[1] < gaps(sent)[2] < max(gaps(sent)) <= 1.1 * DAY
    assert (polls[0].record.status, polls[-1].record.status) == ("failing", "ok")
    assert polls[-1].record.last_error == "HTTP 500 Internal Server Error"


def test_a_feed_that_is_gone_is_shown_and_tried_daily_and_when_followed_afresh():
    sent, polls = simulate(ONE, always(410), 3 * DAY)
    assert (min(gaps(sent)) >= DAY, len(sent), polls[0].record.status) == (True, 3, "gone")
    put_off_by_format_1 = replace(polls[0].record, v=1, not_before=NOW + 30 * DAY)
    _, (mended,) = simulate(ONE, always(), 1, {ONE[0]: put_off_by_format_1.to_bytes()})
    assert mended.record.status == "ok"


@pytest.mark.parametrize("answer", [always(), always(429, retry_after="7200")])
def test_a_poll_by_a_clock_a_year_ahead_puts_nothing_off(answer):
    _, (ahead,) = simulate(ONE, answer, 1, start=NOW + 365 * DAY)
    news = always(body=rss(item("Flu clinic opens", date=NOW)))
    _, (polled,) = simulate(ONE, news, 1, {ahead.feed: ahead.record.to_bytes()})
    assert (len(polled.articles), polled.record.next_poll < NOW + DAY) == (1, True)


@pytest.mark.parametrize("path", ["/sport.xml", "/sport", "/"])
@pytest.mark.parametrize("head", ["", '<link rel="alternate" type="application/rss+xml" href="/feed">'])
def test_a_maintenance_page_does_not_replace_a_feed(site, path, head):
    site.serve("/feed", rss(item("Front page")))
    url = site.serve(path, f"<html>{head}<p>Back soon</p></html>".encode())
    first = poll(url)
    assert first.record.status == ("ok" if path == "/" or (head and path == "/sport") else "failing")
    site.serve(path, FEED)
    second = poll(url, first.record)
    assert ([each.title for each in second.articles], second.record.polled) == (["Ferry strike"], url)


def test_a_page_is_looked_at_again_only_daily_once_its_feed_has_lasted():
    async def answer(request, now):
        return Response(200, {}, FEED if request.url.path == "/feed" else b"<html></html>")

    sent, _ = simulate(["https://a.example/"], answer, 3 * DAY, interval_minutes=60)
    assert sum(request.url.path == "/" for at, request in sent if at > DAY + HOUR) <= 2


def test_cookies_last_for_one_chain_of_redirects_and_html_is_accepted(site, new_site):
    def guarded(request):
        if "text/html" not in request.headers["Accept"]:
            return 406, {}, b""
        return FEED if request.headers["Cookie"] == "own=1; seen=a/b" else (302, {"Location": "/gate"}, b"")

    other = new_site()
    site.serve(
        "/gate",
        (
            302,
            {
                "Location": other.serve("/on", (302, {"Location": f"{site.url}/f"}, b"")).replace(
                    "127.0.0.1", "other.test"
                ),
                "Set-Cookie": "seen=a/b; Path=/",
            },
            b"",
        ),
    )
    url = site.serve("/f", guarded)
    for _ in range(2):
        assert poll(url, headers={"Cookie": "own=1"}, crawl={"allow_private": ["other.test"]}).articles
    assert [request.path for request in site.requests] == ["/f", "/gate", "/f"] * 2
    assert other.requests[0].headers["Cookie"] is None


def test_escapes_in_an_address_are_sent_as_written(site):
    written = "/a%2Fb?u=https%3A%2F%2Fc.example%2F&q=a+b%2B%7e"
    site.serve("/a%2Fb", (302, {"Location": "/next?s=x%2Fy%3D"}, b""))
    poll(f"{site.url}{written}&r=é f")
    assert [request.path for request in site.requests] == [written + "&r=%C3%A9%20f", "/next?s=x%2Fy%3D"]


@pytest.mark.parametrize("pressed", [True, False])
def test_a_poll_that_is_started_again_loses_and_repeats_nothing(site, pressed):
    asked = threading.Event()

    def first_hangs(request):
        if asked.is_set():
            return FEED
        asked.set()
        site.closing.wait()

    url = site.serve("/f", first_hangs)
    with Crawler(CrawlSettings()) as crawler:
        crawler.follow([FeedSettings(url=url)], {})
        assert asked.wait(20)
        crawler.poll_now(url) if pressed else crawler.follow([FeedSettings(url=url, title="Mine")], {})
        assert [each.title for each in crawler.collect(20).articles] == ["Ferry strike"]
        crawler.poll_now(url)
        assert [(each.articles, each.error) for each in crawler.collect(20).polls] == [([], "")]


def test_which_hosts_share_a_site():
    hosts = ["a.blogs.example", "b.blogs.example", "news.one.co.uk", "two.co.uk", "127.0.0.1:81"]
    sites = ["blogs.example", "blogs.example", "one.co.uk", "two.co.uk", "127.0.0.1:81"]
    assert [paced_site(URL(f"http://{host}/")) for host in hosts] == sites


@pytest.mark.parametrize(("answer", "first_try"), [(always(500), 0), (always(429, retry_after="200"), 200)])
def test_a_start_retries_a_failing_feed_once_but_not_inside_a_retry_after(answer, first_try):
    _, (failed,) = simulate(ONE, answer, 1)
    sent, _ = simulate(ONE, always(500), 250, records={failed.feed: failed.record.to_bytes()})
    assert [at for at, _ in sent] == pytest.approx([first_try], abs=2)
