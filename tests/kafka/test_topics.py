import pytest
from kafka import KafkaAdminClient

from newsift import NoveltyFilter
from newsift.errors import StateError
from newsift.stream.kafka import layout, topics
from newsift.stream.kafka.layout import check_layout
from newsift.stream.kafka.novelty import NoveltyWorker
from newsift.stream.kafka.relevance import RelevanceWorker
from tests.kafka.deployment import in_process, wait_until
from tests.support import free_port


def test_init_makes_the_topics_and_is_safe_to_repeat(deploy):
    kafka = deploy()
    assert kafka.run("init").exit_code == 0
    kafka.configure(topics.NOVEL, {"retention.ms": "123456789"})
    before = kafka.cluster().shapes
    assert kafka.init().cluster().shapes == before
    cluster = kafka.cluster()
    compacted = {topic for topic in topics.ALL if cluster.configs[topic]["cleanup.policy"] == "compact"}
    assert compacted == {"memory-changelog", "feed-status"}
    assert cluster.configs[topics.VERDICTS]["retention.ms"] == str(7 * 86_400_000)
    assert cluster.configs[topics.NOVEL]["retention.ms"] == "123456789"
    assert len(kafka.records(topics.CHANGELOG)) == 1


def test_a_changelog_made_without_compaction_is_refused_until_init_repairs_it(deploy):
    kafka = deploy().init()
    kafka.configure(topics.CHANGELOG, {"cleanup.policy": "delete"})
    with pytest.raises(StateError, match="would lose records"):
        check_layout(kafka.cluster())
    kafka.init()
    wait_until(lambda: kafka.cluster().configs[topics.CHANGELOG]["cleanup.policy"] == "compact")


def test_init_fails_if_the_broker_refuses_the_repair(deploy, monkeypatch):
    kafka = deploy().init()
    kafka.configure(topics.CHANGELOG, {"cleanup.policy": "delete"})
    monkeypatch.setattr(
        layout, "_configuration", lambda *_: {"cleanup.policy": "compact", "segment.ms": "-1"}
    )
    done = kafka.run("init")
    assert done.exit_code == 2
    assert "the broker refused to set it" in done.stderr and "segment.ms" in done.stderr


def test_init_waits_for_brokers_that_are_still_registering(deploy, monkeypatch, caplog):
    kafka, create = deploy(replication=2), layout._create
    assert "too few brokers" in kafka.run("init", "--wait", 0).stderr

    def create_as_if_one_more_then_came(cluster, *missing):
        cluster.settings = cluster.settings.model_copy(update={"replication": 1 if caplog.records else 2})
        create(cluster, *missing)

    monkeypatch.setattr(layout, "_create", create_as_if_one_more_then_came)
    assert kafka.run("init").exit_code == 0
    assert "waiting for Kafka" in caplog.text


def test_init_waits_for_a_broker_that_has_not_heard_of_the_new_topics(deploy, monkeypatch):
    kafka, describe = deploy(), KafkaAdminClient.describe_configs
    stale = [{"topic": {kafka.prefix + topic: {} for topic in topics.ALL}}]
    monkeypatch.setattr(
        KafkaAdminClient, "describe_configs", lambda *a, **k: stale.pop() if stale else describe(*a, **k)
    )
    assert (kafka.run("init").exit_code, stale) == (0, [])


def test_running_and_new_workers_refuse_more_partitions_even_on_every_topic(deploy):
    kafka = deploy().init()
    refusal = pytest.raises(StateError, match="has 3 partitions and must have 2")
    with refusal, NoveltyFilter() as judge, kafka.in_thread(NoveltyWorker(judge)) as running:
        kafka.eventually(lambda: kafka.members("novelty"))
        kafka.admin.create_partitions({kafka.prefix + topic: 3 for topic in topics.FIXED_WIDTH})
        running.result(30)
    for command in ("relevance", "init"):
        refused = kafka.run(command)
        assert (refused.exit_code, "must have 2" in refused.stderr) == (1, True)


def test_a_worker_waits_for_init(deploy, caplog):
    caplog.set_level("INFO", "newsift")
    kafka = deploy()
    with kafka.in_thread(RelevanceWorker(kafka.settings)):
        wait_until(lambda: "newsift kafka init" in caplog.text)
        kafka.init()
        wait_until(lambda: "'partitions': [0, 1], 'event': 'partitions assigned'" in caplog.text)


def test_init_says_where_it_found_no_broker(impatient):
    address = f"127.0.0.1:{free_port()}"
    done = in_process("kafka", "init", "--brokers", address, "--wait", 0)
    assert done.exit_code == 1
    assert f"cannot use Kafka at {address}" in done.stderr


def test_channels_keep_their_partitions_between_versions():
    assert [topics.partition_for(name, 1000) for name in ("default", "desk", "要闻")] == [819, 708, 333]
