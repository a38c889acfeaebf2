"""A worker's memory comes back from the changelog, and the changelog holds no more than it should."""

import json
import logging
import sqlite3
import time
from contextlib import closing, contextmanager
from pathlib import Path
from unittest.mock import Mock

import pytest
from kafka.consumer.fetcher import Fetcher

from newsift import Article, NoveltyFilter, Settings
from newsift.classifier import stories
from newsift.classifier.judge import Judge
from newsift.errors import DeviceError, StateError
from newsift.records import DAY
from newsift.store.changes import Delivered
from newsift.stream.kafka import clients, topics
from newsift.stream.kafka.local_copy import with_local_copy
from newsift.stream.kafka.novelty import NUDGE, NoveltyWorker
from newsift.stream.kafka.wire import changelog_record
from tests.core.test_stories import FIRE
from tests.kafka.deployment import wait_until
from tests.kafka.samples import FERRY, FERRY_COPY, LIBRARY, ORCHARD
from tests.support import json_lines

CHANGELOG_V1 = Path(__file__).parents[1] / "fixtures" / "changelog-v1.jsonl"
REWORDED = FERRY_COPY | {"title": "Harbour ferry is suspended after engine fire"}
NO_CHANGE = (b"layout", NUDGE)
COMPACT_AT_ONCE = {"delete.retention.ms": "1", "max.compaction.lag.ms": "1"}
HOME = topics.partition_for("default", 2)


@pytest.fixture
def replayed(caplog):
    """How many records the latest restore read."""
    caplog.set_level(logging.INFO, "newsift")
    return lambda: [each.msg["records"] for each in caplog.records if "memory restored" in str(each.msg)][-1]


@contextmanager
def idling(kafka):
    """A worker that has run for some days, and so trusts the date."""
    with NoveltyFilter() as idle:
        idle.memory.note_time([time.time() - day * DAY for day in range(5)])
        with kafka.in_thread(NoveltyWorker(idle)):
            yield


def test_a_trailing_copy_reads_only_what_it_missed_and_no_copy_reads_all(deploy, tmp_path, replayed):
    kafka = deploy().init()
    kafka.judge(FERRY, state=tmp_path / "one")
    kafka.judge(ORCHARD)
    assert replayed() == 1 + 3
    verdicts = kafka.judge(FERRY_COPY, ORCHARD | {"id": "orchard-copy"}, FERRY, state=tmp_path / "one")
    assert replayed() == 3
    assert [each["kind"] for each in verdicts.values()] == ["new", "new", "duplicate", "duplicate"]
    assert len(kafka.records(topics.VERDICTS)) == 4


def test_a_join_of_stories_reaches_subscribers_and_outlasts_a_restore(deploy, tmp_path, monkeypatch):
    monkeypatch.setattr(stories, "_SAME_STORY", 0.0)  # any two stories that are considered are joined
    kafka, now = deploy().init(), time.time()
    first, second, third = ({"title": title, "text": text} for title, text in FIRE)
    halves = [
        Delivered("default", "a", Article(**first), "a", now),
        Delivered("default", "b", Article(**second), "b", now),
    ]
    kafka.cluster().write(changelog_record(each, kafka.cluster()) for each in halves)
    bridge = {"title": "Tarvold tower fire toll rises to 15", "text": "The Kestrel Court blaze killed 15."}
    joining = kafka.judge(bridge | {"id": "bridge"}, state=tmp_path)["bridge"]
    (absorbed,), story = joining["joined"], joining["story"]
    assert ({absorbed, story}, kafka.values(topics.NOVEL)) == ({"a", "b"}, [joining])
    for state in (None, tmp_path):  # from the changelog alone, and from the local copy
        kafka.send_scored(third | {"id": f"later, {state}"})

        def look(judge):
            with kafka.in_thread(NoveltyWorker(judge)):
                kafka.drain()
            assert judge.memory.joined_to("default", absorbed) == story
            assert len(judge.memory.in_story("default", story, 9)) > 2

        with_local_copy(state, Settings, look)
    later = kafka.values(topics.VERDICTS)[1:]
    assert [(each["story"], each.get("joined", [])) for each in later] == [(story, [])] * 2


