"""Which channels get an article."""

import pytest

from newsift import Settings
from newsift.config import load_settings

SEA, LAND = "https://sea.example/feed", "https://land.example/feed"


@pytest.mark.parametrize("desk", [{}, {"keywords": ["ferry"]}, {"feeds": [SEA]}, {"folders": ["Sea"]}])
def test_default_goes_on_getting_everything_beside_any_channel(desk):
    settings = Settings(feeds=[{"url": SEA, "folder": "Sea"}, LAND], channels={"desk": desk})
    assert settings.channels_for(SEA) == ["default", "desk"]
    assert all("default" in settings.channels_for(feed) for feed in (LAND, None))


def test_default_turned_off_gets_only_what_would_be_lost(tmp_path):
    file = tmp_path / "newsift.toml"
    file.write_text(f'[channels.default]\nenabled = false\n[channels.desk]\nfeeds = ["{SEA}"]')
    settings = load_settings(file)
    assert [settings.channels_for(feed) for feed in (SEA, LAND)] == [["desk"], ["default"]]


def test_any_channel_can_be_turned_off_and_default_can_be_narrowed():
    settings = Settings(channels={"default": {"feeds": [LAND]}, "a": {"enabled": False}, "b": {}})
    assert [settings.channels_for(feed) for feed in (SEA, LAND)] == [["b"], ["default", "b"]]


def test_a_variable_reaches_a_channel_with_capitals_and_hyphens(tmp_path, monkeypatch):
    (file := tmp_path / "newsift.toml").write_text('[channels.North-Sea]\nkeywords = ["ferry"]')
    monkeypatch.setenv("NEWSIFT_CHANNELS__NORTH_SEA__THRESHOLD", "0.5")
    monkeypatch.setenv("NEWSIFT_WEB__WEBHOOKS__NORTH_SEA__URL", "https://hooks.example/in")
    settings = load_settings(file)
    assert (list(settings.channels), list(settings.web.webhooks)) == (["default", "North-Sea"], ["North-Sea"])
    assert (settings.channel("North-Sea").threshold, settings.channel("North-Sea").keywords) == (
        0.5,
        ["ferry"],
    )


def test_a_feed_that_is_listed_twice_is_one_feed_in_both_folders():
    settings = Settings(
        feeds=[{"url": SEA, "folder": "Sea", "title": "First"}, {"url": SEA, "folder": "Trade"}]
    )
    assert [(feed.title, feed.folders) for feed in settings.feeds] == [("First", ["Sea", "Trade"])]
