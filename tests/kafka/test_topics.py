import pytest

from newsift.errors import StateError
from newsift.stream.kafka import topics
from newsift.stream.kafka.layout import check_layout
from tests.kafka.deployment import wait_until
from tests.support import free_port, newsift


def test_init_makes_the_topics_and_is_safe_to_repeat(deploy):
    kafka = deploy()
    assert kafka.run("init").returncode == 0
    kafka.configure(topics.NOVEL, {"retention.ms": "123456789"})
    before = kafka.cluster().shapes
    assert kafka.init().cluster().shapes == before
    cluster = kafka.cluster()
    compacted = {topic for topic in topics.ALL if cluster.config(topic, "cleanup.policy") == "compact"}
    assert compacted == {"memory-changelog", "feed-status"}
    assert cluster.config(topics.VERDICTS, "retention.ms") == str(7 * 86_400_000)
    assert cluster.config(topics.NOVEL, "retention.ms") == "123456789"
    assert len(kafka.records(topics.CHANGELOG)) == 1


def test_a_changelog_made_without_compaction_is_refused_until_init_repairs_it(deploy):
    kafka = deploy().init()
    kafka.configure(topics.CHANGELOG, {"cleanup.policy": "delete"})
    with pytest.raises(StateError, match="would lose records"):
        check_layout(kafka.cluster())
    kafka.init()
    wait_until(lambda: kafka.cluster().config(topics.CHANGELOG, "cleanup.policy") == "compact")


def test_running_and_new_workers_refuse_more_partitions_even_on_every_topic(deploy):
    kafka = deploy().init()
    running = kafka.start("novelty")
    running.wait_for("memory restored")
    kafka.admin.create_partitions({kafka.prefix + topic: 3 for topic in topics.FIXED_WIDTH})
    assert running.wait(30) == 1
    assert "has 3 partitions and must have 2" in running.log.read_text()
    for command in ("relevance", "init"):
        refused = kafka.run(command)
        assert (refused.returncode, "must have 2" in refused.stderr) == (1, True)


def test_a_worker_waits_for_init(deploy):
    kafka = deploy()
    worker = kafka.start("relevance")
    assert "newsift kafka init" in worker.wait_for("waiting for Kafka")["cause"]
    kafka.init()
    assert worker.wait_for("partitions assigned")["partitions"] == [0, 1]


def test_init_says_where_it_found_no_broker():
    address = f"127.0.0.1:{free_port()}"
    done = newsift("kafka", "init", "--brokers", address, "--wait", 0)
    assert done.returncode == 1
    assert f"cannot use Kafka at {address}" in done.stderr
    assert "Traceback" not in done.stderr


def test_channels_keep_their_partitions_between_versions():
    assert [topics.partition_for(name, 1000) for name in ("default", "desk", "要闻")] == [819, 708, 333]
