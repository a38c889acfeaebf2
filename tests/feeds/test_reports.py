"""Faults that users of other feed readers have reported, each with invented news."""

from itertools import pairwise

import pytest

from newsift import NoveltyFilter, Settings
from newsift.config.feeds import CrawlSettings, FeedSettings
from newsift.feeds.crawler import Crawler
from newsift.feeds.http.transport import Response
from tests.feeds.support import DAY, HOUR, NOW, Follower, item, poll, rss, simulate, titles

LINK = "https://a.example/n/7"
FERRY = ("Ferry crews strike over pay", "Crossings to the islands stop until Friday.")


@pytest.fixture(scope="module")
def shared_filter():
    alerts = {"url": "https://alerts.example/feed", "always_deliver": True}
    with NoveltyFilter(config=Settings(feeds=[alerts])) as novelty_filter:
        yield novelty_filter


@pytest.fixture
def sift(shared_filter, request):
    channel = f"c{abs(hash(request.node.name))}"
    return lambda articles: shared_filter.sift(articles, channel)


def test_a_guid_with_another_fragment_is_the_same_item():
    first, second = (item(*FERRY, guid=f"{LINK}#{n}", link=LINK, date=NOW - n) for n in (0, 4))
    assert len(Follower()(first, second)) == 1
    follow = Follower()
    assert (len(follow(first)), follow(second)) == (1, [])


def test_items_that_share_a_guid_all_go_out_once():
    names = ["Ferry strike", "Flu clinic", "Chess final"]
    items = [item(name, guid="post", link=f"https://a.example/{at}") for at, name in enumerate(names)]
    follow = Follower()
    assert len({article.id for article in follow(*items)}) == 3
    assert follow(*reversed(items)) == []


def test_tracking_parameters_make_no_copy_and_others_still_count():
    articles = Follower()(
        item(*FERRY, link="/s?id=8&utm_source=x"),
        item(*FERRY, link="/s?id=8&ncid=rss"),
        item("Flu clinic opens", link="/s?id=9"),
    )
    assert {article.url for article in articles} == {"https://a.example/s?id=8", "https://a.example/s?id=9"}
    assert len(articles) == 2


def test_a_cross_posted_item_goes_out_exactly_once(new_site, sift):
    urls = [new_site().serve(path, rss(item(*FERRY, link=LINK))) for path in ("/world.xml", "/top.xml")]
    verdicts = []
    with Crawler(CrawlSettings(), once=True) as crawler:
        crawler.follow([FeedSettings(url=url) for url in urls], {})
        while not crawler.finished:
            verdicts += sift(crawler.collect().articles)
    assert [verdict.kind for verdict in verdicts] == ["new", "duplicate"]


def test_a_revision_goes_out_only_if_it_says_something(sift):
    follow, text = Follower(), "The blaze began at dawn{} and crews from Port Vell had it out by noon."
    (first,) = sift(follow(item("Two hurt in depot fire", text.format(""), link=LINK)))
    (comma,) = sift(follow(item("Two hurt in depot fire", text.format(","), link=LINK)))
    (worse,) = sift(follow(item("Nine hurt in depot fire; owner arrested", text.format(","), link=LINK)))
    assert first.article.id == comma.article.id == worse.article.id
    assert (first.kind, comma.deliver, worse.kind, worse.story) == ("new", False, "update", first.story)


def test_an_item_fetched_again_after_a_crash_is_not_its_own_duplicate(sift):
    (first,), (again,) = (sift(Follower()(item(*FERRY, link=LINK))) for _ in range(2))
    assert (first.kind, again.kind, again.id) == ("new", "seen", first.id)


@pytest.mark.parametrize("link", [None, "https://alerts.example/status"])
@pytest.mark.parametrize("dated", [True, False])
@pytest.mark.parametrize("kept", [1, 3])
def test_an_alert_feed_may_repeat_itself(shared_filter, link, dated, kept):
    follow, items, verdicts = Follower("https://alerts.example/feed", always_deliver=True), [], []
    for at, title in enumerate(["Line 4 suspended", "Line 4 running", "Line 4 suspended"]):
        items.insert(0, item(title, guid=f"alert-{at}", link=link, date=NOW + at * HOUR if dated else None))
        verdicts += shared_filter.sift(follow(*items[:kept]), f"alerts-{bool(link)}-{dated}-{kept}")
    assert [verdict.deliver for verdict in verdicts] == [True] * 3


def test_the_first_poll_skips_the_backlog_for_good():
    ages = [HOUR, 2 * HOUR, *range(4 * DAY, 730 * DAY, 2 * DAY)][:300]
    items = [item(f"Post {at}", guid=f"p{at}", date=NOW - age) for at, age in enumerate(ages)]
    follow = Follower()
    assert titles(follow(*items)) == [f"Post {at}" for at in reversed(range(10))]
    assert follow.last.skipped == 290
    assert (follow(*items), follow.last.skipped) == ([], 0)
    assert len(Follower(first_poll="all")(*items)) == 300