def test_a_worker_whose_gpu_fails_stops_and_leaves_its_batch_to_the_next(deploy, tmp_path, monkeypatch):
    kafka = deploy().init()
    kafka.judge(FERRY, state=tmp_path)
    with monkeypatch.context() as patch, pytest.raises(DeviceError):
        patch.setattr(Judge, "_judge", Mock(side_effect=DeviceError))
        kafka.judge(REWORDED, state=tmp_path)
    assert (len(kafka.records(topics.VERDICTS)), (tmp_path / "novelty/newsift.sqlite").exists()) == (1, True)
    assert kafka.judge(state=tmp_path)["ferry-copy"]["kind"] == "redundant"


def overwrite_middle(file):
    whole = file.read_bytes()
    file.write_bytes(whole[:4096] + b"\xa5" * (len(whole) - 4096))


def run_sql(statement):
    def damage(file):
        with closing(sqlite3.connect(file)) as sql, sql:
            sql.execute(statement)

    return damage


DAMAGE = [
    lambda file: file.write_bytes(b""),
    overwrite_middle,
    run_sql("UPDATE delivered SET article = x'00ff'"),
    run_sql("UPDATE positions SET value = CAST('{' AS BLOB)"),
    run_sql("DROP TABLE fingerprints"),
    run_sql("PRAGMA user_version=99"),
]


def test_a_damaged_copy_is_rebuilt_from_the_changelog(deploy, tmp_path, caplog):
    kafka = deploy().init()
    kafka.judge(FERRY, state=tmp_path)
    for count, damage in enumerate(DAMAGE, 1):
        damage(tmp_path / "novelty" / "newsift.sqlite")
        verdicts = kafka.judge(FERRY | {"id": f"copy {count}"}, state=tmp_path)
        assert verdicts[f"copy {count}"]["kind"] == "duplicate"
        assert caplog.text.count("will be rebuilt") == count


def test_a_copy_that_another_worker_is_using_is_left_alone(tmp_path):
    with NoveltyFilter(tmp_path / "novelty"), pytest.raises(StateError, match="already judging"):
        with_local_copy(tmp_path, Settings, print)
    assert (tmp_path / "novelty" / "newsift.sqlite").exists()


def test_a_copy_of_another_changelog_is_no_evidence(deploy, tmp_path):
    deploy().init().judge(FERRY, state=tmp_path / "one")
    other = deploy().init()
    other.judge(ORCHARD, LIBRARY)
    verdicts = other.judge(FERRY_COPY, ORCHARD | {"id": "orchard-copy"}, state=tmp_path / "one")
    assert (verdicts["ferry-copy"]["kind"], verdicts["orchard-copy"]["kind"]) == ("new", "duplicate")


def test_a_copy_older_than_the_tombstones_is_read_again(deploy, tmp_path, replayed):
    kafka = deploy().init()
    kafka.judge(FERRY, state=tmp_path / "one")
    kafka.configure(topics.CHANGELOG, {"delete.retention.ms": "1"})
    assert kafka.judge(FERRY_COPY, state=tmp_path / "one")["ferry-copy"]["kind"] == "duplicate"
    assert replayed() == 1 + 3


def test_the_changelog_keeps_text_for_the_window_and_ids_for_90_days(deploy, tmp_path):
    kafka = deploy().init()
    now = time.time()
    kafka.judge(LIBRARY, arrived=now - 91 * DAY)
    kafka.judge(ORCHARD, arrived=now - 8 * DAY)
    kafka.judge(FERRY)

    def kept():
        records = [each for each in kafka.records(topics.CHANGELOG) if each.key not in NO_CHANGE]
        changes = [
            json.loads(each.value or '{"change": {"type": "tombstone"}}')["change"] for each in records
        ]
        return sorted(
            (each["type"], each.get("article_id") or each.get("article", {}).get("id")) for each in changes
        )

    kafka.configure(topics.CHANGELOG, COMPACT_AT_ONCE)
    wanted = [
        ("delivered", "ferry"),
        ("fingerprint", "ferry"),
        ("fingerprint", "orchard"),
        ("revision", "ferry"),
        ("revision", "orchard"),
    ]
    with idling(kafka):
        wait_until(lambda: kept() == wanted, 30)
    verdicts = kafka.judge(*(each | {"id": f"{each['id']}-copy"} for each in (LIBRARY, ORCHARD, FERRY)))
    assert [each["kind"] for each in verdicts.values()][3:] == ["new", "duplicate", "duplicate"]


