import json
import re
from datetime import UTC
from xml.etree import ElementTree

import pytest

from newsift.config.feeds import FeedSettings
from newsift.errors import InputError
from newsift.feeds.files import read_articles
from newsift.feeds.opml import read_opml, write_opml
from newsift.feeds.parse import parse_feed
from tests.feeds.support import Follower, item, poll, rss
from tests.support import json_lines

GARBLED = re.compile(r"\ufffd|[\x80-\x9f]|Ã[\xa0-\xbf]|â€|&#\d+;|\]\]>")
OPML = """<?xml version="1.0" encoding="{}"?>
<opml version="2.0"><head><title/></head><body><outline text="Été"><outline title="Sport & more">
<outline text="Café" XMLURL=" feed://a.example/f?a=1&copy=2 "/></outline>
<outline text="Bad" xmlUrl="file:///feed.xml"/></outline><outline text="B" xmlUrl="https://b.example/f"/>
</body></opml>"""


def test_every_real_feed_and_list_is_read_whole(data):
    index = json_lines((data / "feeds/index.jsonl").read_text())
    assert len(index) >= 59
    for entry in index:
        path = data / "feeds" / entry["file"]
        if entry["format"] == "opml":
            texts = [feed.title for feed in read_opml(path, pytest.fail)]
        else:
            texts = [article.title + article.text for article in read_articles(path)]
        blank = len(re.findall(rb"<item>\s*<title></title>\s*<link></link>", path.read_bytes()))
        assert len(texts) == entry["items"] - blank, path
        assert not GARBLED.search(" ".join(texts)), path


@pytest.mark.parametrize(
    ("declared", "encoding", "title"),
    [
        ("utf-8", "utf-8-sig", "Café “Vell”"),
        ("utf-16", "utf-16", "Café “Vell”"),
        ("ISO-8859-1", "cp1252", "Café “Vell”"),
        (None, "cp1252", "Café “Vell”"),
        (None, "utf-8", "Café “Vell”"),
        ("gb2312", "gbk", "朱镕基访问港口"),
        ("koi8-r", "koi8-r", "Паром стоит"),
    ],
)
def test_encodings(declared, encoding, title):
    head = f'\r\n<?xml version="1.0" encoding="{declared}"?>' if declared else ""
    body = (head + rss(item(title)).decode()).encode(encoding)
    assert parse_feed(body, content_type="text/xml").items[0].title == title


@pytest.mark.parametrize(
    ("header", "declared", "encoding", "title"),
    [
        ("iso-8859-1", "utf-8", "utf-8", "Fähre fällt aus"),
        ("", "windows-1252", "utf-8", "Паром не вышел"),
        ("utf-8", "koi8-r", "koi8-r", "Паром не вышел"),
        ("utf-8", "utf-8", "cp1252", "Fähre fällt aus, Überfahrt später möglich"),
        ("", "utf-8", "gb18030", "云岭发生地震，港口今天上午暂时关闭"),
    ],
)
def test_a_wrong_encoding_gives_way_to_the_bytes(header, declared, encoding, title):
    body = (f'<?xml version="1.0" encoding="{declared}"?>' + rss(item(title)).decode()).encode(encoding)
    assert parse_feed(body, content_type=f"text/xml; charset={header}").items[0].title == title


def test_one_damaged_byte_leaves_the_rest_in_utf_8():
    body = rss(item("Паром не вышел", "X")).replace(b"X", b"\xff")
    assert parse_feed(body, content_type="text/xml; charset=utf-8").items[0].title == "Паром не вышел"


def test_markup_becomes_paragraphs():
    html = "<p>One <b>bo</b>ld\nline.</p><script>x()</script><ul><li>A &amp; B<li>C</ul>D<br>3 < 4"
    (found,) = parse_feed(rss(item("Why <b>x</b> <y &amp; z", html))).items
    assert (found.title, found.text) == ("Why x <y & z", "One bold line.\n\nA & B\n\nC\n\nD\n\n3 < 4")


def test_enclosures_travel_on():
    (article,) = Follower()(item("Episode", more='<enclosure url="/1.mp3" type="audio/mpeg" length="12"/>'))
    assert article.extra["enclosures"] == [
        {"url": "https://a.example/1.mp3", "type": "audio/mpeg", "length": 12}
    ]


LONG = "The vessel Marigold seen at her berth in Ilver harbour last summer."


