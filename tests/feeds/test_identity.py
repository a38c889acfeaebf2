import random

import pytest

from newsift.errors import StateError
from newsift.feeds.record import FeedRecord
from tests.feeds.support import DAY, HOUR, NOW, Follower, item, titles

BEFORE = {
    "title": "Depot fire",
    "text": "Two hurt.",
    "guid": "g1",
    "link": "https://a.example/1",
    "date": NOW,
}
RELEASED_RECORD = b"""{"v": 1, "last_poll": 1e9, "last_success": 1e9, "items": [
    ["ee09ed1ac95fff2cd290", "a0b968f25469", "", "afac30fcf712", "acf1a71f8b8b", 1000000000, 1000000000],
    ["c08b87c8a34faa0553d1", "e72b485d366e", "af9c42e6b4eb", "b44cefb8ad4b", "b576606a721d",
    1000000000, 1000000000]]}"""


@pytest.mark.parametrize(
    "change",
    [
        {"guid": "made-afresh"},
        {"link": "http://www.a.example/1/"},
        {"link": "https://a.example/1?session=99"},
        {"date": NOW + HOUR},
        {"text": "<p>Two   hurt.</p>"},
    ],
)
def test_the_same_item_in_another_guise_is_not_news(change):
    follow = Follower()
    follow(item(**BEFORE))
    assert follow(item(**BEFORE | change)) == []


@pytest.mark.parametrize(
    "change", [{}, {"guid": "g2"}, {"link": "https://a.example/new-slug"}, {"title": "Fire"}]
)
def test_an_edit_keeps_its_id_and_takes_its_updated_date(change):
    follow = Follower()
    (first,) = follow(item(**BEFORE))
    (edit,) = follow(item(**BEFORE | change | {"text": "Nine hurt."}, updated=NOW + 60))
    assert (edit.id, edit.published.timestamp()) == (first.id, NOW + 60)


@pytest.mark.parametrize("kept", ["guid", "link"])
def test_a_reused_guid_or_link_is_another_item(kept):
    follow = Follower()
    (first,) = follow(item(**BEFORE))
    other = {"title": "Chess final", "guid": "g2", "link": "https://a.example/2", "date": NOW + 60}
    (second,) = follow(item(**other | {kept: BEFORE[kept]}))
    assert second.id != first.id


def test_feeds_that_number_their_items_alike_do_not_collide():
    (one,), (other,) = (Follower(f"https://{host}.example/f")(item(host, guid="1")) for host in "ab")
    assert one.id != other.id


def test_a_new_footer_on_a_whole_archive_is_no_flood():
    def archive(footer):
        return [
            item(f"Post {at}", f"Text. {footer}", guid=f"p{at}", date=NOW - at * 8 * DAY) for at in range(99)
        ]

    follow = Follower(first_poll="all")
    follow(*archive(""))
    follow(*archive(""), after=31 * DAY)
    assert titles(follow(*archive("Follow us."))) == ["Post 3", "Post 2", "Post 1", "Post 0"]


def test_an_old_item_that_was_lately_judged_is_judged_again_when_edited():
    follow, newest = Follower(), item("Newest", date=NOW)
    follow(newest, item("Old", "Two hurt.", guid="old", date=NOW - 400 * DAY))
    assert titles(follow(newest, item("Old", "Nine hurt.", guid="old", date=NOW - 400 * DAY))) == ["Old"]


def test_a_skipped_item_is_judged_once_its_headline_changes():
    items = [item(f"Post {at}", guid=f"p{at}", date=NOW - 4 * DAY - at) for at in range(12)]
    follow = Follower()
    follow(*items)
    items[10] = item("Post 10", "5 comments", guid="p10", date=NOW - 4 * DAY - 10)
    items[11] = item("Post 11 is retracted", guid="p11", date=NOW - 4 * DAY - 11)
    assert titles(follow(*items)) == ["Post 11 is retracted"]


def test_what_came_while_newsift_was_off_is_not_lost():
    follow = Follower()
    follow(item("Before", date=NOW))
    assert titles(follow(item("Meanwhile", date=NOW + DAY), after=80 * DAY)) == ["Meanwhile"]


def test_a_busy_feed_gives_three_days_and_an_undated_one_its_top_ten():
    assert len(Follower()(*(item(f"Post {at}", date=NOW - 1 - at * HOUR) for at in range(99)))) == 72
    assert titles(Follower()(*(item(f"Post {at}") for at in range(99)))) == [
        f"Post {9 - at}" for at in range(10)
    ]


