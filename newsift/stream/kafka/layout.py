"""Makes the topics, and guards the partition count that ties each channel to its memory."""

from contextlib import closing

import msgspec
from kafka.admin import ConfigResource
from kafka.errors import InvalidReplicationFactorError, RetriableError, TopicAlreadyExistsError, for_code

from newsift.errors import ConfigError, StateError
from newsift.records import Versioned
from newsift.stream.kafka import topics, wire
from newsift.stream.kafka.clients import Outgoing
from newsift.stream.kafka.cluster import Cluster, NotReadyError

_DAY_MS = 86_400_000
_ROOMY_RECORD_BYTES = 4 * 2**20
# Tombstones expire records. Retention by time would not: compaction merges old segments into new.
_COMPACTION = {
    "cleanup.policy": "compact",
    "max.compaction.lag.ms": _DAY_MS,
    "delete.retention.ms": 7 * _DAY_MS,
}


class _Width(Versioned):
    partitions: int


def initialise(bare: Cluster) -> list[str]:
    """Returns the topics that it made. Those that exist keep their settings, but for needed compaction."""
    settings, admin, existing = bare.settings, bare.admin, bare.admin.list_topics()
    made = [topic for topic in topics.ALL if bare.name(topic) not in existing]
    kept = Cluster(settings, admin, [topic for topic in topics.FIXED_WIDTH if topic not in made])
    width = next((shape.partitions for shape in kept.shapes.values()), settings.partitions)
    if made:
        _create(bare, made, width)
    cluster = Cluster(settings, admin, topics.ALL)
    for topic in _uncompacted(cluster):
        wanted = ConfigResource("TOPIC", name := cluster.name(topic), _configuration(topic, cluster))
        # The client returns a refusal as text, and does not raise it.
        if (answer := admin.alter_configs([wanted], raise_on_unknown=False)["topic"][name]) != "OK":
            raise ConfigError(
                f"{name} needs cleanup.policy=compact, and the broker refused to set it: {answer}"
            )
    if not _is_laid_out(cluster, width):
        value = msgspec.json.encode(_Width(wire.FORMAT, width))
        cluster.write([Outgoing(topics.CHANGELOG, topics.LAYOUT_KEY, value, 0)])
    return [cluster.name(topic) for topic in made]


def check_layout(cluster: Cluster) -> None:
    if not _is_laid_out(cluster):
        raise NotReadyError("the topics have not been prepared; run `newsift kafka init`")
    if names := ", ".join(map(cluster.name, _uncompacted(cluster))):
        raise StateError(
            f"{names} would lose records without cleanup.policy=compact; run `newsift kafka init`"
        )


def _create(cluster: Cluster, missing: list[str], width: int) -> None:
    partitions = dict.fromkeys(topics.FIXED_WIDTH, width) | {topics.DEAD_LETTERS: 1}
    copies = cluster.settings.replication or -1
    # By Kafka's default, a leader that has lost its followers commits on its own.
    durability = {"min.insync.replicas": str(copies // 2 + 1)} if copies >= 3 else {}
    wanted = {
        cluster.name(topic): {
            "num_partitions": partitions.get(topic, cluster.settings.partitions),
            "replication_factor": copies,
            "configs": _configuration(topic, cluster) | durability,
        }
        for topic in missing
    }
    for result in cluster.admin.create_topics(wanted, raise_errors=False)["topics"]:
        error = for_code(result["error_code"])(result["error_message"])
        if isinstance(error, RetriableError):
            raise error
        if isinstance(error, InvalidReplicationFactorError):  # the other brokers may still be registering
            raise NotReadyError(f"too few brokers for the topic {result['name']}: {result['error_message']}")
        if result["error_code"] not in (0, TopicAlreadyExistsError.errno):
            raise ConfigError(f"cannot make the topic {result['name']}: {error}")
    cluster.admin.wait_for_topics(list(wanted))


def _configuration(topic: str, cluster: Cluster) -> dict[str, str]:
    deletion = {"cleanup.policy": "delete", "retention.ms": int(cluster.settings.retention_days * _DAY_MS)}
    # The broker's clock, or a record with an old date would be deleted unread, and one dated ahead refused.
    config = {"message.timestamp.type": "LogAppendTime", "segment.ms": _DAY_MS}
    config |= _COMPACTION if topic in topics.COMPACTED else deletion
    # Subscribers' topics keep the broker's own limit, which is what their clients are set up for.
    if topic not in (topics.NOVEL, topics.VERDICTS, topics.DEAD_LETTERS):
        config["max.message.bytes"] = _ROOMY_RECORD_BYTES
    return {name: str(value) for name, value in config.items()}


def _uncompacted(cluster: Cluster) -> list[str]:
    return [topic for topic in topics.COMPACTED if cluster.configs[topic]["cleanup.policy"] != "compact"]


def _is_laid_out(cluster: Cluster, width: int | None = None) -> bool:
    """Whether a partition count is recorded. The topics must have that count, or else `width`."""
    ends = cluster.offsets(cluster.partitions(topics.CHANGELOG, [0]))
    with closing(cluster.replay(dict.fromkeys(ends, 0), ends)) as polls:
        first = next((record for records in polls for record in records), None)
    if first and first.key != topics.LAYOUT_KEY:
        raise StateError(
            f"{first.topic} does not start with newsift's layout record: records were deleted from it,"
            " or it belongs to another program; use a new kafka.prefix"
        )
    width = wire.decode(first, _Width).partitions if first else width
    for topic in topics.FIXED_WIDTH:
        if width and (found := cluster.shapes[topic].partitions) != width:
            raise StateError(
                f"{cluster.name(topic)} has {found} partitions and must have {width}: a changed partition"
                " count would part channels from their memory, and feeds from their positions;"
                " make the topic again, or use a new kafka.prefix"
            )
    return bool(first)
