import time

import pytest

from newsift.feeds.record import FeedRecord, position_name
from newsift.records import FactChange
from newsift.store.positions import Positions
from tests.web.site import eventually, verdict

HEADLINES = "article h2"


def every_page(site, path, selector=HEADLINES):
    found, query = [], ""
    while query is not None:
        page = site.get(path + query)
        found += page.texts(selector)
        query = page.link("[rel=next]")
    return found


def test_every_delivered_article_is_listed_once_while_news_arrives(site):
    stories = [verdict(f"Story {number}") for number in range(40)]
    site.add(*stories, *(verdict(f"More on {n}", kind="update", after=stories[n]) for n in range(40)))
    found, query = [], ""
    while query is not None:
        page = site.get(f"/{query}")
        found += page.texts(HEADLINES if query else ".latest li > a")
        query = page.link("[rel=next]")
        site.add(*(verdict("Later", kind="update", after=each) for each in stories[::3]))
    assert found == [f"{words} {n}" for words in ("More on", "Story") for n in range(39, -1, -1)]


def test_one_enormous_story_hides_no_other(site):
    long = verdict("Rates")
    site.add(verdict("Ferry strike"), long)
    site.add(*(verdict("Rates again", kind="update", after=long) for _ in range(2100)))
    assert site.get("/").texts(HEADLINES) == ["Rates", "Ferry strike"]
    assert "1,000+ reports" in site.get(f"/stories/{long.id}").text


def test_timeline_repeats_and_held_back_page_to_the_end(site):
    first = verdict("Report 0")
    site.add(first, *(verdict(f"Report {n}", kind="update", after=first) for n in range(1, 31)))
    site.add(*(verdict(f"Copy {n}", kind=("duplicate", "redundant")[n % 2], after=first) for n in range(60)))
    assert every_page(site, f"/stories/{first.id}", ".timeline h2") == [
        f"Report {n}" for n in range(30, -1, -1)
    ]
    for path in (f"/stories/{first.id}/repeats", "/channels/default/held-back"):
        assert every_page(site, path) == [f"Copy {n}" for n in range(59, -1, -1)]


def test_timeline_marks_new_sentences_and_changed_words(site):
    first = verdict("Depot fire", "Two people were hurt. The depot is closed.")
    text = "Nine people were hurt. The depot is closed. Police arrested\nthe owner."
    changes = [
        FactChange("Two people were hurt.", "Nine people were hurt."),
        FactChange("", "Police arrested the owner."),
    ]
    new = [change.now for change in changes]
    site.add(
        first, verdict("Depot fire", text, kind="update", after=first, changes=changes, new_sentences=new)
    )
    page = site.get(f"/stories/{first.id}")
    assert (page.texts(".change del"), page.texts(".change ins")) == (["Two"], ["Nine"])
    assert page.texts(".added mark") == ["Police arrested the owner."]
    assert page.texts(".prose mark") == new


def test_a_held_back_article_stands_beside_its_source(site):
    source = verdict("Port closes", "Vell port closed as a storm neared.")
    held = verdict("Port shut", "Vell harbour closes as the storm nears.", kind="redundant", after=source)
    site.add(source, held)
    page = site.get(f"/verdicts/{held.id}")
    assert page.texts(".why p")[0] == "Held back. It is redundant."
    assert page.texts(".sides .prose") == [held.article.text, source.article.text]
    assert page.texts(".prose u") == ["harbour"]
    assert page.texts("h3 u") == ["shut"]


def test_a_repeat_outlives_its_source(site):
    expired = verdict("Port closes", "Vell port closed.")
    held = site.add(verdict("Port shut", kind="duplicate", after=expired))
    assert site.get(f"/verdicts/{held.id}").texts(".source .note") == ["Its text is no longer kept."]
    assert site.get(f"/stories/{held.story}").texts(HEADLINES) == ["Port shut"]


def test_a_label_only_channel_shows_everything_with_its_label(site):
    site.configure(channels={"default": {"enabled": False}, "desk": {"label_only": True}})
    first = verdict("Port closes", channel="desk")
    repeat = verdict("Port shut", kind="redundant", after=first, deliver=True)
    site.add(first, repeat, verdict("Chess final", channel="desk", kind="off_topic", deliver=True))
    page = site.get("/")
    assert page.texts(".latest .label") == ["Off topic", "Repeat", "New"]
    assert page.texts(HEADLINES) == ["Port closes"]


@pytest.mark.parametrize("name", ["新闻", "a b/c?d#e", "v1.2"])
def test_the_front_page_leads_to_channels_of_any_name(site, name):
    site.add(verdict("Ferry strike", channel=name), verdict("Chess final", channel="!"))
    channel = site.get(site.get("/").link(".channel:last-of-type h2 a"))
    assert channel.texts(HEADLINES) == ["Ferry strike"]
    assert "Ferry strike" in site.get(channel.link(".subscribe a")).text


def test_empty_pages_say_what_to_do(site):
    assert "newsift feeds add" in site.get("/").text
    assert "newsift feeds import" in site.get("/feeds").text
    assert site.get("/channels/default/held-back").texts(".empty h2") == ["Nothing held back"]
    site.add(verdict("Chess final", kind="off_topic"))
    assert "min_level" in site.get("/").text


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/channels/nope", 404),
        ("/channels/nope.atom", 404),
        ("/stories/nope", 404),
        ("/verdicts/%00%ED%A0%80", 404),
        ("/static/../style.css", 404),
        ("/?before=x", 400),
        ("/?before=" + "9" * 30, 400),
        ("/search?q=" + "a" * 501, 400),
        ("/search?q=a&channel=nope", 404),
        ("/channels/nope/digest.atom", 404),
    ],
)
def test_a_wrong_address_gets_a_page_that_says_so(site, path, status):
    page = site.get(path)
    assert page.status == status
    assert page.texts(".empty h1")
    assert "nope" not in path or "“nope”" in page.text


