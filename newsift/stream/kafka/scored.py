"""The records of `scored-articles`: one article on its way into one channel."""

import msgspec

from newsift.errors import InputError
from newsift.records import Arrival
from newsift.stream.kafka import topics, wire
from newsift.stream.kafka.cluster import Cluster
from newsift.stream.kafka.wire import Outgoing, Record

_CHANGELOG_OVERHEAD = 1024
_LONGEST_CHANNEL = 64


class Scored(msgspec.Struct, kw_only=True):
    """An article with its channel, its arrival time and its relevance."""

    v: int
    arrival: Arrival


def scored_record(arrival: Arrival, cluster: Cluster, *headers: wire.Header) -> Outgoing:
    value = msgspec.json.encode(Scored(v=wire.FORMAT, arrival=arrival))
    _check_size(arrival, len(value), cluster)
    key = arrival.channel.encode()
    return Outgoing(
        topics.SCORED, key, value, channel_partition(arrival.channel, cluster), [("channel", key), *headers]
    )


def read_scored(record: Record, cluster: Cluster) -> Arrival:
    arrival = wire.decode(record, Scored).arrival
    _check_size(arrival, len(record.value), cluster)
    if len(arrival.channel) > _LONGEST_CHANNEL:
        raise InputError(f"its channel's name has over {_LONGEST_CHANNEL} characters")
    if (own := channel_partition(arrival.channel, cluster)) != record.partition:
        raise InputError(f"its channel's memory is in partition {own}")
    return arrival


def channel_partition(channel: str, cluster: Cluster) -> int:
    return topics.partition_for(channel, cluster.shapes[topics.CHANGELOG].partitions)


def _check_size(arrival: Arrival, size: int, cluster: Cluster) -> None:
    """What is judged must also fit the changelog, whose keys repeat the id and the channel."""
    size += len(msgspec.json.encode([arrival.article.id, arrival.channel])) + _CHANGELOG_OVERHEAD
    topic = min(topics.SCORED, topics.CHANGELOG, key=cluster.room)
    if size > cluster.room(topic):
        raise InputError(
            f"the article is too large: it needs {size} bytes, and {cluster.name(topic)}"
            f" takes {cluster.room(topic)}"
        )