@pytest.mark.parametrize("seed", range(20))
def test_each_item_goes_out_once_whatever_the_feed_does_to_guids_and_links(seed):
    chance = random.Random(seed)
    guids = [lambda n: None, lambda n: "same", lambda n: f"g{n}", lambda n: f"r{chance.random()}"]
    links = [lambda n: None, lambda n: "https://a.example/", lambda n: f"/{n}?utm_id={chance.random()}"]
    guid, link = guids[seed % 4], links[seed % 3]
    follow, out = Follower(), []
    for newest in range(5, 15, 3):
        numbers = chance.sample(range(newest - 5, newest), 5)
        out += follow(*(item(f"Post {n}", guid=guid(n), link=link(n), date=NOW - 99 + n) for n in numbers))
    assert titles(out) == [f"Post {n}" for n in range(14)]
    assert len({article.id for article in out}) == 14


def test_a_record_stays_small_and_a_huge_feed_does_not_repeat():
    items = [item(f"P{at}", guid=f"g{at}", link=f"https://a.example/{at}") for at in range(5100)]
    follow = Follower()
    assert len(follow(*items)) == 10
    assert titles(follow(item("Fresh"), *items)) == ["Fresh"]
    assert len(follow.stored) < 600_000


def episode(number, address="https://cdn.example/echo-{}.mp3", **fields):
    attached = f'<enclosure url="{address.format(number)}" type="audio/mpeg"/>'
    shared = {"guid": f"e{number}", "link": "https://a.example/", "date": NOW}
    return item("Evening Echo", "The day's news.", more=attached, **shared | fields)


@pytest.mark.parametrize("fields", [{}, {"guid": None}, {"guid": "same"}, {"date": None}, {"link": None}])
@pytest.mark.parametrize("kept", [1, 3])
def test_episodes_that_differ_only_in_their_file_each_go_out_once(fields, kept):
    follow, episodes, out = Follower(), [], []
    for number in range(3):
        episodes.insert(0, episode(number, **fields))
        out += follow(*episodes[:kept]) + follow(*episodes[:kept])
    assert [article.enclosure for article in out] == [f"https://cdn.example/echo-{n}.mp3" for n in range(3)]


def test_rotating_guids_and_file_addresses_are_no_news():
    follow = Follower()
    assert len(follow(episode(1), episode(2))) == 2
    assert (
        follow(*(episode(n, "https://cdn.example/echo-{}.mp3?Expires=9", guid=f"r{n}") for n in (1, 2))) == []
    )
    assert follow(*(episode(n, "https://cdn.example/5f3a/{}.mp3", guid=f"r{n}") for n in (1, 2))) == []


def test_a_storys_new_photograph_is_no_news_but_a_picture_posts_is():
    def posts(text, picture):
        return item("Quay", f'{text}<img src="/{picture}.png">', guid="g", date=NOW)

    for text, expected in (("The quay has reopened.", 0), ("", 1)):
        follow = Follower()
        follow(posts(text, "one"))
        assert len(follow(posts(text, "two"))) == expected


def test_a_warning_that_left_the_feed_and_returns_with_a_new_date_is_passed_on():
    follow, warning = (
        Follower(),
        {"title": "Gale warning", "guid": "coast", "link": "https://a.example/coast"},
    )
    follow(item(**warning, date=NOW))
    assert follow(item(**warning, date=NOW + 2 * DAY), after=2 * DAY) == []
    follow(item("Calm"))
    (again,) = follow(item(**warning, date=NOW + 9 * DAY), after=7 * DAY)
    assert again.published.timestamp() == NOW + 9 * DAY


@pytest.mark.parametrize(
    ("ages", "taken"), [([365], 1), ([100], 1), ([365] * 6, 6), (range(100, 900, 53), 0)]
)
def test_a_few_unseen_items_with_old_dates_are_news_and_an_archive_is_not(ages, taken):
    follow, known = Follower(), item("Known", date=NOW)
    follow(known)
    old = [item(f"Post {at}", guid=str(at), date=NOW - age * DAY) for at, age in enumerate(ages)]
    assert len(follow(*old, known)) == taken


def test_a_record_in_format_1_knows_its_items_though_they_are_now_read_otherwise():
    def items(toll):
        caption = "<media:description>The ferry Marigold at her berth last summer</media:description>"
        return item("Ferry sinks", f"{toll} dead.", guid="f", date=1e9, more=caption), episode(2, date=1e9)

    follow = Follower()
    follow.stored = RELEASED_RECORD
    assert follow(*items("Two")) == []
    assert [article.text for article in follow(*items("Twelve"))] == ["Twelve dead."]


def test_a_later_record_is_refused():
    with pytest.raises(StateError, match="later newsift"):
        FeedRecord.from_bytes(b'{"v": 99, "failures": "of another type"}')
