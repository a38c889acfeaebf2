import json
import time
from datetime import UTC, datetime
from io import BytesIO
from urllib.parse import urlencode
from xml.etree import ElementTree

import feedparser
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from newsift.records import FactChange
from newsift.web.output_feeds import MAX_FEED_BYTES
from tests.web.site import Reply, eventually, get, verdict

ATOM, JSON = "/channels/default.atom", "/channels/default.json"


def parsed(reply):
    feed = feedparser.parse(BytesIO(reply.body))
    assert (feed.version, feed.bozo) == ("atom10", False)
    return feed


def items(site, path=JSON):
    return json.loads(site.get(path).body)["items"]


def test_both_formats_keep_links_enclosures_and_dates(site):
    site.configure(feeds=[{"url": "https://a.example/rss", "title": "Gazette"}])
    enclosure = {"url": "https://a.example/1.mp3?a=1&b=2", "type": "audio/mpeg", "length": "120"}
    article = {
        "url": "https://a.example/1?x=1&y=2",
        "feed": "https://a.example/rss",
        "published": datetime(2020, 5, 4, tzinfo=UTC),
        "extra": {"enclosures": [enclosure, {"url": "javascript:1"}, "junk", {"url": 5}]},
    }
    made = site.add(verdict("Ferry <b>strike</b> & more", "Crews stop work.", article=article))
    (entry,), (item,) = parsed(site.get(ATOM)).entries, items(site)
    assert entry.id == item["id"] == f"urn:newsift:verdict:{made.id}"
    assert entry.title == item["title"] == made.article.title
    assert entry.title_detail.type == "text/plain"
    assert entry.link == item["url"] == article["url"]
    assert entry.author == item["authors"][0]["name"] == "Gazette"
    assert entry.published == item["date_published"] == "2020-05-04T00:00:00Z"
    assert entry.enclosures == [{"href": enclosure["url"], "type": "audio/mpeg", "length": "120"}]
    assert item["attachments"] == [{"url": enclosure["url"], "mime_type": "audio/mpeg", "size_in_bytes": 120}]


def test_an_update_leads_with_what_is_new(site):
    first = verdict("Depot fire")
    evidence = {
        "changes": [FactChange("Two hurt.", "Nine hurt.")],
        "new_sentences": ["Nine hurt.", "Owner held."],
    }
    site.add(
        first,
        verdict(
            "Depot fire", "A depot burned. Nine hurt. Owner held.", kind="update", after=first, **evidence
        ),
    )
    content = Reply(200, None, items(site)[0]["content_html"].encode())
    assert content.texts("p")[:3] == [
        "Now: Nine hurt.Was: Two hurt.",
        "New: Owner held.",
        "A depot burned. Nine hurt. Owner held.",
    ]


def test_the_second_feed_lists_what_was_held_back_and_why(site):
    first = verdict("Port closes")
    site.add(
        first, verdict("Port shut", kind="redundant", after=first), verdict("Elsewhere", channel="other")
    )
    assert [entry.title for entry in parsed(site.get(ATOM)).entries] == ["Port closes"]
    (held,) = parsed(site.get("/channels/default/held-back.atom")).entries
    assert "It is redundant." in held.content[0].value and "Port closes" in held.content[0].value
    assert get(held.link).texts("h1") == ["Port shut"]


def test_an_empty_channel_can_be_subscribed_to(site):
    assert parsed(site.get(ATOM)).entries == items(site) == []


def test_conditional_get_never_hides_an_article(site):
    site.add(verdict("First"))
    for header, condition in (("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since")):
        had = {condition: eventually(lambda: site.get(ATOM).headers[header])}  # noqa: B023
        site.add(verdict("Elsewhere", channel="other"), verdict("Held", kind="off_topic"))
        assert site.get(ATOM, had)[::2] == (304, b"")
        site.add(verdict(f"After {header}"))  # most likely within the same second
        assert parsed(site.get(ATOM, had)).entries[0].title == f"After {header}"


