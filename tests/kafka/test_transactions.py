"""Who may commit, and what a batch may hold."""

from contextlib import contextmanager
from threading import Event

import pytest
from kafka import KafkaProducer
from kafka.admin import MemberToRemove
from kafka.errors import CommitFailedError, KafkaError

from newsift.stream.kafka import topics
from newsift.stream.kafka.clients import Outgoing
from newsift.stream.kafka.commit import commit
from newsift.stream.kafka.local_copy import LocalCopy
from newsift.stream.kafka.worker import TenureEndedError, join
from tests.kafka.deployment import wait_until
from tests.kafka.samples import FERRY, FERRY_COPY

OUTPUT = Outgoing(topics.VERDICTS, b"desk", b"{}")


@contextmanager
def owning(kafka, name="one"):
    group = f"{kafka.prefix}newsift-relevance"
    with join(kafka.cluster(), topics.ARTICLES, group, name, lambda: None) as tenure:
        tenure.begin_tenure()
        tenure.resume(writes=topics.SCORED)
        yield tenure


def next_batch(tenure, max_bytes=2**20):
    return [record.offset for record in wait_until(lambda: tenure.poll(100, max_bytes))]


def test_an_evicted_owner_cannot_commit_and_its_successor_gets_the_batch(deploy):
    kafka = deploy().init()
    kafka.send(b"1", b"2")
    with owning(kafka) as evicted:
        assert next_batch(evicted) == [0, 1]
        (member,) = kafka.members("relevance")
        kafka.admin.remove_group_members(
            f"{kafka.prefix}newsift-relevance", [MemberToRemove(member_id=member["member_id"])]
        )
        with owning(kafka, "two") as successor:
            with pytest.raises(CommitFailedError):
                commit(evicted, [OUTPUT._replace(value=b'"evicted"')])
            assert next_batch(successor) == [0, 1]
            commit(successor, [OUTPUT._replace(value=b'"successor"')])
        with pytest.raises(TenureEndedError):
            next_batch(evicted)
    assert kafka.values(topics.VERDICTS) == ["successor"]


def test_a_partition_taken_away_between_two_polls_ends_the_tenure_and_not_the_worker(deploy):
    with owning(deploy().init()) as tenure:
        tenure._consumer.unsubscribe()
        with pytest.raises(TenureEndedError):
            tenure.resume(writes=topics.SCORED)


def test_one_refused_record_takes_back_the_whole_batch(deploy):
    kafka = deploy().init()
    kafka.send(b"1")
    with owning(kafka) as tenure:
        assert next_batch(tenure) == [0]
        with pytest.raises(KafkaError):
            commit(tenure, [OUTPUT, Outgoing(topics.NOVEL, b"desk", b" " * 2**21)])
    with owning(kafka) as tenure:
        assert next_batch(tenure) == [0]
    assert not kafka.records(topics.VERDICTS)


def test_a_commit_that_hangs_is_given_up(deploy, monkeypatch):
    released = Event()
    monkeypatch.setattr(KafkaProducer, "commit_transaction", lambda self: released.wait(60))
    with owning(deploy(session_timeout=2).init()) as tenure, pytest.raises(KafkaError, match="took over 2 s"):
        commit(tenure, [OUTPUT])
    released.set()


def test_a_batch_of_large_records_is_cut_short_and_none_is_skipped(deploy):
    kafka = deploy().init()
    kafka.send(*[b" " * 1000] * 5)
    with owning(kafka) as tenure:
        assert next_batch(tenure, 1500) == [0, 1]
        commit(tenure, [])
        assert kafka.lag("relevance", topics.ARTICLES) == 3
        assert next_batch(tenure) == [2, 3, 4]


@pytest.mark.parametrize(
    ("owner", "step"),
    [
        (KafkaProducer, "flush"),
        (KafkaProducer, "send_offsets_to_transaction"),
        (KafkaProducer, "commit_transaction"),
        (LocalCopy, "store"),
    ],
)
def test_a_failure_just_after_any_step_of_the_commit_changes_no_verdict(
    deploy, monkeypatch, tmp_path, owner, step
):
    kafka, take_step, failed = deploy().init(), getattr(owner, step), []
    kafka.send_scored(FERRY)

    def fail_once_after(self, *arguments):
        take_step(self, *arguments)
        if not failed and (owner is KafkaProducer or arguments[0]):
            failed.append(step)
            raise KafkaError("the answer was lost")

    monkeypatch.setattr(owner, step, fail_once_after)
    kafka.judge(state=tmp_path)
    kafka.judge(FERRY_COPY, state=tmp_path)
    assert failed
    assert [each["kind"] for each in kafka.values(topics.VERDICTS)] == ["new", "duplicate"]
