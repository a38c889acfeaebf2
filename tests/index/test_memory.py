"""The memory as the filter uses it."""

import sqlite3
from contextlib import closing

import pytest

from newsift import Article, NoveltyFilter
from newsift.filter.novelty_filter import in_batches
from newsift.records import DAY
from newsift.store.changes import Delivered
from newsift.store.database import FILE_NAME
from tests.support import corpus

FERRY = Article(
    id="ferry",
    title="Ferry runs aground off Port Vell",
    text="A ferry with 210 passengers ran aground off Port Vell on Monday. Tugs towed it into the harbour.",
)
REWRITE = Article(id="rewrite", title="Port Vell ferry runs aground", text=FERRY.text)


@pytest.fixture(scope="module")
def wire(data):
    records = corpus(data, "reuters21578", 1000)
    return [Article(id=r["id"], title=r["title"], text=r["text"]) for r in records if r["title"].strip()]


def sources(novelty_filter, article):
    return [source.id for source in novelty_filter.judge([article])[0].sources]


def test_batch_size_and_restarts_change_hardly_any_verdict(wire, small_segments, tmp_path):
    def clock(article):
        return int(article.id) * 7 * DAY / 600

    with NoveltyFilter(clock=clock) as novelty_filter:
        at_once = novelty_filter.sift(wire)
    piecemeal = []
    for session in in_batches(wire, 350):
        with NoveltyFilter(tmp_path, clock=clock) as novelty_filter:
            piecemeal += [each for batch in in_batches(session, 3) for each in novelty_filter.sift(batch)]
    assert sum(bool(each.sources) for each in at_once) > 300
    assert sum(a.kind != b.kind for a, b in zip(at_once, piecemeal, strict=True)) <= 0.005 * len(wire)


def test_a_restart_analyses_no_stored_text(wire, tmp_path):
    with NoveltyFilter(tmp_path) as novelty_filter:
        novelty_filter.remember(wire[:100])
    with NoveltyFilter(tmp_path) as novelty_filter:
        assert len(novelty_filter.memory.index("default")) > 90
        assert novelty_filter.analyse.misses == 0


@pytest.mark.parametrize(
    "damage", ["DELETE FROM outlines", "UPDATE outlines SET recipe = 0, outline = x'00'"]
)
def test_missing_or_outdated_outlines_are_made_again_from_the_text(tmp_path, damage):
    with NoveltyFilter(tmp_path) as novelty_filter:
        novelty_filter.remember([FERRY])
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as sql, sql:
        sql.execute(damage)
    for analysed in (1, 0):
        with NoveltyFilter(tmp_path) as novelty_filter:
            novelty_filter.memory.index("default")
            assert novelty_filter.analyse.misses == analysed
            assert sources(novelty_filter, REWRITE) == ["ferry"]


def test_a_failed_transaction_leaves_nothing_in_the_index():
    with NoveltyFilter() as novelty_filter:
        with pytest.raises(ZeroDivisionError), novelty_filter.memory.transaction():
            novelty_filter.sift([FERRY])
            raise ZeroDivisionError
        assert sources(novelty_filter, REWRITE) == []


@pytest.mark.parametrize("stored", [True, False])
def test_the_latest_of_many_near_identical_reports_is_a_source(stored):
    def report(name, toll):
        text = f"The earthquake in Tarsk province has killed {toll} people, the interior ministry announced."
        return Article(id=name, title=f"Tarsk earthquake toll rises to {toll}", text=text)

    # A long figure weighs more, so the early reports are the closer ones.
    reports = [report(str(toll), toll) for toll in range(10, 130)]
    with NoveltyFilter(clock=lambda article: 0.0) as novelty_filter:
        if stored:
            novelty_filter.apply(Delivered("default", each.id, each, "quake", 0.0) for each in reports)
        verdicts = novelty_filter.sift([*([] if stored else reports), report("last", 4000)])
    latest = "129" if stored else [each.article.id for each in verdicts[:-1] if each.deliver][-1]
    assert latest in [source.id for source in verdicts[-1].sources]


def test_a_small_memory_gives_the_same_sources_at_any_batch_size(wire):
    with NoveltyFilter() as at_once, NoveltyFilter() as singly:
        expected = [verdict.sources for verdict in at_once.sift(wire[:150])]
        assert [singly.sift([article])[0].sources for article in wire[:150]] == expected
