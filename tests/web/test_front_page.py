"""Top stories, their cards, joined stories, and what has come since the last visit."""

import json
import shutil
from contextlib import closing

from click.testing import CliRunner

from newsift.cli import main
from newsift.feeds.record import FeedRecord, position_name
from newsift.records import FactChange
from newsift.store.database import Database
from newsift.store.positions import Positions
from newsift.store.stories import Stories
from newsift.store.verdicts import VerdictLog
from tests.conftest import ROOT
from tests.web.site import press, reported, verdict

TITLES = ".card h2"


def test_stories_rank_by_outlets_and_how_lately_they_reported(site):
    site.add(*reported("Last week's quake", 12), days_ago=7)
    site.add(*reported("Yesterday's flood", 8), days_ago=1)
    site.add(*reported("Depot fire", 3))
    blog = verdict("Live blog", article={"url": "https://a.blog.example/"})
    site.add(
        blog,
        *(
            verdict("Live", kind="update", after=blog, article={"url": f"https://{n}.blog.example/"})
            for n in range(9)
        ),
    )
    page = site.get("/")
    assert page.texts(TITLES) == ["Yesterday's flood", "Depot fire", "Live blog", "Last week's quake"]
    assert page.texts("summary strong") == ["8 outlets", "3 outlets", "12 outlets"]
    assert page.texts(".tally") == ["Of the last 33 articles: 4 new, 9 updates, 20 held back."]


def test_a_story_ranked_while_the_clock_was_ahead_is_not_pinned(store, monkeypatch):
    fire = store.add(verdict("Depot fire"))
    with monkeypatch.context() as patch:
        patch.setattr("time.time", lambda: 4e9)
        store.add(verdict("Stamped wrongly"))
    assert Stories(store.database).top("default", 5) == [fire.story]


def test_a_cards_title_says_what_happened_and_side_reports_do_not_change_it(site):
    aside = verdict("My walk by the tracks")
    fire = verdict("Fire destroys Vell tram depot", kind="update", after=aside)
    site.add(
        aside,
        fire,
        *(
            verdict(
                f"Vell tram depot fire, report {n}",
                kind="redundant",
                after=fire,
                article={"feed": f"wire {n}"},
            )
            for n in range(10)
        ),
    )
    toll = verdict("Nine hurt", kind="update", after=fire, changes=[FactChange("Two hurt", "Nine hurt")])
    site.add(toll, *(verdict(f"Insurers count the cost {n}", kind="update", after=fire) for n in range(15)))
    page = site.get("/")
    assert page.texts(TITLES) == site.get(f"/stories/{aside.id}").texts("h1") == [fire.article.title]
    assert page.texts(".developments li > a") == [
        "Insurers count the cost 14",
        "Insurers count the cost 13",
        "Nine hurt",
    ]


def test_a_card_shows_the_fact_that_changed_last(site):
    fire = verdict("Depot fire", "Two were hurt.")
    change = FactChange("Two were hurt.", "Nine were hurt.")
    site.add(fire, verdict("Depot fire", change.now, kind="update", after=fire, changes=[change]))
    assert site.get("/").texts(".card dd") == [change.was, change.now]


def test_outlets_are_named_by_feed_title_unless_one_feed_brings_several(site):
    titles = {"https://rss.a.example/": "The Courier", "https://links.example/": "Link Club"}
    Positions(site.database).put(
        {position_name(name): FeedRecord(v=1, title=title).to_bytes() for name, title in titles.items()}
    )
    own, club = titles
    first = verdict("Depot fire", article={"feed": own, "url": "https://a.example/1"})
    others = [{"url": "https://b.example/"}, {"url": "https://c.example/"}, {"extra": {"source": "Ledger"}}]
    site.add(
        first,
        *(verdict("Fire", kind="redundant", after=first, article={"feed": club} | each) for each in others),
    )
    assert site.get("/").texts(".repeats li bdi") == ["Ledger", "c.example", "b.example", "The Courier"]


def test_removing_a_feed_does_not_rename_the_source_of_its_articles(site):
    url = "https://rss.a.example/"
    Positions(site.database).put({position_name(url): FeedRecord(v=1, title="The Courier").to_bytes()})
    site.configure(feeds=[{"url": url}])
    site.add(verdict("Depot fire", article={"feed": url, "url": "https://a.example/1"}))
    before = site.get("/").texts(".meta bdi")
    site.configure()
    assert set(before) == set(site.get("/").texts(".meta bdi")) == {"The Courier"}


