"""What the broker forgets: records that nobody had read, and how far a group had got."""

from contextlib import closing
from types import SimpleNamespace

import pytest

from newsift import NoveltyFilter
from newsift.store.database import Database
from newsift.store.verdicts import VerdictLog
from newsift.stream import metrics
from newsift.stream.kafka import topics
from newsift.stream.kafka.cluster import connected
from newsift.stream.kafka.mirror import MIRRORED, Mirror
from newsift.stream.kafka.novelty import NoveltyWorker
from newsift.stream.kafka.relevance import RelevanceWorker
from newsift.stream.kafka.worker import GroupMember
from newsift.stream.stop import Stop
from tests.kafka.deployment import wait_until
from tests.kafka.samples import FERRY, LIBRARY, ORCHARD

HOME = topics.partition_for("default", 2)


@pytest.fixture
def lost():
    """How far the metric has risen during the test."""

    def total():
        return metrics.REGISTRY.get_sample_value("newsift_lost_records_total")

    before = total()
    return lambda: total() - before


def delete_before(kafka, topic, offset, partition=0):
    """As retention does."""
    kafka.admin.delete_records({kafka.partition(topic, partition): offset})


def score(kafka):
    with kafka.in_thread(RelevanceWorker(kafka.settings)):
        wait_until(lambda: not kafka.lag("relevance", topics.ARTICLES))
    return [each["arrival"]["article"]["id"] for each in kafka.values(topics.SCORED)]


def test_articles_deleted_unread_are_reported_once_and_those_read_are_not(deploy, lost, caplog):
    kafka = deploy().init()
    kafka.send(FERRY)
    score(kafka)
    kafka.send(ORCHARD, ORCHARD, LIBRARY)
    delete_before(kafka, topics.ARTICLES, 3)
    assert score(kafka) == ["ferry", "library"]
    delete_before(kafka, topics.ARTICLES, 4)
    kafka.send(ORCHARD)
    assert score(kafka) == ["ferry", "library", "orchard"]
    (report,) = (each.msg for each in caplog.records if "deleted unread" in str(each.msg))
    assert (report["topic"], report["from_offset"], report["at_most"]) == (kafka.prefix + "articles", 1, 2)
    assert lost() == 2


def test_a_running_worker_that_retention_overtakes_reports_it(deploy, lost, monkeypatch):
    kafka, resume = deploy().init(), GroupMember.resume
    kafka.send_scored(FERRY, ORCHARD)

    def too_slow(tenure, writes):
        resume(tenure, writes)
        delete_before(kafka, topics.SCORED, 1, HOME)

    monkeypatch.setattr(GroupMember, "resume", too_slow)
    assert (list(kafka.judge()), lost()) == (["orchard"], 1)


def test_workers_whose_offsets_have_expired_judge_nothing_twice(deploy, lost):
    kafka = deploy().init()
    for articles in (
        [FERRY, FERRY | {"title": "Harbour ferry sinks", "text": "Two are missing."}],
        [ORCHARD],
    ):
        kafka.send(*articles)
        with (
            NoveltyFilter() as judge,
            kafka.in_thread(RelevanceWorker(kafka.settings)),
            kafka.in_thread(NoveltyWorker(judge)),
        ):
            kafka.drain()
        kafka.admin.delete_groups([f"{kafka.prefix}newsift-{name}" for name in ("relevance", "novelty")])
        assert kafka.lag("relevance", topics.ARTICLES) and kafka.lag("novelty", topics.SCORED)
        delete_before(kafka, topics.ARTICLES, 1)
    assert [each["article"]["id"] for each in kafka.values(topics.VERDICTS)] == ["ferry", "ferry", "orchard"]
    assert (len(kafka.records(topics.SCORED)), lost()) == (3, 0)


def test_serve_reports_verdicts_that_it_missed(deploy, lost, tmp_path):
    kafka = deploy().init()

    def mirror_until(condition):
        stop = Stop()

        def each_turn():
            stop.requested = condition()

        watcher = SimpleNamespace(refresh=each_turn, current=kafka.settings)
        connected(kafka.settings.kafka, MIRRORED, Mirror(watcher, database).follow, stop)

    with closing(Database(tmp_path / "pages", judging=True)) as database:
        kafka.judge(FERRY)
        mirror_until(lambda: VerdictLog(database).last_seq() == 1)
        assert lost() == 0
        kafka.judge(ORCHARD)
        delete_before(kafka, topics.VERDICTS, -1, HOME)
        mirror_until(lambda: True)
    assert lost() in (2, 3)  # with the transactions' markers
