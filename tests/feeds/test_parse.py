import json
import re

import pytest

from newsift.config.feeds import FeedSettings
from newsift.errors import InputError
from newsift.feeds.files import read_articles
from newsift.feeds.opml import read_opml, write_opml
from newsift.feeds.parse import parse_feed
from tests.feeds.support import Follower, item, rss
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


def test_markup_becomes_paragraphs():
    html = "<p>One <b>bo</b>ld\nline.</p><script>x()</script><ul><li>A &amp; B<li>C</ul>D<br>3 < 4"
    (found,) = parse_feed(rss(item("Why <b>x</b> <y &amp; z", html))).items
    assert (found.title, found.text) == ("Why x <y & z", "One bold line.\n\nA & B\n\nC\n\nD\n\n3 < 4")


def test_enclosures_travel_on():
    (article,) = Follower()(item("Episode", more='<enclosure url="/1.mp3" type="audio/mpeg" length="12"/>'))
    assert article.extra["enclosures"] == [
        {"url": "https://a.example/1.mp3", "type": "audio/mpeg", "length": 12}
    ]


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
