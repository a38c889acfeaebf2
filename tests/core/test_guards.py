"""Different things in the same words, and the same thing in different wrapping."""

import tracemalloc

import pytest
from msgspec.structs import replace

from newsift import Article, NoveltyFilter
from newsift.classifier.wrapping import unwrapped
from newsift.intake import PublishedClock, wall_clock
from tests.core.samples import FIRE, day, edited

WARNING = Article(
    title="Tornado warning for Orlam County",
    text="A tornado has been sighted near Vessen. Take shelter in a basement now.",
    feed="https://weather.example/feed",
)


def delivered(articles, clock=None):
    with NoveltyFilter(clock=clock or PublishedClock()) as f:
        return [verdict.deliver for verdict in f.sift(articles)]


@pytest.mark.parametrize("days", [2, 30, 85])
@pytest.mark.parametrize("clock", [None, wall_clock])
@pytest.mark.parametrize("feed", [WARNING.feed, None])
def test_the_same_words_on_another_occasion_are_delivered(days, clock, feed):
    first, again = (replace(WARNING, id=str(at), published=day(at), feed=feed) for at in (0, days))
    assert delivered([first, again, replace(again, id="rotated")], clock) == [True, True, False]


def test_a_true_copy_is_held_back():
    first = replace(FIRE, url="https://one.example/fire", published=day(0))
    copies = [
        replace(first, id="rotated"),
        replace(first, id="section", url="https://one.example/local/fire"),
        replace(first, id="syndicated", url="https://two.example/1", published=day(2)),
        replace(first, id="pictured", url="https://three.example/1", image="https://three.example/1.jpg"),
    ]
    assert delivered([first, *copies]) == [True, False, False, False, False]


@pytest.mark.parametrize("other", ["https://forge.example/loom/v2.9.1", "https://loom.example/v2.9.1"])
def test_one_projects_version_is_not_anothers(other):
    links = ["https://forge.example/kiln/v2.9.1", other]
    assert delivered([Article(title="v2.9.1", url=url) for url in links]) == [True, True]


@pytest.mark.parametrize("same_id", [False, True])
@pytest.mark.parametrize(("field", "text"), [("enclosure", "The news in five minutes."), ("image", "")])
def test_another_episode_or_picture_is_delivered(same_id, field, text):
    post = Article(id="post", title="Morning edition", text=text, url="https://show.example/")
    posts = [
        replace(post, id="post" if same_id else str(n), **{field: f"https://show.example/{n}.bin"})
        for n in (1, 2)
    ]
    assert delivered(posts) == [True, True]


@pytest.mark.parametrize("published", [None, day(0)])
def test_an_item_edited_back_is_delivered(published):
    states = ["Tram line 4 is suspended", "Tram line 4 is running", "Tram line 4 is suspended"]
    assert delivered([Article(id="line", title=each, published=published) for each in states]) == [True] * 3


def test_an_older_revision_that_arrives_late_is_held_back():
    first = replace(FIRE, published=day(0))
    second = replace(edited(first, "Sixty", "Ninety", id=FIRE.id), published=day(0.1))
    assert delivered([first, second, first]) == [True, True, False]


def test_a_publishers_look_alike_is_delivered_and_another_outlets_rewording_is_not():
    first = replace(FIRE, url="https://one.example/1")
    reworded = edited(first, "worked through", "laboured through")
    assert delivered([first, replace(reworded, url="https://one.example/2")]) == [True, True]
    assert delivered([first, replace(reworded, url="https://two.example/1")]) == [True, False]


def test_the_same_link_and_headline_from_another_feed_is_a_repeat(after):
    first = replace(FIRE, url="https://one.example/1", feed="https://one.example/feed")
    linked = replace(
        first, id="linked", feed="https://links.example/feed", text="Why sprinklers should be law."
    )
    verdict = after([first], linked)
    assert verdict.kind == "redundant" and "same link" in verdict.reason


@pytest.mark.parametrize(
    ("title", "text", "url"),
    [
        ("Bridge opens - Orlam Echo", "Bridge opens  Orlam Echo", None),
        ("Bridge opens | The Orlam Echo", "", "https://www.orlamecho.example/1"),
        ("Bridge opens (31 comments)", "", None),
        ("Forwarded from Orlam Echo: Bridge opens", "", None),
        ("Bridge opens", "Forwarded from Orlam Echo", None),
        ("Bridge opens", "Points: 104\n# Comments: 12", None),
        ("Bridge opens", "Last updated at 11:05 GMT", None),
        ("Bridge opens", "Updated: 3 March 2026, 9:40 am", None),
    ],
)
def test_wrapping_is_taken_off(title, text, url):
    core = unwrapped(Article(title=title, text=text, url=url))[0]
    assert (core.title, core.text.strip()) == ("Bridge opens", "")


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("Login outage - Resolved", ""),
        ("Login outage - Resolved", "Login outage - Resolved"),
        ("Trading halted (NYSE: ABC)", "DALLAS (AP) - Trading was halted."),
        ("Bridge opens", "Updated: 3 dead"),
        ("Bridge opens", "Updated 11:05: it has shut again"),
    ],
)
def test_what_may_be_news_is_not_taken_for_wrapping(title, text):
    article = Article(title=title, text=text, url="https://echo.example/1")
    assert unwrapped(article)[0] == article


def test_a_table_of_figures_takes_memory_in_line_with_its_size(after):
    def peak(rows):
        table = [
            " ".join(str(1000 + row * 37 + column * 101) for column in range(100)) for row in range(rows)
        ]
        first = Article(id="table", title="Daily readings", text="\n".join(table))
        tracemalloc.start()
        verdict = after([first], replace(first, text=first.text.replace(table[-2], table[-2] + "7")))
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert verdict.deliver and verdict.changes[0].was == table[-2]
        return found

    peak(5)
    assert peak(500) < 15 * peak(50)
