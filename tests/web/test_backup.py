import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from newsift import Article, NoveltyFilter
from newsift.errors import StateError
from newsift.store.database import FILE_NAME, Database

MANUAL = Path(__file__).parents[2] / "docs" / "operations.md"


def test_the_manuals_backup_is_taken_while_judging_and_restores(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    file, statement = re.search(r'^sqlite3 (\S+) "(.*)"$', MANUAL.read_text(), re.M).groups()
    ferry, chess = Article(title="Ferry crews strike"), Article(title="Teenager wins chess final")
    with NoveltyFilter("newsift-state") as running, closing(sqlite3.connect(file)) as beside:
        (delivered,) = running.sift([ferry])
        with running.memory.transaction():
            running.sift([chess])
            beside.execute(statement)
    Path("restored").mkdir()
    Path("backup.sqlite").rename(Path("restored") / FILE_NAME)
    with NoveltyFilter("restored") as restored:
        assert restored.log.find(delivered.id) == [delivered]
        assert [verdict.kind for verdict in restored.sift([ferry, chess])] == ["seen", "new"]
        # Without it, the pages would wait for every write.
        assert restored.database.sql.execute("PRAGMA journal_mode").fetchone() == ("wal",)


def test_a_reader_does_not_create_the_state(tmp_path):
    with pytest.raises(StateError, match="holds no newsift state"):
        Database(tmp_path, judging=False)
