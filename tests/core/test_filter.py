"""The public interface: identity, channels, the window and the state folder."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from msgspec.structs import replace

from newsift import Article, NoveltyFilter, Settings, Verdict
from newsift.errors import ConfigError, InputError, StateError
from newsift.records import DAY
from newsift.stream.embedded import Pipeline
from tests.conftest import ROOT
from tests.core.samples import FIRE, OTTER, edited

COPY = replace(FIRE, id="copy")
RESPELLED = edited(FIRE, "Sixty", "60")


def kinds(verdicts):
    return [verdict.kind for verdict in verdicts]


def test_a_wrong_argument_is_a_config_error():
    with pytest.raises(ConfigError, match=r"device: .*'cuda'"):
        NoveltyFilter(device="gpu")


def test_an_article_needs_some_text_and_derives_its_id():
    assert Article(title="a").id == Article(title="a").id != Article(text="b").id
    assert Article(id=7, title="a", published="2026-03-01").published.tzinfo is not None
    with pytest.raises(InputError, match="no title and no text"):
        Article(id="a", title=" ")


@pytest.mark.parametrize(
    "fields", [{"feed": 5}, {"extra": [1]}, {"extra": {"a": object()}}, {"published": "soon"}]
)
def test_a_field_that_could_not_be_stored_is_refused(fields):
    with pytest.raises(InputError, match=next(iter(fields))):
        Article(title="a", **fields)


def test_the_filter_takes_fields_too_and_names_anything_else():
    with NoveltyFilter() as f:
        assert kinds(f.sift([{"title": "Rain"}]) + f.sift(Article(id="b", title="Rain"))) == [
            "new",
            "duplicate",
        ]
        with pytest.raises(InputError, match="not int"):
            f.sift([7])


def test_articles_in_one_call_see_each_other():
    revision = edited(FIRE, "Sixty", "Ninety", id=FIRE.id)
    with NoveltyFilter() as f:
        verdicts = f.sift(iter([FIRE, FIRE, COPY, RESPELLED, revision, OTTER]))
    assert kinds(verdicts) == ["new", "seen", "duplicate", "redundant", "update", "new"]
    assert [verdict.novelty for verdict in verdicts[:3]] == [1, 0, 0]
    assert verdicts[0].id == verdicts[1].id != verdicts[4].id
    assert len({verdict.story for verdict in verdicts[:5]}) == 1 and verdicts[5].story != verdicts[0].story
    assert [Verdict.from_json(verdict.to_json()) for verdict in verdicts] == verdicts


def test_judge_changes_nothing_and_channels_are_apart():
    with NoveltyFilter() as f:
        assert kinds(f.judge([FIRE, COPY])) == ["new", "new"]
        f.remember([FIRE], channel="desk")
        assert kinds(f.judge([COPY], channel="desk") + f.sift([COPY]) + f.sift([])) == ["duplicate", "new"]


def test_remember_makes_a_held_back_article_evidence():
    with NoveltyFilter() as f:
        f.sift([FIRE, RESPELLED])
        f.remember([RESPELLED])
        assert f.judge([replace(RESPELLED, id="again")])[0].sources[0].id == RESPELLED.id


def test_text_expires_with_the_window_and_ids_after_90_days():
    now = 0.0
    with NoveltyFilter(clock=lambda _: now) as f:
        f.sift([FIRE])
        f.memory.note_time([day * DAY for day in range(7)])
        now = 6.9 * DAY
        assert kinds(f.judge([RESPELLED])) == ["redundant"]
        now = 7.1 * DAY
        assert kinds(f.judge([RESPELLED, FIRE, COPY])) == ["new", "seen", "duplicate"]
        f.sift([OTTER])
        assert f.memory.sizes() == {"default": 1}
        assert f.database.sql.execute("SELECT article_id FROM delivered").fetchall() == [("otter",)]
        now = 91 * DAY
        assert kinds(f.judge([FIRE])) == ["new"]


def test_channel_and_feed_settings():
    settings = Settings(
        feeds=[{"url": "https://alerts.example/feed", "always_deliver": True}],
        channels={"labels": {"label_only": True}, "all": {"threshold": 0}},
    )
    with NoveltyFilter(config=settings) as f:
        labelled = f.sift([FIRE, COPY, RESPELLED, FIRE], "labels")
        assert kinds(labelled) == ["new", "duplicate", "redundant", "seen"]
        assert [verdict.deliver for verdict in labelled] == [True, True, True, False]
        assert kinds(f.sift([FIRE, RESPELLED], "all")) == ["new", "update"]
        alert = replace(COPY, feed="https://alerts.example/feed")
        assert kinds(f.sift([FIRE, alert, alert])) == ["new", "update", "seen"]


def test_a_failed_call_stores_nothing(tmp_path):
    def articles():
        yield from (Article(title=f"Stall {number} opens") for number in range(300))
        raise KeyboardInterrupt

    with NoveltyFilter(tmp_path) as f:
        with pytest.raises(KeyboardInterrupt):
            f.sift(articles())
        assert f.sift([Article(title="Stall 1 opens")])[0].sources == []


def test_output_that_was_cut_short_is_repeated(tmp_path):
    shown = []
    with NoveltyFilter(tmp_path) as f:
        Pipeline(f, shown.extend).process([OTTER])
        with pytest.raises(ZeroDivisionError):
            Pipeline(f, lambda _: 1 / 0).process([FIRE])
    for _ in range(2):
        with NoveltyFilter(tmp_path) as f:
            Pipeline(f, shown.extend)
    assert [verdict.article.id for verdict in shown] == ["otter", "fire"]


def test_one_process_judges_on_a_folder(tmp_path):
    with NoveltyFilter(tmp_path), pytest.raises(StateError, match="already judging"):
        NoveltyFilter(tmp_path)
    NoveltyFilter(tmp_path).close()


def test_a_later_or_damaged_state_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "newsift.sqlite")) as database:
        database.execute("PRAGMA user_version=99")
    with pytest.raises(StateError, match="format 99"):
        NoveltyFilter(tmp_path)
    (tmp_path / "newsift.sqlite").write_text("not a database " * 100)
    with pytest.raises(StateError, match=str(tmp_path)):
        NoveltyFilter(tmp_path)


def test_state_format_1_opens_whole(tmp_path):
    shutil.copytree(ROOT / "tests/fixtures/state-v1", tmp_path / "state")
    with NoveltyFilter(tmp_path / "state", clock=lambda _: 1000.0) as f:
        assert kinds(verdict for verdict, _ in f.log.after(0)) == ["new", "duplicate", "new"]
        assert f.positions.get("example") == b"7"
        assert kinds(f.judge([FIRE, replace(OTTER, id="b"), RESPELLED])) == ["seen", "duplicate", "redundant"]
