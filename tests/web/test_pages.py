import time

import pytest

from newsift.feeds.record import FeedRecord, position_name
from newsift.index.positions import Positions
from newsift.records import FactChange
from tests.web.site import eventually, verdict

HEADLINES = "article h2"


def every_page(site, path, selector=HEADLINES):
    found, query = [], ""
    while query is not None:
        page = site.get(path + query)
        found += page.texts(selector)
        query = page.link("[rel=next]")
    return found


def test_stories_come_newest_first_with_repeats_folded(site):
    fire = verdict("Depot fire")
    update = verdict("Depot owner arrested", kind="update", after=fire)
    repeat = verdict(
        "Blaze at depot", kind="redundant", after=fire, article={"url": "https://www.post.example/1"}
    )
    site.add(fire, verdict("Ferry strike"), update, verdict("Chess final"), repeat)
    page = site.get("/")
    assert page.texts(HEADLINES) == ["Chess final", "Depot owner arrested", "Ferry strike"]
    assert page.texts("summary") == ["Also reported by post.example 1 repeat"]
    assert page.texts(".summary") == ["Of the last 5 articles: 3 new, 1 update, 1 held back."]


def test_paging_shows_each_story_once(site):
    stories = [verdict(f"Story {number}") for number in range(70)]
    site.add(*stories, *(verdict(f"More on {n}", kind="update", after=stories[n]) for n in range(0, 70, 2)))
    expected = [f"More on {n}" for n in range(68, -1, -2)] + [f"Story {n}" for n in range(69, 0, -2)]
    assert every_page(site, "/channels/default") == expected


def test_one_enormous_story_hides_no_other(site):
    long = verdict("Rates")
    site.add(
        verdict("Ferry strike"),
        long,
        *(verdict("Rates again", kind="update", after=long) for _ in range(2100)),
    )
    assert every_page(site, "/channels/default") == ["Rates again", "Ferry strike"]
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
    assert page.texts("article > .meta .label") == ["Off topic", "New"]
    assert page.texts(".repeats li > a") == ["Port shut"]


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
        ("/search?q=" + "a" * 300, 400),
        ("/search?q=" + "a+" * 13, 400),
    ],
)
def test_a_wrong_address_gets_a_page_that_says_so(site, path, status):
    page = site.get(path)
    assert page.status == status
    assert page.texts(".empty h1")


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
    assert page.texts(".error")[0] == "HTTP 503 (3 times in a row)"
    assert page.texts("tbody tr:last-child td")[-1] == "25%"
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
