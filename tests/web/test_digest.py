import json
from io import BytesIO

import feedparser
import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

from newsift.cli import main
from newsift.records import FactChange
from tests.web.site import Reply, reported, verdict


def digest(store, *arguments):
    return CliRunner().invoke(main, ["digest", "--state", str(store.folder), *arguments])


def rows(store, *arguments):
    return [json.loads(line) for line in digest(store, *arguments).stdout.splitlines()]


def test_stories_come_by_the_outlets_that_reported_them_in_the_span(store):
    flood = store.add(*reported("Flood", 9), days_ago=3)
    store.add(verdict("Flood toll at two", kind="update", after=flood), days_ago=2)
    store.add(*reported("Depot fire", 3), *reported("Elsewhere", 5, channel="other"), days_ago=0.5)
    changes = [FactChange("Two died.", "Nine died.")]
    store.add(
        verdict("Flood toll at nine", kind="update", after=flood, changes=changes, article={"feed": "wire"})
    )
    store.add(verdict("Chess final", kind="off_topic"))
    fire, old = rows(store)
    assert (fire["title"], fire["url"], len(fire["outlets"]), fire["updates"]) == (
        "Depot fire",
        "https://o0.example/",
        3,
        [],
    )
    assert (old["story"], old["title"], old["outlets"]) == (flood.story, "Flood", ["wire"])
    assert [update["title"] for update in old["updates"]] == ["Flood toll at nine"]
    assert [row["title"] for row in rows(store, "--since", "1w", "--top", "1")] == ["Flood"]
    assert [row["title"] for row in rows(store, "--since", "90m")] == ["Flood"]
    assert [row["title"] for row in rows(store, "--channel", "other", "--since", "99999d")] == ["Elsewhere"]
    text = digest(store, "--format", "text").stdout
    assert " 1. Depot fire\n    3 outlets: o2.example, o1.example, o0.example\n" in text
    assert "    + Flood toll at nine\n      Now: Nine died. Was: Two died.\n" in text


@pytest.mark.parametrize(
    ("option", "value"),
    [("--since", each) for each in ("soon", "24", "-3h", "0h", "1:30")]
    + [("--top", "-7"), ("--channel", "nope")],
)
def test_a_wrong_value_is_named(store, option, value):
    result = digest(store, option, value)
    assert (result.exit_code != 0, result.stdout, value in result.stderr) == (True, "", True)


def test_without_default_the_only_channel_is_taken_and_several_must_be_told_apart(store):
    assert (digest(store).exit_code, rows(store)) == (0, [])
    store.add(verdict("Oil spill", channel="sea"))
    assert [row["channel"] for row in rows(store)] == ["sea"]
    store.add(verdict("Landslide", channel="land"))
    assert "land, sea; name one with --channel" in digest(store).stderr


def test_an_articles_words_stay_words_in_every_format(store):
    words = "# <b>x</b> [a](https://b.example) ![c](d) *e* `f` &amp; \\ ~~g~~"
    article = {"url": "https://a.example/(1)[2]<3>", "feed": "<i>*wire*"}
    first = verdict(f"{words}\x1b\u202e\n", article=article)
    store.add(
        first,
        verdict(
            words,
            kind="update",
            after=first,
            new_sentences=[f"- {words}"],
            article={"url": "javascript:1", "feed": "<i>*wire*"},
        ),
    )
    markdown = (
        MarkdownIt("commonmark").enable("strikethrough").render(digest(store, "--format", "markdown").stdout)
    )
    for html in (markdown, digest(store, "--format", "html").stdout):
        page = Reply(200, None, html.encode())
        assert page.texts("a") == [words] and page.link("a").startswith("https://a.example/")
        assert page.texts("li")[0].count(words) == 2 and "<i>*wire*" in page.texts("p")[-1]
        assert page.texts("b, i, em, img, code, s, li li") == []
    assert not {"\x1b", "\u202e"} & set(digest(store, "--format", "text").stdout)


def test_the_digest_feed_has_an_entry_for_each_finished_day(site):
    def entries(headers=()):
        reply = site.get("/channels/default/digest.atom", headers)
        return reply, feedparser.parse(BytesIO(reply.body)).entries

    site.add(verdict("Today"))
    assert [entry.id.endswith("so-far") for entry in entries()[1]] == [True]
    flood = site.add(*reported("Flood", 2), days_ago=3)
    site.add(verdict("Flood recedes", kind="update", after=flood), *reported("Depot fire", 3), days_ago=1)
    reply, (yesterday, earlier) = entries()
    shown = [
        Reply(200, None, entry.content[0].value.encode()).texts("h2, li") for entry in (yesterday, earlier)
    ]
    assert shown == [["Depot fire", "Flood", "Flood recedes"], ["Flood"]]
    site.add(verdict("Still today"))
    assert entries({"If-None-Match": reply.headers["ETag"]})[0].status == 304
