"""A wrong clock deletes nothing, and a real pause only puts the deleting off."""

import shutil
import time
from contextlib import closing

import pytest

from newsift import Article, NoveltyFilter
from newsift.records import DAY
from newsift.store.calendar import PROBATION_DAYS
from newsift.store.database import Database
from newsift.stream.polling import expire_idle_channels
from tests.conftest import ROOT

FERRY, CHESS = (
    Article(id="ferry", title="Ferry crews strike"),
    Article(id="chess", title="Girl wins at chess"),
)
TABLES = ("verdicts", "delivered", "revisions", "fingerprints")
NOON = 20_000.5 * DAY


@pytest.fixture
def run(tmp_path, monkeypatch):
    """One run on a day by the system's clock. Returns the kinds, and how many rows each table then has."""

    def run(day, *articles):
        monkeypatch.setattr(time, "time", lambda: NOON + day * DAY)
        with NoveltyFilter(tmp_path) as novelty_filter:
            kinds = [verdict.kind for verdict in novelty_filter.sift(articles)]
            expire_idle_channels(novelty_filter)
            sql = novelty_filter.database.sql
            return kinds, [sql.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in TABLES]

    return run


@pytest.mark.parametrize("wrong_days", [[365], [10], [365, 365, 366, 367], [365, 3650], [-365, -365]])
def test_a_wrong_clock_deletes_nothing(run, wrong_days):
    run(0, FERRY)
    for day in wrong_days:
        run(day, CHESS)
    kinds, (verdicts, *_) = run(0, FERRY, Article(id="copy", title=FERRY.title))
    assert (kinds, verdicts) == (["seen", "duplicate"], 3)
    assert min(run(1)[1]) >= 1


def test_after_a_real_pause_old_records_go_once_the_date_has_held(run):
    run(0, FERRY)
    assert [run(365 + day)[1] for day in range(PROBATION_DAYS + 1)] == [[1] * 4] * PROBATION_DAYS + [[0] * 4]


def test_daily_runs_delete_on_time_and_weekly_runs_too_in_the_end(run):
    run(0, FERRY)
    assert [run(day)[1][1] for day in range(5, 9)] == [1, 1, 1, 0]
    assert [run(day)[1][0] for day in range(35, 63, 7)] == [1, 1, 1, 0]


def test_what_was_stored_under_a_clock_ahead_expires_as_if_stored_on_its_return(run):
    run(0, FERRY)
    run(365, CHESS)
    assert run(1, CHESS) == (["seen"], [2] * 4)
    assert [run(day)[1] for day in range(89, 93)][-1] == [0] * 4


def test_a_story_from_a_run_dated_ahead_does_not_stay_on_top(run, tmp_path):
    run(0)
    run(365, CHESS)
    run(1)
    run(2, FERRY)
    with closing(Database(tmp_path, judging=False)) as database:
        latest = database.sql.execute("SELECT latest FROM story_ranks ORDER BY rank DESC").fetchall()
    assert latest == [(NOON + 2 * DAY,), (NOON + DAY,)]


def test_a_first_run_dated_ahead_does_not_keep_later_verdicts_for_ever(run):
    run(365, CHESS)
    run(0, FERRY)
    assert [run(day)[1][0] for day in range(28, 32)] == [2, 2, 2, 1]


def test_a_folder_of_the_first_format_is_safe_on_its_first_run(run, tmp_path):
    shutil.copytree(ROOT / "tests/fixtures/state-v1", tmp_path, dirs_exist_ok=True)
    assert run(10_000)[1] == [3, 2, 3, 2]
