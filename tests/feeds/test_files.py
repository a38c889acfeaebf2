import gzip
import json
import random
import subprocess
import sys
from datetime import UTC, datetime

import msgspec
import pytest

from newsift.config import load_settings
from newsift.dates import parse_date
from newsift.errors import InputError, NewsiftError
from newsift.feeds.files import read_articles
from newsift.feeds.lenient_json import article_from_json
from newsift.feeds.opml import read_opml
from newsift.fields import article_from_fields
from newsift.records import Article
from tests.feeds.support import item, rss

MOMENT = datetime(2024, 3, 5, 14, 30, tzinfo=UTC)
ROWS = [
    {"id": "1", "title": "Café, shut", "text": 'He said "no".\n\nIt shut.', "published": "2024-03-05T14:30Z"},
    {"id": "2", "title": "Ferry strike", "desk": "ports"},
]
CLEAN = [
    Article(id="1", title="Café, shut", text='He said "no".\n\nIt shut.', published=MOMENT),
    Article(id="2", title="Ferry strike", extra={"desk": "ports"}),
]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
CSV = """id|title|text|published|desk
1|"Café, shut"|"He said ""no"".

It shut."|2024-03-05 14:30|
2.0|Ferry strike|||ports
"""
FORMS = {
    "lines": LINES,
    "lines with gaps": "\n" + LINES.replace("}\n", "}\n \n"),
    "other names": LINES.replace('"text"', '"Body"').replace('"title"', '"headline"').replace('"1"', "1"),
    "array": json.dumps(ROWS),
    "indented array": json.dumps(ROWS, indent=2),
    "indented objects": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "wrapped": json.dumps({"status": "ok", "articles": ROWS}, indent=1),
    "commas": CSV.replace("|", ","),
    "semicolons": "sep=;\n" + CSV.replace("|", ";").replace("title;text", "TITLE; Content ") + ";;;;\n",
    "tabs under a title": "Export of March\n\n" + CSV.replace("|", "\t"),
}


def read(tmp_path, content, name="input", **options):
    path, errors = tmp_path / name, []
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    articles = list(read_articles(path, errors.append, **options))
    return articles, [str(error).removeprefix(str(tmp_path))[1:] for error in errors]


@pytest.mark.parametrize("form", FORMS)
def test_files_as_people_save_them(tmp_path, form):
    text = FORMS[form]
    windows = text.replace("\n", "\r\n")
    for content in (
        text,
        windows.encode("utf-8-sig"),
        windows.encode("utf-16"),
        gzip.compress(text.encode()),
    ):
        assert read(tmp_path, content) == (CLEAN, [])


@pytest.mark.parametrize("form", ["lines", "commas"])
def test_an_undeclared_encoding_is_named_and_not_guessed(tmp_path, form):
    content = FORMS[form].encode("cp1252")
    articles, (error,) = read(tmp_path, content)
    assert (articles, "--encoding" in error) == (CLEAN[1:], True)
    assert read(tmp_path, content, encoding="cp1252") == (CLEAN, [])


@pytest.mark.parametrize(
    "spelling",
    [
        "2024-03-05 14:30", "2024-03-05T16:30:00+02:00", "Tue, 05 Mar 2024 09:30:00 EST",
        "March 5, 2024 2:30 PM",
        "05.03.2024 14:30", "2024/03/05 14:30", "5-Mar-2024 14:30:00", "2024年3月5日 14:30", 1709649000,
        "1709649000000", 45356.604166667, "Di, 05 Mär 2024 15:30:00 +0100", "20240305T143000Z",
        "5. März 2024 14:30", "5 марта 2024 14:30", "mar, 05 mars 2024 14:30", "wt., 05 marca 2024 14:30",
        "Tue Mar 05 2024 15:30:00 GMT+0100 (Central European Standard Time)",
    ],
)  # fmt: skip
def test_date_spellings(spelling):
    assert parse_date(spelling) == MOMENT


@pytest.mark.parametrize("spelling", ["soon", "March", "14:30", 2024, True, [], "0001-01-01T00:00+05:00"])
def test_an_unreadable_date_does_not_cost_the_article(spelling):
    warnings = []
    article = article_from_fields({"title": "A", "published": spelling}, warn=warnings.append)
    assert (article.published, article.extra, len(warnings)) == (None, {"published": spelling}, 1)


def test_an_ambiguous_date_needs_an_order(tmp_path):
    table = "title,date\nA,05/03/2024 14:30\nB,25/03/2024\n"
    articles, (error,) = read(tmp_path, table)
    assert (articles[0].published.day, error.startswith("input:2:"), "--date-order" in error) == (
        25,
        True,
        True,
    )
    assert read(tmp_path, table, date_order="day-first")[0][0].published == MOMENT
    assert read(tmp_path, table, date_order="month-first")[0][0].published.month == 5


def test_the_best_name_wins_and_the_rest_travel_on():
    fields = {"summary": "S", "Content": "C", "text": None, "source": {"name": "Post"}, "extra": {"k": 1}}
    article = article_from_fields(fields)
    assert (article.text, article.extra) == ("C", {"k": 1, "summary": "S", "source": {"name": "Post"}})
    assert article_from_json(b'{"title": "Cut \\ud83d", "score": NaN}').extra == {"score": None}


