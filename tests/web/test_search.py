import sqlite3
import time
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from newsift.store.search import FILE_NAME, find, keep_up, search_terms
from newsift.store.stories import NEWEST, Stories
from newsift.store.verdicts import VerdictLog
from newsift.web.pages import LONGEST_QUERY
from tests.web.site import verdict

LONG = (
    """‘It's all gone’: 4,400 homes & 12500 farms lose power - and water - as a "once in a century" storm"""
    + " a very long coast" * 12
)


def search(store, query, channel=None, count=10):
    for _ in range(2):  # the first may only find that the index must be made again
        keep_up(store.database)
    seqs, unindexed = find(store.database, search_terms(query), channel, count, NEWEST)
    assert unindexed == 0
    return [each.verdict.article.title for each in Stories(store.database).at(seqs)]


@pytest.mark.parametrize(
    ("query", "titles"),
    [
        ("FERRIES", ["Strike at the ferry", "Ferry strike"]),
        ('"ferry strike"', ["Ferry strike"]),
        ("ferry zurich", ["Ferry strike"]),
        ("ferry OR chess", []),
        ("channel:x*", []),
        ("港口", ["港口关闭"]),
        ("口港", []),
        ("暴风 Vell", ["港口关闭"]),
        ("云岭地震", ["地震袭击云岭"]),
        ("地震伤亡云岭", ["地震袭击云岭"]),
        ("云岭洪水地震", []),
        ("雨港口", ["港口关闭"]),
        ("港口雨关闭", ["港口关闭"]),
        ("港口雪", []),
        ("雨", ["港口关闭"]),
        ('"云岭地震"', []),
        ("云岭4400伤亡", ["地震袭击云岭"]),
        ("4400 homes", [LONG]),
        ("12,500 ４４００", [LONG]),
        ("400 homes", []),
        ("서울", [LONG]),
        (LONG, [LONG]),
    ],
)
def test_queries(store, query, titles):
    store.add(
        verdict("Ferry strike", "In Zürich."),
        verdict("Strike at the ferry"),
        verdict("港口关闭", "Vell港因暴风雨关闭"),
        verdict("地震袭击云岭", "伤亡4,400人"),
        verdict(LONG, "서울에서"),
    )
    assert search(store, query) == titles


@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.text(st.sampled_from("ab港 \"'*:^(){}+-,\0")))
def test_an_article_is_found_by_its_own_text_whatever_its_punctuation(store, text):
    store.add(verdict(title := f"word {text}"))
    assert search(store, title, count=1) == [title]


def test_days_are_searched_together_and_dropped_as_they_expire(store):
    for days_ago in (40, 35, 2, 0):
        store.add(verdict(f"Ferry {days_ago}"), days_ago=days_ago)
    assert search(store, "ferry", count=3) == ["Ferry 0", "Ferry 2", "Ferry 35"]
    VerdictLog(store.database).expire(30)
    assert search(store, "ferry") == ["Ferry 0", "Ferry 2"]
    with closing(sqlite3.connect(store.folder / FILE_NAME)) as sql:
        assert sql.execute("SELECT count(*) FROM sqlite_schema WHERE sql LIKE '%fts5%'").fetchone() == (2,)


def test_words_still_expire_after_a_clock_that_ran_ahead(store, monkeypatch):
    now = time.time()
    for day in (0, 400, 1, 40, 41, 42, 43):
        monkeypatch.setattr(time, "time", lambda day=day: now + day * 86400)
        store.add(verdict(f"Ferry {day}"))
        VerdictLog(store.database).expire(30)
        found = search(store, "ferry")
    assert found == ["Ferry 43", "Ferry 42", "Ferry 41", "Ferry 40"]
    with closing(sqlite3.connect(store.folder / FILE_NAME)) as sql:
        assert sql.execute("SELECT min(first_seq) FROM days").fetchone() == (4,)


def test_a_damaged_index_is_made_again(store):
    store.add(verdict("Ferry strike"))
    (store.folder / FILE_NAME).write_bytes(b"not a database" * 100)
    assert find(store.database, search_terms("ferry"), None, 10, NEWEST) == ([], 1)
    assert search(store, "ferry") == ["Ferry strike"]


def test_a_restored_backup_is_indexed_afresh(store, tmp_path):
    store.add(verdict("Chess final"))
    store.database.sql.execute("VACUUM INTO ?", (str(tmp_path / "backup"),))
    store.add(verdict("Ferry strike"))
    assert search(store, "ferry") == ["Ferry strike"]
    with closing(sqlite3.connect(tmp_path / "backup")) as backup:
        backup.backup(store.database.sql)
    store.add(verdict("Flu clinic"))
    assert (search(store, "ferry"), search(store, "flu")) == ([], ["Flu clinic"])


@pytest.mark.parametrize("joiner", ["", " "])
def test_the_longest_query_is_answered(store, joiner):
    title = joiner.join(chr(0x4E00 + at) for at in range(LONGEST_QUERY))[:LONGEST_QUERY]
    store.add(verdict(title))
    assert search(store, title) == [title]
