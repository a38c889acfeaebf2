"""Makes the topics, and guards the partition count that ties each channel to its memory."""

from contextlib import closing

import msgspec
from kafka import KafkaAdminClient
from kafka.admin import ConfigResource
from kafka.errors import InvalidReplicationFactorError, RetriableError, TopicAlreadyExistsError, for_code

from newsift.config.kafka import KafkaSettings
from newsift.errors import ConfigError, StateError
from newsift.stream.kafka import clients, topics, wire
from newsift.stream.kafka.cluster import Cluster, NotReadyError
from newsift.stream.kafka.wire import Outgoing

LAYOUT_KEY = b"layout"


class _Width(msgspec.Struct, kw_only=True):
    """The first record of the changelog's partition 0."""

    v: int
    partitions: int


def initialise(settings: KafkaSettings) -> list[str]:
    """Returns the topics that it made. Those that exist keep their settings, but for needed compaction."""
    with clients.admin(settings) as admin:
        existing = set(admin.list_topics())
        made = [topic for topic in topics.ALL if settings.prefix + topic not in existing]
        kept = [topic for topic in topics.FIXED_WIDTH if topic not in made]
        width = Cluster(settings, admin, kept).shapes[kept[0]].partitions if kept else settings.partitions
        if made:
            _create(admin, settings, made, width)
        cluster = Cluster(settings, admin, topics.ALL)
        for topic in topics.COMPACTED:
            if cluster.config(topic, "cleanup.policy") != "compact":
                _repair(admin, settings, topic)
        recorded = _recorded_width(cluster)
        _check_width(cluster, recorded or width)
        if not recorded:
            value = msgspec.json.encode(_Width(v=wire.FORMAT, partitions=width))
            cluster.write([Outgoing(topics.CHANGELOG, LAYOUT_KEY, value, 0)])
        return [cluster.name(topic) for topic in made]


def check_layout(cluster: Cluster) -> None:
    if not (width := _recorded_width(cluster)):
        raise NotReadyError("the topics have not been prepared; run `newsift kafka init`")
    _check_width(cluster, width)
    for topic in topics.COMPACTED:
        if cluster.config(topic, "cleanup.policy") != "compact":
            raise StateError(
                f"{cluster.name(topic)} would lose records, since its cleanup.policy is not compact;"
                " run `newsift kafka init`"
            )


def _create(admin: KafkaAdminClient, settings: KafkaSettings, missing: list[str], width: int) -> None:
    partitions = dict.fromkeys(topics.FIXED_WIDTH, width) | {topics.DEAD_LETTERS: 1}
    copies = settings.replication or -1
    # By Kafka's default, a leader that has lost its followers commits on its own.
    durability = {"min.insync.replicas": str(copies // 2 + 1)} if copies >= 3 else {}
    wanted = {
        settings.prefix + topic: {
            "num_partitions": partitions.get(topic, settings.partitions),
            "replication_factor": copies,
            "configs": topics.configuration(topic, settings.retention_days) | durability,
        }
        for topic in missing
    }
    for result in admin.create_topics(wanted, raise_errors=False)["topics"]:
        if result["error_code"] in (0, TopicAlreadyExistsError.errno):
            continue
        error = for_code(result["error_code"])(result["error_message"])
        if isinstance(error, RetriableError):
            raise error
        if isinstance(error, InvalidReplicationFactorError):  # the other brokers may still be registering
            raise NotReadyError(f"too few brokers for the topic {result['name']}: {result['error_message']}")
        raise ConfigError(f"cannot make the topic {result['name']}: {error}")
    admin.wait_for_topics(list(wanted))


def _repair(admin: KafkaAdminClient, settings: KafkaSettings, topic: str) -> None:
    name = settings.prefix + topic
    wanted = ConfigResource("TOPIC", name, topics.configuration(topic, settings.retention_days))
    # The client returns a refusal as text, and does not raise it.
    answer = admin.alter_configs([wanted], raise_on_unknown=False)["topic"][name]
    if answer != "OK":
        raise ConfigError(f"{name} needs cleanup.policy=compact, and the broker refused to set it: {answer}")


def _recorded_width(cluster: Cluster) -> int | None:
    first = cluster.partitions(topics.CHANGELOG, [0])
    with closing(cluster.replay(dict.fromkeys(first, 0), cluster.ends(first))) as stretches:
        record = next((record for stretch in stretches for record in stretch.records), None)
    if record and record.key != LAYOUT_KEY:
        raise StateError(
            f"{record.topic} does not start with newsift's layout record: records were deleted from it,"
            " or it belongs to another program; use a new kafka.prefix"
        )
    return wire.decode(record, _Width).partitions if record else None


def _check_width(cluster: Cluster, wanted: int) -> None:
    for topic in topics.FIXED_WIDTH:
        if (found := cluster.shapes[topic].partitions) != wanted:
            raise StateError(
                f"{cluster.name(topic)} has {found} partitions and must have {wanted}: a changed partition"
                " count would part channels from their memory, and feeds from their positions;"
                " make the topic again, or use a new kafka.prefix"
            )
