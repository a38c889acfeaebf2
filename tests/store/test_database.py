"""Opening a state folder: upgrades, and files that cannot be trusted."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from click.testing import CliRunner
from filelock import FileLock

from newsift.cli import main
from newsift.errors import StateError, UnreadableStateError
from newsift.store import database, migrations
from newsift.store.database import FILE_NAME, Database
from newsift.store.migrations import STATE_FORMAT, STEPS, format_of
from tests.conftest import ROOT


@pytest.fixture
def first_format(tmp_path):
    return shutil.copytree(ROOT / "tests/fixtures/state-v1", tmp_path / "state")


def layout(sql):
    return sorted(sql.execute("SELECT name, sql FROM sqlite_master"))


def row_counts(sql):
    tables = ("revisions", "fingerprints", "delivered", "verdicts")
    return [sql.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in tables]


def test_the_steps_are_numbered_from_one_without_gaps_or_doubles():
    assert [int(step.name[:4]) for step in STEPS] == list(range(1, STATE_FORMAT + 1))


@pytest.mark.parametrize("judging", [True, False])
def test_the_first_format_is_upgraded_whole(first_format, judging):
    with closing(sqlite3.connect(first_format / FILE_NAME)) as sql:
        assert format_of(sql) == 1 and all(before := row_counts(sql))
    with (
        closing(Database(first_format, judging=judging)) as old,
        closing(Database(None, judging=True)) as new,
    ):
        assert format_of(old.sql) == STATE_FORMAT
        assert layout(old.sql) == layout(new.sql)
        assert row_counts(old.sql) == before


def test_a_step_that_fails_leaves_nothing_behind(tmp_path, monkeypatch):
    (step := tmp_path / "9999_fails.sql").write_text("CREATE TABLE half (a); SELECT * FROM absent;")
    with closing(Database(tmp_path, judging=True)) as state:
        before = layout(state.sql)
        monkeypatch.setattr(migrations, "STEPS", [*STEPS, step])
        with pytest.raises(sqlite3.OperationalError):
            migrations.upgrade(state.sql)
        assert (format_of(state.sql), layout(state.sql)) == (STATE_FORMAT, before)


def test_a_reader_does_not_upgrade_under_an_earlier_newsift(first_format, monkeypatch):
    monkeypatch.setattr(database, "_UPGRADE_WAIT", 0)
    with FileLock(first_format / "judge.lock"), pytest.raises(StateError, match="an earlier newsift"):
        Database(first_format, judging=False)


@pytest.mark.parametrize("judging", [True, False])
@pytest.mark.parametrize("damage", ["empty", "zeroed", "cut short", "no tables"])
def test_a_damaged_file_is_refused_and_left_as_it_is(first_format, damage, judging):
    file = first_format / FILE_NAME
    whole = file.read_bytes()
    file.write_bytes({"zeroed": bytes(len(whole)), "cut short": whole[:5000]}.get(damage, b""))
    if damage == "no tables":
        with closing(sqlite3.connect(file)) as sql:
            sql.execute("VACUUM")
    found = file.read_bytes()
    with pytest.raises(UnreadableStateError, match=r"newsift\.sqlite is damaged.*restore a backup"):
        Database(first_format, judging=judging)
    assert file.read_bytes() == found
    file.unlink()
    Database(first_format, judging=True).close()


def test_damage_that_shows_only_on_reading_is_a_plain_error(first_format):
    Database(first_format, judging=True).close()
    with closing(sqlite3.connect(first_format / FILE_NAME)) as sql:
        pages = sql.execute(
            "SELECT rootpage FROM sqlite_master WHERE tbl_name = 'verdicts' AND rootpage"
        ).fetchall()
    with (first_format / FILE_NAME).open("r+b") as file:
        for (page,) in pages:
            file.seek((page - 1) * 4096)
            file.write(b"\xa5" * 4096)
    done = CliRunner().invoke(main, ["explain", "any", "--state", str(first_format)])
    assert done.exit_code == 1 and "newsift.sqlite" in done.stderr and "malformed" in done.stderr


def test_an_interrupted_first_start_leaves_a_usable_folder(tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(database, "upgrade", lambda sql: sql.execute("CREATE TABLE verdicts (a)") and 1 / 0)
        Database(tmp_path, judging=True)
    with closing(Database(tmp_path, judging=True)) as state:
        assert format_of(state.sql) == STATE_FORMAT


def test_an_old_sqlite_is_named(monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(StateError, match=r"needs 3\.35 or later"):
        Database(None, judging=True)