def test_an_old_post_announced_again_is_skipped_and_counted():
    follow, known = Follower(), item(*FERRY, guid="a", date=NOW)
    follow(known)
    old = item("Our 2022 picnic", guid="b", date="Tue, 07 Jun 2022 10:00:00 GMT", updated=NOW + HOUR)
    fresh = item("Flu clinic opens", guid="c", date=NOW + HOUR)
    assert (titles(follow(old, fresh, known)), follow.last.skipped) == (["Flu clinic opens"], 1)


def test_identity_outlives_the_window():
    follow, lasting = Follower(), item(*FERRY, link=LINK, date=NOW)
    assert sum(len(follow(lasting, after=5 * DAY)) for _ in range(25)) == 1
    follow()
    assert follow(lasting, after=40 * DAY) == []


def test_items_with_no_usable_date_go_out_once():
    dates = {"Undated": None, "Vague": "soon", "Future": "Thu, 01 Jan 2099 00:00:00 GMT"}
    items = [item(title, guid=title, date=date) for title, date in dates.items()]
    follow = Follower()
    articles = follow(*items)
    assert [(article.published, "first_seen" in article.extra) for article in articles] == [(None, True)] * 3
    assert follow(*items) == []


def test_a_limit_that_spans_subdomains_pauses_and_spaces_the_group():
    served, refused = [], []

    async def answer(request, now):
        if request.url.host.endswith("blogs.example"):
            if served and now - served[-1] < 60:
                refused.append(now)
                return Response(429, {"retry-after": "120"})
            served.append(now)
        return Response(200, {}, rss(item(*FERRY)))

    urls = [f"https://u{n}.blogs.example/rss" for n in range(1, 21)] + ["https://other.example/rss"]
    sent, polls = simulate(urls, answer, 3500)
    assert {each.feed for each in polls if each.articles} == set(urls)
    assert 1 <= len(refused) <= 4
    times = [NOW + at for at, request in sent if request.url.host != "other.example"]
    assert all(later - earlier >= 119.9 for earlier, later in pairwise(times) if earlier in refused)
    assert next(at for at, request in sent if request.url.host == "other.example") < 1


@pytest.mark.parametrize(
    "notice",
    [
        "We and our partners use cookies to store and access information on your device and to measure ads.",
        "Subscribe now to continue reading. Full access costs a pound a week, and you can cancel anytime.",
        "Vi och våra leverantörer lagrar information på din enhet för att anpassa innehåll och annonser.",
    ],
)
def test_a_notice_is_never_taken_for_the_article(site, sift, notice):
    page = f"<html><body><article><p>{notice}</p></article></body></html>".encode()
    stories = [FERRY, ("Flu clinic opens", "Jabs are free."), ("Chess final drawn", "A replay is set.")]
    items = [item(*story, link=site.serve(f"/{at}", page)) for at, story in enumerate(stories)]
    verdicts = sift(poll(site.serve("/feed", rss(*items)), full_text=True).articles)
    assert [(v.article.text, v.kind) for v in verdicts] == [(text, "new") for _, text in reversed(stories)]
    assert all(verdict.article.extra["full_text_error"] for verdict in verdicts)
    assert {"/0", "/1", "/2"} <= {request.path for request in site.requests}


def test_a_reworded_headline_is_held_back_and_a_reversal_is_not(sift):
    headlines = [
        "Port Vell closes as storm nears",
        "Storm approaches and Port Vell shuts",
        "Port Vell reopens after storm",
    ]
    items = [item(title, guid=title, date=NOW - 100 + at) for at, title in enumerate(headlines)]
    first, second, third = sift(Follower()(*items))
    assert (first.deliver, second.deliver, third.deliver) == (True, False, True)
    assert second.sources[0].id == first.article.id


def test_the_users_own_bridge_is_allowed_and_nothing_else(site):
    bridge, other = (f"http://{name}.test:{site.port}" for name in ("bridge", "other"))
    site.pages = {"/feed": rss(item(*FERRY)), "/away": (302, {"Location": f"{other}/feed"}, b"")}
    options = {"imported": True, "crawl": {"allow_private": ["bridge.test"]}}
    assert len(poll(f"{bridge}/feed", **options).articles) == 1
    for url in (f"{other}/feed", f"{bridge}/away"):
        assert '"other.test" to the setting crawl.allow_private' in poll(url, **options).error
    assert {request.headers["Host"] for request in site.requests} == {f"bridge.test:{site.port}"}
