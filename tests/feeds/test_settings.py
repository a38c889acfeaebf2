import re
from pathlib import Path

import pytest

from newsift.config import ChannelSettings, Settings, load_settings
from newsift.config.edit import editing_feeds
from newsift.config.feeds import CrawlSettings, FeedSettings
from newsift.config.watch import SettingsWatcher
from newsift.errors import ConfigError

A, B, C = (f"https://{host}.example/f" for host in "abc")


@pytest.fixture
def file(tmp_path):
    return tmp_path / "newsift.toml"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[channels.desk]\ntreshold = 0.4", "no setting channels.desk.treshold; did you mean threshold?"),
        ("[crawl]\nTimeout = 3", "did you mean timeout_seconds?"),
        (f'[[feeds]]\nurl = "{A}"\nfulltext = true', "feeds[1].fulltext; did you mean full_text?"),
        ("[chanels.desk]", "did you mean channels?"),
        ("window_days = 3", "did you mean channels.*.window_days?"),
        (f'[feeds]\nurl = "{A}"', "[[feeds]]"),
        ('feeds = ["ftp://ann:hunter2@a.example/"]', "feeds[1].url: must be an http"),
        (f'feeds = [{{url = "{A}?token=hunter2", alias = "a"}}, {{url = "{B}", alias = "a"}}]', "alias"),
        ('[kafka]\npassword = "hunter2"', "set NEWSIFT_KAFKA__PASSWORD"),
        ('[channels."a b"]', "letters, digits"),
        ("device = \n", "line 1"),
    ],
)
def test_a_mistake_is_named(file, text, message):
    file.write_text(text)
    with pytest.raises(ConfigError, match=re.escape(message)) as raised:
        load_settings(file)
    assert str(file) in str(raised.value)
    assert "hunter2" not in str(raised.value)


def test_one_alias_for_two_addresses_is_refused_in_python_too():
    with pytest.raises(ValueError, match="two feeds are named Post"):
        Settings(feeds=[{"url": url, "alias": "Post"} for url in (A, B)])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(file, encoding):
    file.write_bytes('[channels.a]\r\nkeywords = ["café"]\r\n'.encode(encoding))
    assert load_settings(file).channel("a").keywords == ["café"]


def test_the_command_line_beats_the_environment_which_beats_the_file(file, monkeypatch):
    file.write_text('device = "cuda"\n[crawl]\nconcurrency = 2\ntimeout_seconds = 9\nmax_age_days = 5\n')
    for name, value in {
        "DEVICE": "cpu",
        "CRAWL__CONCURRENCY": "3",
        "CRAWL__MAX_AGE_DAYS": "6",
        "DATA": "x",
    }.items():
        monkeypatch.setenv(f"NEWSIFT_{name}", value)
    settings = load_settings(file, device=None, crawl={"max_age_days": 7})
    assert (settings.device, settings.crawl) == (
        "cpu",
        CrawlSettings(concurrency=3, timeout_seconds=9, max_age_days=7),
    )


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("CRAWL__CONCURRENCY", "NEWSIFT_CRAWL__CONCURRENCY: "),
        ("KAFKA_BROKERS", "mean NEWSIFT_KAFKA__BROKERS"),
    ],
)
def test_a_mistake_in_the_environment_is_placed_there(file, monkeypatch, name, message):
    file.write_text("")
    monkeypatch.setenv(f"NEWSIFT_{name}", "many")
    with pytest.raises(ConfigError, match=message):
        load_settings(file)


def test_paths_in_the_file_start_from_the_file(file):
    file.write_text('state = "s"\nmodel = "m"\nencoder_dir = "~/e"\n[channels.a]\ntopic = "t"\n')
    settings = load_settings(file, model=Path("given"))
    assert (settings.state, settings.channel("a").topic) == (file.parent / "s", file.parent / "t")
    assert (settings.model, settings.encoder_dir) == (Path("given"), Path.home() / "e")


def test_wrong_new_settings_leave_the_old_ones(file, caplog):
    file.write_text(f'feeds = ["{A}"]')
    watcher = SettingsWatcher(lambda: load_settings(file), [file])
    old = watcher.current
    file.write_text("feds = []")
    assert (watcher.refresh(), watcher.refresh(), watcher.current is old) == (False, False, True)
    assert caplog.text.count("did you mean feeds?") == 1
    file.write_text(f'feeds = ["{A}", "{B}"]')
    assert (watcher.refresh(), len(watcher.current.feeds)) == (True, 2)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("removed", [A, B])
@pytest.mark.parametrize(
    "feeds",
    [
        f'[[feeds]]\nurl = "{A}"\n\n# two\n[[feeds]]\nurl = "{B}"\n\n# three\n',
        f'[[feeds]]\nurl = "{A}"\n[feeds.headers]\nX = "y"\n# two\n[web]\n[[feeds]]\nurl = "{B}"\n# three\n',
        f'feeds = [\n  "{A}",\n  # two\n  {{url = "{B}"}},\n]\n# three\n',
    ],
    ids=["tables", "scattered", "inline"],
)
def test_editing_keeps_comments_and_other_settings(file, feeds, removed, line_end):
    file.write_bytes(f"# one\n{feeds}[crawl]\nconcurrency = 2 # four".replace("\n", line_end).encode())
    file.chmod(0o640)
    with editing_feeds(file) as feed_list:
        feed_list.remove(next(feed for feed in feed_list.feeds if feed.url == removed))
        feed_list.add([FeedSettings(url=C, title='A "quoted"\\ [title]')] * 2)
    settings, text = load_settings(file), file.read_bytes().decode()
    assert [feed.url for feed in settings.feeds] == [url for url in (A, B, C) if url != removed]
    assert (settings.crawl.concurrency, sorted(re.findall(r"# (\w+)", text))) == (
        2,
        ["four", "one", "three", "two"],
    )
    assert text.count("\n") == text.count(line_end)
    assert file.stat().st_mode & 0o777 == 0o640


def test_every_setting_is_documented():
    page = (Path(__file__).parents[2] / "docs/configuration.md").read_text()
    names = [
        name
        for model in (Settings, FeedSettings, CrawlSettings, ChannelSettings)
        for name in model.model_fields
    ]
    assert [name for name in names if not re.search(rf"`\[*{name}\b", page)] == []