def test_search_pages_keep_their_query(site):
    site.add(*(verdict(f"Ferry {n}", "The crew went on strike.", channel="sea") for n in range(35)))
    site.add(verdict("Ferry elsewhere", "The crew went on strike.", channel="land"))
    path = "/search?q=crews+striking&channel=sea"
    page = eventually(lambda: (page := site.get(path)).texts(HEADLINES)[:1] == ["Ferry 34"] and page)
    assert page.texts("article mark")[:2] == ["crew", "strike"]
    older = site.get("/search" + page.link("[rel=next]"))
    assert older.texts(HEADLINES) == [f"Ferry {n}" for n in range(4, -1, -1)]


def test_feed_health_puts_trouble_first_and_shows_no_secret(site):
    site.configure(feeds=[f"https://me:hunter2@{host}.example/rss?token=s3cret" for host in "abcd"])
    well, failing, damaged, _ = (feed.name for feed in site.settings.feeds)
    records = {
        well: FeedRecord(v=1, title="Gazette", last_success=time.time()).to_bytes(),
        failing: FeedRecord(v=1, failures=3, last_error="HTTP 503").to_bytes(),
        damaged: b"{",
    }
    Positions(site.database).put({position_name(name): record for name, record in records.items()})
    site.add(
        *(verdict("Chess", kind=kind, article={"feed": well}) for kind in ("new", "new", "new", "off_topic"))
    )
    page = site.get("/feeds")
    assert page.texts("tbody .label") == ["failing", "failing", "not read yet", "working"]
    assert page.texts("tbody .error")[0] == "HTTP 503 (3 times in a row)"
    assert page.texts(".shares")[-1] == "25%"
    assert "hunter2" not in page.text and "s3cret" not in page.text


def test_pages_answer_during_a_write_and_show_only_what_is_committed(site):
    site.add(verdict("Committed"))
    with site.database.transaction():
        site.add(verdict("Not yet"))
        assert site.get("/").texts(HEADLINES) == ["Committed"]
    assert site.get("/").texts(HEADLINES) == ["Not yet", "Committed"]


def test_a_channel_that_gets_nothing_says_so_and_a_new_one_asks_for_no_feed(site):
    site.add(verdict("Depot fire"))
    feeds = ["https://a.example/feed"]
    site.configure(feeds=feeds, channels={"default": {"enabled": False}, "energy": {"keywords": ["oil"]}})
    assert "enabled" in site.get("/channels/default").texts(".unfed")[0]
    new = site.get("/channels/energy")
    assert (new.texts(".unfed"), "feeds add" in new.text) == ([], False)
    site.configure(feeds=feeds, channels={"default": {}, "energy": {"folders": ["Oil"]}})
    assert not site.get("/channels/default").texts(".unfed")
    assert "folders" in site.get("/channels/energy").texts(".unfed")[0]


def test_search_says_which_channels_it_covered(site):
    site.add(verdict("Ferry strike", channel="sea"))
    for query, covered in (("", ["default", "sea"]), ("&channel=default", ["default"])):
        assert site.get(f"/search?q=ferry{query}").texts(".summary bdi") == covered


def test_a_feeds_share_held_back_is_by_channel(site):
    site.configure(feeds=["https://a.example/rss"], channels={"oil": {"keywords": ["oil"]}})
    article = {"feed": "https://a.example/rss"}
    site.add(
        verdict("Chess", article=article), verdict("Chess", channel="oil", kind="off_topic", article=article)
    )
    assert site.get("/feeds").texts(".shares span") == ["0% in default", "100% in oil"]


def test_one_page_shows_what_is_wrong(site):
    assert site.get("/problems").texts("h2") == ["Nothing is wrong"]
    site.configure(
        feeds=[f"https://{host}.example/rss" for host in "abc"], channels={"oil": {"folders": ["Oil"]}}
    )
    well, failing, paused = (position_name(feed.name) for feed in site.settings.feeds)
    records = {
        well: FeedRecord(v=1, last_success=time.time()),
        failing: FeedRecord(
            v=1, title="Post", failures=2, last_error="HTTP 500", polled="https://d.example/new"
        ),
        paused: FeedRecord(v=1, title="Wire", site_paused_until=time.time() + 7300),
    }
    Positions(site.database).put({name: record.to_bytes() for name, record in records.items()})
    site.refusal = "newsift.toml: channels.oil.threshold must be 1 or less"
    try:
        page = eventually(lambda: "refused" in (page := site.get("/problems")).text and page)
        assert site.get("/").texts("nav .error") == ["4 problems"]
    finally:
        site.refusal = ""
    assert page.texts(HEADLINES) == [
        "The settings were refused, so the earlier ones are in use",
        "The channel oil gets no feed",
        "Post is failing",
        "Wire is paused at its site's wish",
    ]
    for detail in (
        "must be 1 or less",
        "HTTP 500 (2 times",
        "Polled at https://d.example/new",
        "ends in 2 h",
    ):
        assert detail in page.text