def test_a_marker_emptied_by_compaction_is_read_past(deploy, monkeypatch):
    emptied = []
    is_abort_marker = Fetcher.PartitionRecords._contains_abort_marker

    def watching(self, batch):
        emptied.append(batch.is_control_batch and not batch.records_count)
        return is_abort_marker(self, batch)

    monkeypatch.setattr(Fetcher.PartitionRecords, "_contains_abort_marker", watching)
    kafka = deploy().init()
    kafka.configure(topics.CHANGELOG, COMPACT_AT_ONCE)
    # The second producer aborts what the first left open, as the broker does after a kill.
    for leaves_open in (True, False):
        with clients.producer(kafka.settings.kafka, transactional_id=kafka.prefix) as producer:
            producer.init_transactions()
            if leaves_open:
                producer.begin_transaction()
                producer.send(kafka.prefix + topics.CHANGELOG, b"{}", b"key", partition=HOME).get(10)

    def compacted_further():
        kafka.producer.send(kafka.prefix + topics.CHANGELOG, None, NUDGE, partition=HOME).get(10)
        return kafka.records(topics.CHANGELOG) and any(emptied)

    wait_until(compacted_further, 30)


def test_an_idle_channel_lets_go_of_text_and_ids(deploy):
    kafka = deploy().init()
    kafka.judge(LIBRARY, arrived=time.time() - 91 * DAY)
    with idling(kafka):
        wait_until(lambda: [each.value for each in kafka.records(topics.CHANGELOG)].count(None) == 3)


def test_a_backlog_is_judged_on_its_own_clock(deploy):
    kafka = deploy().init()
    long_ago = time.time() - 100 * DAY
    kafka.judge(FERRY, arrived=long_ago)
    kafka.send_scored(REWORDED, arrived=long_ago + 60)
    with idling(kafka):
        assert kafka.values(topics.VERDICTS, at_least=2)[1]["sources"][0]["id"] == "ferry"


def test_a_worker_whose_clock_is_a_year_ahead_erases_nothing(deploy):
    kafka = deploy().init()
    kafka.judge(FERRY)
    kafka.judge(ORCHARD, arrived=time.time() + 365 * DAY)
    assert kafka.judge(REWORDED)["ferry-copy"]["sources"][0]["id"] == "ferry"
    assert None not in [each.value for each in kafka.records(topics.CHANGELOG)]


def test_a_changelog_in_format_1_restores(deploy):
    kafka = deploy().init()
    for record in json_lines(CHANGELOG_V1.read_text()):
        key, value = (part and json.dumps(part).encode() for part in (record["key"], record["value"]))
        kafka.producer.send(kafka.prefix + topics.CHANGELOG, value, key, partition=HOME).get(10)
    verdicts = kafka.judge(FERRY, REWORDED, ORCHARD | {"id": "orchard-copy"}, LIBRARY, arrived=1_700_000_100)
    assert verdicts.pop("ferry-copy")["sources"][0]["id"] == "ferry"
    kinds = {name: each["kind"] for name, each in verdicts.items()}
    assert kinds == {"orchard-copy": "duplicate", "library": "new"}


@pytest.mark.parametrize("topic", [topics.CHANGELOG, topics.SCORED])
def test_a_later_format_is_refused(deploy, topic):
    kafka = deploy().init()
    kafka.producer.send(kafka.prefix + topic, b'{"v": 2}', b"key", partition=HOME).get(10)
    with pytest.raises(StateError, match=f"{topic} partition {HOME} offset . has format 2, from a later"):
        kafka.judge(FERRY)
    assert not kafka.records(topics.VERDICTS)