def test_joined_stories_are_one_under_any_of_their_ids(site):
    fire, blaze, smoke = (verdict(f"Depot fire {name}", article={"feed": name}) for name in "abc")
    site.add(fire, blaze, smoke, verdict("Depot fire d", kind="update", after=blaze, joined=[smoke.story]))
    site.add(verdict("Depot fire e", kind="update", after=fire, joined=[blaze.story, "long-expired"]))
    site.add(late := verdict("Depot fire f", kind="update", after=smoke, joined=[fire.story]))
    assert site.get("/").texts(TITLES) == ["Depot fire a"]
    for each in (fire, blaze, smoke):
        assert site.get(f"/stories/{each.story}").texts(".timeline h2") == [
            f"Depot fire {n}" for n in "fedcba"
        ]

    def run(*arguments):
        return CliRunner().invoke(main, [*arguments, "--state", str(site.folder)])

    (row,) = map(json.loads, run("digest").stdout.splitlines())
    assert (row["story"], sorted(row["outlets"])) == (fire.story, ["a", "b", "c"])
    explained = run("explain", late.id)
    assert explained.stdout.encode() == late.to_json() + b"\n"
    assert f"{smoke.story} has since been joined to {fire.story}" in explained.stderr
    assert len(run("explain", "long-expired").stdout.splitlines()) == 6


def test_a_mute_follows_its_story_into_a_join(site):
    blaze = site.add(verdict("Blaze"))
    press(site.url, "/", "Mute this story")
    site.add(verdict("Depot fire", joined=[blaze.story]))
    assert site.get("/").texts("h2") == ["Every story is muted"]
    press(site.url, "/channels/default/corrections", "Unmute")
    assert site.get("/").texts(TITLES) == ["Blaze"]


def test_an_expired_story_leaves_no_rank_and_no_join(store):
    store.add(first := verdict("Blaze"), verdict("Depot fire", joined=[first.story]))
    store.database.sql.execute("UPDATE verdicts SET stored = 1")
    VerdictLog(store.database).expire(30)
    stories = Stories(store.database)
    assert (stories.top("default", 5), stories.present_id(first.story)) == ([], first.story)


def test_stories_stored_by_the_first_release_are_ranked(tmp_path):
    with closing(
        Database(shutil.copytree(ROOT / "tests/fixtures/state-v1", tmp_path / "s"), judging=False)
    ) as old:
        expected = {row[0] for row in old.sql.execute("SELECT story FROM verdicts WHERE channel = 'default'")}
        assert expected and set(Stories(old).top("default", 100)) == expected


def test_each_channel_counts_and_divides_what_came_since_the_last_visit(site):
    cookie = {}

    def visit(path):
        page = site.get(path, cookie)
        if given := page.headers["Set-Cookie"]:
            cookie["Cookie"] = given.partition(";")[0]
        return page

    fire = site.add(verdict("Depot fire"), verdict("Oil spill", channel="sea"))
    assert visit("/channels/default").texts(".since") == visit("/channels/sea").texts(".since") == []
    strike = verdict("Ferry strike")
    site.add(
        verdict("Owner held", kind="update", after=fire),
        strike,
        verdict("Talks fail", kind="update", after=strike),
    )
    site.add(verdict("Blaze", kind="redundant", after=fire), verdict("Slick spreads", channel="sea"))
    assert visit("/").texts(".since") == [
        f"{n} since your last visit." for n in ("3 new articles", "1 new article")
    ]
    front = visit("/channels/default")
    assert front.texts(".known li") == ["Owner held 1 update to “Depot fire”"]
    listed = visit(front.link(".since a")).texts("article h2, .divider")
    assert listed == ["Talks fail", "Ferry strike", "Owner held", "Before your last visit", "Depot fire"]
    assert visit("/").texts(".since") == [
        "Nothing new since your last visit.",
        "1 new article since your last visit.",
    ]


def test_the_divider_is_kept_for_a_later_page(site):
    site.add(verdict("Read"))
    since = VerdictLog(site.database).last_seq()
    site.add(*(verdict("Unread") for _ in range(30)))
    first = site.get(f"/channels/default/latest?since={since}")
    older = site.get("/channels/default/latest" + first.link("[rel=next]"))
    assert (first.texts(".divider"), older.texts("article h2, .divider")) == (
        [],
        ["Before your last visit", "Read"],
    )