def test_a_reader_back_from_a_holiday_misses_nothing_and_a_quiet_feed_is_not_empty(site):
    site.add(*(verdict("Last month") for _ in range(250)), days_ago=25)
    first = json.loads(site.get(JSON).body)
    rest = json.loads(get(first["next_url"]).body)
    assert (len(first["items"]), len(rest["items"]), "next_url" in rest) == (100, 150, False)
    site.add(*(verdict("Last week") for _ in range(293)), days_ago=8)
    assert [item["title"] for item in items(site)] == ["Last week"] * 293


def test_what_does_not_fit_is_on_the_next_page(site):
    site.configure(web={"feed_entries": 4})
    site.add(*(verdict(str(number)) for number in range(10)))
    titles, url = [], site.url + ATOM
    while url:
        feed = parsed(get(url))
        titles += [entry.title for entry in feed.entries]
        url = next((link.href for link in feed.feed.links if link.rel == "next"), None)
    assert titles == list("9876543210")


def test_a_feed_stays_small_enough_for_readers(site):
    site.configure(web={"feed_text_characters": 1_000_000})
    site.add(*(verdict("Long", "x" * 900_000) for _ in range(15)))
    reply = site.get(JSON)
    assert len(reply.body) < MAX_FEED_BYTES
    first = json.loads(reply.body)
    assert len(first["items"]) + len(json.loads(get(first["next_url"]).body)["items"]) == 15


def test_only_the_feeds_own_links_carry_the_token_and_only_if_the_address_did(site):
    token = "tide table&lantern"
    site.configure(web={"token": token, "public_url": "https://news.example", "feed_entries": 1})
    site.add(verdict("Older"), made := verdict("No link"))
    reply = site.get(f"{ATOM}?{urlencode({'token': token})}")
    feed = parsed(reply)
    assert feed.entries[0].link == f"https://news.example/verdicts/{made.id}"
    links = {link.rel: link.href.removeprefix("https://news.example") for link in feed.feed.links}
    assert [parsed(site.get(links[rel])).entries[0].title for rel in ("self", "next")] == ["No link", "Older"]
    assert reply.text.count("lantern") == 2
    assert "lantern" not in site.get(ATOM, {"Authorization": f"Bearer {token}"}).text


def test_a_wordless_post_has_a_title_its_picture_and_its_file(site):
    picture, episode = "https://a.example/1.png?a=1&b=2", "https://a.example/1.mp3"
    site.add(verdict("", article={"image": picture}), verdict("", article={"enclosure": episode}))
    podcast, comic = items(site)
    assert (comic["title"], comic["image"]) == ("A picture from a.example", picture)
    assert 'src="https://a.example/1.png?a=1&amp;b=2"' in parsed(site.get(ATOM)).entries[1].content[0].value
    assert podcast["attachments"] == [{"url": episode, "mime_type": "audio/mpeg"}]


def test_a_date_in_the_future_gives_way_to_the_arrival(site):
    site.add(verdict("Soon", article={"published": datetime(2099, 1, 1, tzinfo=UTC)}))
    assert datetime.fromisoformat(items(site)[0]["date_published"]).timestamp() <= time.time()


TEXT = st.lists(
    st.sampled_from(["<x>", "]]>", "&", '"', "\0", "\x1b", "\uffff", "\n", "港", "9.5"]) | st.text()
).map("".join)
ANYTHING = st.recursive(st.none() | st.integers() | TEXT, st.lists, max_leaves=3)


@settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(TEXT, TEXT, TEXT, ANYTHING)
def test_any_text_gives_a_well_formed_feed_and_a_page(site, title, text, url, junk):
    enclosures = [junk, {"url": f"http://a{url}", "type": junk, "length": junk}]
    article = {"url": f"http://a{url}", "feed": url, "extra": {"enclosures": enclosures}}
    evidence = {"changes": [FactChange(title, text)], "new_sentences": [text, title]}
    made = site.add(verdict(f"a{title}", text, kind="update", article=article, **evidence))
    ElementTree.fromstring(site.get(ATOM).body)
    assert "<x>" not in items(site)[0]["content_html"]
    page = site.get(f"/verdicts/{made.id}")
    assert page.status == 200 and "<x>" not in page.text
