"""Settings that change under a running process."""

from pathlib import Path

import pytest

from newsift.config import load_settings, watch
from newsift.config.edit import editing_feeds
from newsift.config.load import DEFAULT_CONFIG
from newsift.config.watch import SettingsWatcher
from newsift.errors import ModelError

ONE_FEED = '[[feeds]]\nurl = "https://sea.example/feed"\n'


@pytest.fixture
def watcher(tmp_path, monkeypatch):
    """Of the default file, which may be absent at the start, and of a list of feeds."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(watch, "_SETTLE_SECONDS", 0)
    watcher = SettingsWatcher(load_settings, [DEFAULT_CONFIG, Path("list.opml")])
    DEFAULT_CONFIG.write_text(ONE_FEED)
    assert watcher.refresh()
    return watcher


@pytest.mark.parametrize("accident", [lambda file: file.rename("aside"), lambda file: file.write_text("")])
def test_a_file_that_is_gone_or_emptied_drops_nothing(watcher, caplog, accident):
    accident(DEFAULT_CONFIG)
    assert not watcher.refresh()
    assert "newsift.toml is gone or empty" in caplog.text
    Path("list.opml").write_text("<opml/>")
    assert not watcher.refresh() and len(watcher.current.feeds) == 1
    DEFAULT_CONFIG.write_text(ONE_FEED + ONE_FEED.replace("sea", "land"))
    assert watcher.refresh() and len(watcher.current.feeds) == 2


def test_removing_the_last_feed_is_no_accident(watcher):
    with editing_feeds(DEFAULT_CONFIG) as feed_list:
        feed_list.remove(feed_list.feeds[0])
    assert watcher.refresh() and not watcher.current.feeds


def test_settings_that_cannot_be_applied_do_not_become_current(watcher, caplog):
    def refuse(settings):
        raise ModelError("the topic is missing")

    old = watcher.current
    DEFAULT_CONFIG.write_text("[channels.oil]")
    assert not watcher.refresh(refuse) and watcher.current is old
    assert "the topic is missing" in caplog.text
