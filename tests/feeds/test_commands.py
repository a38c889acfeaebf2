import json
import random
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from wcwidth import width as cell_len

from newsift.config import load_settings
from tests.feeds.support import NOW, item, rss
from tests.support import NEWSIFT, json_lines, newsift, on_terminal

FERRY = {"title": "Ferry crews strike over pay", "text": "Crossings to the islands stop until Friday."}
CHESS = {"title": "Chess final ends in a draw", "text": "Both players ran short of time."}


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@contextmanager
def started(*arguments, **options):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*NEWSIFT, *arguments], text=True, **pipes | options) as process:
        try:
            yield process
        finally:
            process.kill()


def test_filter_reports_a_bad_line_judges_the_rest_and_keeps_state_only_if_told(cli):
    Path("in.jsonl").write_text(lines(FERRY | {"id": 1}) + "oops\n" + lines(FERRY | {"id": 2}))
    result = cli("filter", "in.jsonl", "--all", "--channel", "desk")
    assert [(v["kind"], v["channel"]) for v in json_lines(result.stdout)] == [
        ("new", "desk"),
        ("duplicate", "desk"),
    ]
    assert (result.exit_code, "in.jsonl:2: not JSON" in result.stderr) == (1, True)
    assert [path.name for path in Path().iterdir()] == ["in.jsonl"]
    assert [len(json_lines(cli("filter", "in.jsonl", "--state", "s").stdout)) for _ in range(2)] == [1, 0]


def test_the_published_clock_keeps_undated_leading_articles_in_the_window(cli):
    reworded = FERRY | {"text": FERRY["text"].replace(" until", ", until")}
    rows = [FERRY, CHESS | {"published": "2020-01-01"}, reworded | {"published": "2020-01-02"}]
    Path("in.jsonl").write_text(lines(*rows, reworded | {"published": "2020-03-01"}))
    verdicts = json_lines(cli("filter", "in.jsonl", "--all", "--clock", "published").stdout)
    assert [verdict["kind"] for verdict in verdicts] == ["new", "new", "redundant", "new"]


def test_wrong_calls_exit_with_2(cli):
    Path("bad.toml").write_text("devise = 1")
    Path("in.jsonl").write_text("")
    calls = [["filter", "missing"], ["filter", "in.jsonl", "--config", "bad.toml"], ["run", "--once"]]
    calls += [["run", "--feed", "file:///feed.xml"], ["filter", "in.jsonl", "--encoding", "hex"]]
    assert [cli(*call).exit_code for call in calls] == [2] * 5


def test_filter_answers_a_slow_pipe_and_leaves_quietly_when_unread(tmp_path):
    with started("filter", "-", cwd=tmp_path) as process:
        print(json.dumps(FERRY), file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline())["kind"] == "new"
        process.stdout.close()
        print(json.dumps(CHESS), file=process.stdin, flush=True)
        assert (process.wait(), process.stderr.read()) == (0, "")