@pytest.mark.parametrize(
    ("more", "text"),
    [
        (f"<media:content><media:description>{LONG}</media:description></media:content>", "Twelve dead."),
        (f"<itunes:summary><p>{LONG}</p></itunes:summary>", "Twelve dead."),
        (f"<image><url>/1.png</url><description>{LONG}</description></image>", "Twelve dead."),
        (f"<content:encoded><![CDATA[<figcaption>{LONG}</figcaption>]]></content:encoded>", "Twelve dead."),
        (f"<content:encoded>{LONG}</content:encoded>", LONG),
        ("<content:encoded>No more.</content:encoded>", "No more.\n\nTwelve dead."),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_a_caption_or_blurb_never_replaces_the_text(more, text, order):
    fields = "".join(["<description>Twelve dead.</description>", more][::order])
    assert parse_feed(rss(item("Ferry sinks", more=fields))).items[0].text == text


def test_a_blurb_serves_where_there_is_no_text():
    assert (
        parse_feed(rss(item("A", more=f"<media:description>{LONG}</media:description>"))).items[0].text
        == LONG
    )


@pytest.mark.parametrize(
    "text", ["Risk fell (p<q) and twelve died.", "Vec<T> is fixed; ask <ann@a.example>."]
)
def test_plain_text_is_not_cut_at_an_angle_bracket(text):
    assert parse_feed(rss(item("A", text))).items[0].text == text


def test_xml_base_and_language_are_inherited_and_a_leading_comment_is_passed_over():
    atom = b"""<!-- goes in the <head> -->
    <feed xmlns="http://www.w3.org/2005/Atom" xml:base="/blog/" xml:lang="de">
    <entry xml:base="2025/" xml:lang="fr"><id>7</id><title>A</title><link xml:base="03/" href="a"/></entry>
    <entry><id>8</id><link href="b"/><content type="html">&lt;img src="b.png"></content></entry></feed>"""
    first, second = parse_feed(atom, "https://a.example/feed").items
    assert (first.link, first.guid, first.language) == ("https://a.example/blog/2025/03/a", "7", "fr")
    assert (second.link, second.image, second.language) == (
        "https://a.example/blog/b",
        "https://a.example/blog/b.png",
        "de",
    )


@pytest.mark.parametrize(
    ("zone", "utc"),
    [
        ("IST", "06:30"),
        ("MEST", "10:00"),
        ("AKDT", "20:00"),
        ("EST", "17:00"),
        ("XYZ", "12:00"),
        ("GMT+7", "05:00"),
    ],
)
def test_named_zones(zone, utc):
    (found,) = parse_feed(rss(item("A", date=f"Wed, 30 Apr 2025 12:00:00 {zone}"))).items
    assert f"{found.published.astimezone(UTC):%H:%M}" == utc


@pytest.mark.parametrize("tag", ["author", "dc:creator", "itunes:author", "dc:publisher", "webMaster"])
def test_a_huge_author_is_cut_and_never_searched_for_an_address(tag):
    # feedparser's search would take hours over this, and run into the suite's time limit.
    (found,) = parse_feed(rss(item("A", more=f"<{tag}>{'a' * 1_000_000}</{tag}>"))).items
    assert (found.title, len(found.author) <= 300) == ("A", True)


def test_posts_without_words_go_out_with_their_own_picture_and_not_the_logo():
    logo = '<media:thumbnail url="/masthead.png"/>'
    articles = Follower()(
        item("", '<img src="/count.gif" width="1"><img src="/3.png">', more=logo),
        item("", link="/2", more=logo),
        item("", more=f'{logo}<enclosure url="/1.jpg" type="image/jpeg"/>'),
    )
    assert [(each.url, each.image, each.enclosure) for each in articles] == [
        (None, "https://a.example/1.jpg", None),
        ("https://a.example/2", None, None),
        (None, "https://a.example/3.png", None),
    ]
    alone = rss(item("A", more=logo), head="<image><url>/masthead.png</url></image>")
    assert parse_feed(alone, "https://a.example/").items[0].image == ""


def test_the_feeds_language_and_title_and_an_aggregators_source_are_passed_on(site):
    source = '<source url="https://quay.example">Quay Post</source>'
    url = site.serve("/f", rss(item("A", more=source), head="<language>nl-BE</language>"))
    (article,) = (result := poll(url)).articles
    assert (article.language, article.extra["source"]) == (
        "nl-BE",
        {"title": "Quay Post", "url": "https://quay.example"},
    )
    assert (result.record.title, poll(url, title="Mine").record.title) == ("Vell Post", "Mine")


@pytest.mark.parametrize("version", ["1.1", 1, "https://JSONFeed.org/version/1", None])
def test_a_saved_json_feed_is_known_whatever_its_version(tmp_path, version):
    items = [{"id": n, "content_text": f"Post {n}"} for n in (2, 1)]
    (tmp_path / "f.json").write_text(json.dumps({"version": version, "title": "Blog", "items": items}))
    assert [article.text for article in read_articles(tmp_path / "f.json")] == ["Post 1", "Post 2"]


def test_an_export_cannot_steer_a_terminal():
    title = "A\x9b2J\u202eB"
    written = write_opml([FeedSettings(url="https://a.example/f", title=f"\x1b{title}", folder=title)])
    assert written.replace("\n", "").isprintable()
    assert ElementTree.fromstring(written).find(".//*[@xmlUrl]").get("title") == title


def test_json_feed():
    entry = {
        "id": 7,
        "url": "/7",
        "content_html": "<p>A</p><p>B</p>",
        "date_published": "2024-01-02T03:04:05Z",
    }
    feed = parse_feed(json.dumps({"items": [entry, {"id": 8, "title": []}]}).encode(), "https://a.example/")
    (found,) = feed.items
    assert (found.guid, found.link, found.text, found.published.hour) == (
        "7",
        "https://a.example/7",
        "A\n\nB",
        3,
    )
    assert feed.problems == ["item 2 has no title and no text"]


def test_a_feed_cut_short_gives_its_whole_items():
    body = rss(item("Whole", "All of it."), item("Half", "Only some of this arrives."))
    feed = parse_feed(body[: body.index(b"this")])
    assert ([each.title for each in feed.items], feed.cut_short) == (["Whole"], True)


@pytest.mark.parametrize("body", [b"", b"<html><p>A <feed> tag</p></html>", b'{"a": 1}', b"/etc/hostname"])
def test_what_is_no_feed_is_refused(body):
    with pytest.raises(InputError):
        parse_feed(body)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1"])
def test_opml_keeps_folders_both_ways(tmp_path, encoding):
    path, errors = tmp_path / "list.opml", []
    path.write_bytes(OPML.format(encoding).encode(encoding))
    feeds = read_opml(path, errors.append)
    assert feeds == [
        FeedSettings(
            url="http://a.example/f?a=1&copy=2", title="Café", folder="Été/Sport & more", imported=True
        ),
        FeedSettings(url="https://b.example/f", title="B", imported=True),
    ]
    assert "feed 2 has no http" in str(errors)
    path.write_text(write_opml(feeds), "utf-8")
    assert read_opml(path, pytest.fail) == feeds
