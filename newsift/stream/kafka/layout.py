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
from newsift.stream.kafka.replay import replay

LAYOUT_KEY = b"layout"


class Layout(msgspec.Struct, kw_only=True):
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
        for topic in made:
            _create(admin, settings, topic, width if topic in topics.FIXED_WIDTH else settings.partitions)
        admin.wait_for_topics([settings.prefix + topic for topic in made])
        cluster = Cluster(settings, admin, topics.ALL)
        for topic in topics.COMPACTED:
            if cluster.config(topic, "cleanup.policy") != "compact":
                _repair(admin, settings, topic)
        layout = _recorded(cluster)
        _check_width(cluster, layout.partitions if layout else width)
        if layout is None:
            with clients.producer(settings) as producer:
                value = msgspec.json.encode(Layout(v=wire.FORMAT, partitions=width))
                producer.send(cluster.name(topics.CHANGELOG), value, LAYOUT_KEY, partition=0).get(30)
        return [cluster.name(topic) for topic in made]


def check_layout(cluster: Cluster) -> None:
    layout = _recorded(cluster)
    if layout is None:
        raise NotReadyError("the topics have not been prepared; run `newsift kafka init`")
    _check_width(cluster, layout.partitions)
    for topic in topics.COMPACTED:
        if cluster.config(topic, "cleanup.policy") != "compact":
            raise StateError(
                f"{cluster.name(topic)} would lose records, since its cleanup.policy is not compact;"
                " run `newsift kafka init`"
            )


def _create(admin: KafkaAdminClient, settings: KafkaSettings, topic: str, partitions: int) -> None:
    wanted = {
        "num_partitions": 1 if topic == topics.DEAD_LETTERS else partitions,
        "replication_factor": settings.replication or -1,
        "configs": topics.configuration(topic, settings.retention_days) | _durability(settings),
    }
    (result,) = admin.create_topics({settings.prefix + topic: wanted}, raise_errors=False)["topics"]
    if result["error_code"] not in (0, TopicAlreadyExistsError.errno):
        error = for_code(result["error_code"])(result["error_message"])
        if isinstance(error, RetriableError):
            raise error
        if isinstance(error, InvalidReplicationFactorError):  # the other brokers may still be registering
            raise NotReadyError(f"too few brokers for the topic {result['name']}: {result['error_message']}")
        raise ConfigError(f"cannot make the topic {result['name']}: {error}")


def _durability(settings: KafkaSettings) -> dict[str, str]:
    """By Kafka's default, a leader that has lost its followers commits on its own."""
    copies = settings.replication or 0
    return {"min.insync.replicas": str(copies // 2 + 1)} if copies >= 3 else {}


def _repair(admin: KafkaAdminClient, settings: KafkaSettings, topic: str) -> None:
    name = settings.prefix + topic
    wanted = ConfigResource("TOPIC", name, topics.configuration(topic, settings.retention_days))
    # The client returns a refusal as text, and does not raise it.
    answer = admin.alter_configs([wanted], raise_on_unknown=False)["topic"][name]
    if answer != "OK":
        raise ConfigError(f"{name} needs cleanup.policy=compact, and the broker refused to set it: {answer}")


def _recorded(cluster: Cluster) -> Layout | None:
    first = cluster.partitions(topics.CHANGELOG, [0])
    with closing(replay(cluster, dict.fromkeys(first, 0), cluster.ends(first))) as stretches:
        record = next((record for stretch in stretches for record in stretch.records), None)
    if record and record.key != LAYOUT_KEY:
        raise StateError(
            f"{record.topic} does not start with newsift's layout record: records were deleted from it,"
            " or it belongs to another program; use a new kafka.prefix"
        )
    return wire.decode(record, Layout) if record else None


def _check_width(cluster: Cluster, wanted: int) -> None:
    for topic in topics.FIXED_WIDTH:
        if (found := cluster.shapes[topic].partitions) != wanted:
            raise StateError(
                f"{cluster.name(topic)} has {found} partitions and must have {wanted}: a changed partition"
                " count would part channels from their memory, and feeds from their positions;"
                " make the topic again, or use a new kafka.prefix"
            )