def test_reading_json_lines_imports_no_crawler(tmp_path):
    (tmp_path / "in.jsonl").write_text(lines(FERRY))
    script = """import sys, newsift.cli.filter, newsift.feeds.files as files
assert list(files.read_articles("in.jsonl"))
assert not {"aiohttp", "feedparser", "trafilatura", "lxml"} & sys.modules.keys()"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_feeds_add_export_remove_import(cli, site):
    site.serve("/news.xml", rss(item(**FERRY)))
    site.serve("/", b'<html><link rel="alternate" type="application/rss+xml" href="/news.xml"></html>')
    private = f"http://ann:hunter2@127.0.0.1:{site.port}/"
    added = cli("feeds", "add", private, "--folder", "Ports/North")
    (feed,) = load_settings().feeds
    assert (feed.url, feed.title) == (private + "news.xml", "Vell Post")
    assert cli("feeds", "add", site.serve("/none", b"<html></html>")).exit_code == 1
    exported = cli("feeds", "export")
    Path("list.opml").write_text(exported.stdout)
    listed = cli("feeds", "list")
    assert "hunter2" not in added.output + exported.output + listed.output
    assert [cli("feeds", "remove", feed.name).exit_code for _ in range(2)] == [0, 1]
    assert [cli("feeds", "import", "list.opml").exit_code for _ in range(2)] == [0, 0]
    (back,) = load_settings().feeds
    assert (back.url, back.folder, back.imported) == (feed.name, "Ports/North", True)


def test_feeds_added_together_are_fetched_at_their_sites_pace(cli, site):
    asked = []
    urls = [site.serve(f"/{n}.xml", lambda request: asked.append(time.time()) or rss()) for n in range(2)]
    Path("newsift.toml").write_text("[crawl]\nhost_delay_seconds = 2\n")
    assert cli("feeds", "add", *urls).exit_code == 0
    assert asked[1] - asked[0] > 1.9


def test_an_alias_in_use_and_an_empty_name_are_refused(cli):
    add = ["feeds", "add", "--no-check", "--alias", "Post"]
    assert [cli(*add, "https://a.example/f").exit_code for _ in range(2)] == [0, 0]
    assert "two feeds are named Post" in cli(*add, "https://b.example/f").stderr
    assert cli("feeds", "remove", "").exit_code == 1
    assert [feed.url for feed in load_settings().feeds] == ["https://a.example/f"]


def test_an_export_with_credentials_is_for_its_owner_only(cli):
    cli("feeds", "add", "--no-check", "https://ann:hunter2@a.example/f")
    cli("feeds", "export", "all.opml", "--with-credentials")
    assert ("hunter2" in Path("all.opml").read_text(), Path("all.opml").stat().st_mode & 0o777) == (
        True,
        0o600,
    )
    assert "No such file" in cli("feeds", "export", "missing/all.opml").stderr


@pytest.mark.parametrize(
    "before",
    [
        "",
        'feeds = ["https://a.example/f"]',
        '[[feeds]]\nurl = "https://a.example/f"  # mine\n[feeds.headers]\nAccept = "*/*"',
        '[[feeds]]\nurl = "https://a.example/f"\nfolder = "Sea/Ports"',
    ],
)
def test_a_feed_in_several_folders_reaches_the_channel_of_each_and_is_exported_in_each(cli, before):
    feed = '<outline xmlUrl="https://a.example/f" category="/Trade,/Law"/>'
    Path("one.opml").write_text(f'<opml><body><outline text="Sea/Ports">{feed}</outline>{feed}</body></opml>')
    Path("two.opml").write_text(f'<opml><body><outline text="Town">{feed}</outline></body></opml>')
    channels = "".join(f'\n[channels.{name}]\nfolders = ["{name}"]' for name in ("Sea", "Law", "Town", "Air"))
    Path("newsift.toml").write_text(before + channels)
    assert cli("feeds", "import", "one.opml", "two.opml").exit_code == 0
    assert load_settings().channels_for("https://a.example/f") == ["default", "Sea", "Law", "Town"]
    cli("feeds", "export", "back.opml")
    Path("newsift.toml").unlink()
    cli("feeds", "import", "back.opml")
    (listed,) = json_lines(cli("feeds", "list").stdout)
    assert (listed["folder"], listed["folders"]) == ("Sea/Ports", ["Sea/Ports", "Trade", "Law", "Town"])


def test_a_renamed_feed_goes_on_from_where_it_was(cli, site):
    def judged(naming, *items):
        url = site.serve("/f", rss(*items))
        Path("newsift.toml").write_text(f'[[feeds]]\nurl = "{url}?key=s3cret"\n{naming}')
        verdicts = json_lines(cli("run", "--once", "--all").stdout)
        return [(each["article"]["feed"], each["article"]["title"]) for each in verdicts]

    assert len(judged("", item(**FERRY))) == 1
    assert judged('alias = "Post"', item(**CHESS), item(**FERRY)) == [("Post", CHESS["title"])]
    assert judged('alias = "Vell"', item(**CHESS), item(**FERRY)) == []
    assert len(judged(f'alias = "Vell"\n[[feeds]]\nurl = "{site.url}/f?other"', item(**FERRY))) == 1


def test_feeds_that_differ_only_in_a_secret_are_both_followed_and_keep_their_names(cli, site):
    site.serve("/f", lambda request: rss(item(**FERRY if "s3cret1" in request.path else CHESS)))
    urls = [f"{site.url}/f?key=s3cret{n}" for n in (1, 2)]
    result = newsift("run", "--once", *(f"--feed={url}" for url in urls))
    names = sorted(verdict["article"]["feed"] for verdict in json_lines(result.stdout))
    added = cli("feeds", "add", "--no-check", *urls, *urls)
    assert ([feed.name for feed in load_settings().feeds], names[0]) == (names, f"{site.url}/f?key=***")
    cli("feeds", "remove", names[0])
    assert [feed.name for feed in load_settings().feeds] == names[1:]
    assert "s3cret" not in result.stdout + result.stderr + added.output


@pytest.mark.parametrize("call", [["filter", "-"], ["feeds", "export"]])
def test_a_full_disk_is_an_error_and_no_traceback(tmp_path, call):
    with Path("/dev/full").open("w") as full, started(*call, cwd=tmp_path, stdout=full) as process:
        _, said = process.communicate(lines(FERRY))
    assert (process.returncode, said) == (1, "Error: cannot write the output: No space left on device\n")


def test_run_once_with_folders_a_dead_feed_and_health(cli, site, data):
    real = [
        site.serve(f"/{n}", (data / "feeds" / n).read_bytes())
        for n in ("rssparser_guardian.rss", "rsparser_pxlnv.json")
    ]
    outlines = "".join(f'<outline xmlUrl="{url}"/>' for url in real)
    Path("list.opml").write_text(f'<opml><body><outline text="Press">{outlines}</outline></body></opml>')
    Path("newsift.toml").write_text('[channels.press]\nfolders = ["Press"]\n')
    call = ["run", "--once", "--all", "--opml", "list.opml", "--allow-private", "127.0.0.1"]
    first = newsift(*call, "--feed", f"{site.url}/dead")
    assert [verdict["channel"] for verdict in json_lines(first.stdout)] == ["default", "press"] * 20
    assert (first.returncode, "Skipped 55" in first.stderr, "HTTP 404" in first.stderr) == (1, True, True)
    second = newsift(*call)
    assert (second.returncode, second.stdout) == (0, "")
    health = {row["feed"]: row for row in json_lines(cli("feeds", "list", "--all").stdout)}
    good, dead = health[real[0]], health[f"{site.url}/dead"]
    assert (good["status"], good["held_back"], good["last_new_item"] <= good["last_success"]) == (
        "ok",
        0,
        True,
    )
    assert (dead["status"], dead["last_error"], dead["last_success"]) == (
        "failing",
        "HTTP 404 Not Found",
        None,
    )


def test_a_running_process_follows_its_settings_and_stops_cleanly(cli, site):
    cli("feeds", "add", "--no-check", site.serve("/a", rss(item(**FERRY))))
    good = Path("newsift.toml").read_text()
    with started("run", "--listen", "127.0.0.1:0") as process:
        assert json.loads(process.stdout.readline())["article"]["title"] == FERRY["title"]
        Path("newsift.toml").write_text("feds = []")
        assert any("the old ones stay" in line for line in process.stderr)
        Path("newsift.toml").write_text(good)
        cli("feeds", "add", "--no-check", site.serve("/b", rss(item(**CHESS))))
        assert json.loads(process.stdout.readline())["article"]["title"] == CHESS["title"]
        process.terminate()
        assert process.wait() == 0
    assert [request.path for request in site.requests] == ["/a", "/b"]


def test_run_names_its_channels_and_retries_a_feed_that_a_setting_has_mended(cli, site):
    url = site.serve("/a", rss(item(**FERRY)))
    Path("my.opml").write_text(f'<opml><body><outline xmlUrl="{url}"/></body></opml>')
    mistaken = cli("feeds", "add", "my.opml", "--no-check")
    assert (mistaken.exit_code, "feeds import" in mistaken.stderr) == (2, True)
    assert "will be refused" in cli("feeds", "import", "my.opml").stderr
    listed = Path("newsift.toml").read_text()
    with started("run", "--listen", "127.0.0.1:0") as process:
        assert any("Channels judged: default." in line for line in process.stderr)
        assert any("feed failed" in line for line in process.stderr)
        Path("newsift.toml").write_text(listed + '[channels.sea]\n[crawl]\nallow_private = ["127.0.0.1"]\n')
        assert any("Channels judged: default, sea." in line for line in process.stderr)
        assert [json.loads(process.stdout.readline())["channel"] for _ in range(2)] == ["default", "sea"]
    cli("feeds", "remove", url)
    assert "refused" not in cli("feeds", "import", "my.opml").stderr


def test_the_advice_on_a_skipped_backlog_can_be_followed(cli, site):
    url = site.serve("/a", rss(*(item(f"Notice {n}", guid=str(n), date=NOW - 9e5 - n) for n in range(12))))
    call = ["run", "--once", "--all", "--feed", url]
    assert "--first-poll all and a new --state" in newsift(*call).stderr
    assert len(json_lines(newsift(*call, "--first-poll", "all", "--state", "new").stdout)) == 12


def test_run_and_feeds_list_fit_a_terminal(cli, site):
    title = "Ferry crews strike over pay " * 5
    feeds = [
        site.serve("/a", rss(item(title, "Crossings stop."), item("渡轮船员罢工" * 12))),
        f"{site.url}/dead",
    ]
    shown = on_terminal("run", "--once", *(f"--feed={url}" for url in feeds))
    assert max(map(cell_len, shown)) <= 80
    assert title in " ".join(line[11:] for line in shown) + " "
    assert any(line.startswith("Warning: feed failed") for line in shown)
    assert not any("feed polled" in line for line in shown)
    health = on_terminal("feeds", "list")
    assert [line[:8].strip() for line in health] == ["ok", "", "failing", "", ""]


def test_killing_run_loses_nothing_and_stores_nothing_twice(site, tmp_path):
    chance, posts = random.Random(6), [[], [], []]

    def publish():
        for feed in posts:
            for _ in range(20):
                words = ["".join(chance.choices("bdfgklmnprstaeiou", k=8)) for _ in range(12)]
                link = f"/{words[0] * 400}"  # fills a pipe, and costs nothing to judge
                feed.insert(0, item(" ".join(words[:3]), " ".join(words), link=link, date=NOW))

    def page(request):
        feed = posts[int(request.path[1:])]
        etag = f'"{len(feed)}"'
        return (
            (304, {}, b"") if request.headers["If-None-Match"] == etag else (200, {"ETag": etag}, rss(*feed))
        )

    call = ["run", "--once", "--all", *(f"--feed={site.serve(f'/{at}', page)}" for at in range(3))]
    printed = []
    for _ in range(3):  # anywhere from the fetch to the commit
        publish()
        asked = len(site.requests)
        with (tmp_path / "out").open("w") as output, started(*call, cwd=tmp_path, stdout=output) as process:
            while len(site.requests) == asked and process.poll() is None:
                time.sleep(0.01)
            time.sleep(chance.uniform(0, 1))
        printed += json_lines((tmp_path / "out").read_text())
    for _ in range(2):  # part-way through the output, which a full pipe holds up
        publish()
        with started(*call, cwd=tmp_path) as process:
            output = "".join(process.stdout.readline() for _ in range(chance.randrange(1, 15)))
            process.kill()
            printed += json_lines(output + process.stdout.read())
    last = newsift(*call, cwd=tmp_path)
    printed += json_lines(last.stdout)
    with closing(sqlite3.connect(tmp_path / "newsift-state/newsift.sqlite")) as database:
        stored = database.execute("SELECT id, article_id, kind FROM verdicts").fetchall()
        (remembered,) = database.execute("SELECT count(*) FROM delivered").fetchone()
    assert last.returncode == 0
    assert len(stored) == len({article for _, article, _ in stored}) == remembered == 300
    assert {(v["id"], v["article"]["id"], v["kind"]) for v in printed} == set(stored)
    assert len(printed) > 300, "no kill fell between a commit and the end of its output"