def test_bad_lines_are_named_and_the_rest_is_read(tmp_path):
    deep = '{"title": "A", "x": ' + "[" * 99 + "]" * 99 + "}"
    bad = [
        "oops",
        '{"id": 1}',
        json.dumps({"text": "é" * 500_001}),
        "[1]",
        '{"title": {}}',
        deep,
        '{"title": "cut',
    ]
    articles, errors = read(tmp_path, "\n".join([*bad, json.dumps({"text": "long " * 199_000}), LINES]))
    assert articles[1:] == CLEAN
    assert [error.split(":")[1] for error in errors] == list("1234567")
    assert ["not JSON" in errors[0], "no title" in errors[1], "1 MB" in errors[2]] == [True] * 3


@pytest.mark.parametrize("first", ['{"title": "cut', "[1, 2]", "{", "null"])
@pytest.mark.parametrize("name", ["input", "input.jsonl"])
def test_a_bad_first_line_does_not_hide_the_format(tmp_path, first, name):
    articles, errors = read(tmp_path, f"{first}\n{LINES}", name)
    assert articles == CLEAN
    assert errors[0].startswith(f"{name}:1:")


def test_a_broken_element_costs_only_itself(tmp_path):
    assert read(tmp_path, "// saved today\n" + FORMS["indented array"])[0] == CLEAN
    articles, (error,) = read(tmp_path, FORMS["indented array"].replace('"1",', '"1"'))
    assert (articles, error.startswith("input:2: not JSON")) == (CLEAN[1:], True)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("title,text\nA,one, two\n", "input:2: the row has 3 cells"),
        ('title,text\nA,"open\nB,b\n', "input:2: broken CSV"),
        ("name,age\nAnn,3\n", "column named title or text"),
        (FORMS["array"][:-1], "not closed"),
        (gzip.compress(LINES.encode())[:-12], "ended before"),
        (b"PK\x03\x04", "save it as CSV"),
        ("<opml></opml>", "feeds import"),
    ],
    ids=range(7),
)
def test_the_cause_is_named(tmp_path, content, cause):
    assert cause in read(tmp_path, content)[1][-1]
    with pytest.raises(InputError, match=cause):
        list(read_articles(tmp_path / "input"))


def test_inputs_past_the_limits_are_refused_under_a_memory_cap(tmp_path):
    filler = gzip.compress(b"x" * 10_000_000, 1) * 6
    starts = {"a.jsonl": b'{"text": "', "b.json": b'[{"text": "', "c.csv": b"text\n", "d.xml": b"<rss>"}
    for name, start in starts.items():
        (tmp_path / name).write_bytes(gzip.compress(start) + filler)
    (tmp_path / "e.xml").write_bytes(b"<rss>" + b"<a/>" * 500_000)
    (tmp_path / "f.xml").write_bytes(b"<rss>" + b"<item/>" * 50_001)
    script = """import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (250 << 20, 250 << 20))
from newsift.feeds.files import read_articles
for name in sys.argv[1:]: assert not list(read_articles(name, print))"""
    command = [sys.executable, "-c", script, *starts, "e.xml", "f.xml"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert ["15 MB" in line for line in result.stdout.splitlines()] == [True] * 4 + [False] * 2
    assert "500,000 tags" in result.stdout
    assert "50,000 items" in result.stdout


SEEDS = {
    **{name: FORMS[name].encode() for name in ("lines", "indented array", "commas")},
    "rss": rss(
        item("A", "<p>B &amp; C</p>", guid="g", link="https://a.example/?b=1", date=1e9, updated="2024")
    ),
    "atom": b'<feed xmlns="http://www.w3.org/2005/Atom"><entry><title type="html">A</title><link href="/a"/>'
    b'<updated>2024-03-05T14:30:00Z</updated><content type="xhtml"><div>B</div></content></entry></feed>',
    "json feed": b'{"version": "https://jsonfeed.org/version/1", "items": [{"id": 1, "url": "http://a.example",'
    b' "content_html": "<p>A", "date_published": "2024-03-05", "attachments": [{"url": "http://a.example"}]}]}',
    "opml": b'<opml><body><outline text="F"><outline text="A" xmlUrl="http://a.example/f"/></body>',
    "toml": b'state = "s"\n[[feeds]]\nurl = "http://a.example/f"\n[channels.a]\ntopic = "t"\n',
}
SHARDS = [
    *(bytes([byte]) for byte in b"\0\xff\n\r\"'<>&[]{},:/=~"),
    *b"\\ud800 &#xd800; &#99999999999; <![CDATA[ <!-- </item>".split(),
    *b"null 1e999 99999999999999999999 \\u0000 [::".split(),
]


@pytest.mark.parametrize("name", SEEDS)
def test_fuzzed_input_is_read_or_refused(tmp_path, name, rounds=150):
    path, chance, outcomes = tmp_path / "input", random.Random(name), set()
    for _ in range(rounds):
        content = bytearray(SEEDS[name])
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(content) + 1)
            content[at : at + chance.choice([0, 0, 1, 5, 40])] = chance.choice([b"", *SHARDS])
        path.write_bytes(content)
        errors = []
        try:
            if name == "toml":
                load_settings(path)
            elif name == "opml":
                read_opml(path, errors.append)
            else:
                for article in read_articles(path, errors.append):
                    assert article_from_json(msgspec.json.encode(article)) == article
        except NewsiftError as error:
            errors.append(error)
        outcomes.add(bool(errors))
    assert outcomes == {True, False}
