"""Reading partitions from chosen offsets, outside any consumer group."""

from collections.abc import Generator, Mapping
from typing import NamedTuple

from kafka import KafkaConsumer, TopicPartition
from kafka.consumer.fetcher import ConsumerRecord

from newsift.stream.kafka import clients
from newsift.stream.kafka.cluster import Cluster

POLL_MS = 300
Offsets = dict[TopicPartition, int]


class Stretch(NamedTuple):
    records: list[ConsumerRecord]
    """In order within each partition."""
    reached: Offsets


def replay(
    cluster: Cluster, starts: Mapping[TopicPartition, int], ends: Offsets | None = None
) -> Generator[Stretch, None, None]:
    """Yields committed records until `ends`, or for ever. It yields at least every poll, even if empty."""
    reached = dict(starts)
    unread = [partition for partition in starts if ends is None or starts[partition] < ends[partition]]
    if not unread:
        return
    with clients.consumer(cluster.settings) as consumer:
        consumer.assign(unread)
        for partition in unread:
            consumer.seek(partition, starts[partition])
        while ends is None or any(reached[partition] < ends[partition] for partition in unread):
            cluster.check()
            polled = consumer.poll(POLL_MS if ends is None else 20, max_records=1000)
            # Markers and aborted records use up offsets, so the last record's offset may never reach the end.
            reached |= positions(consumer, polled)
            yield Stretch([record for records in polled.values() for record in records], dict(reached))


def positions(consumer: KafkaConsumer, polled: Mapping[TopicPartition, list[ConsumerRecord]]) -> Offsets:
    """The offset to read next, for every partition that was polled or has a known one."""
    found = {partition: records[-1].offset + 1 for partition, records in polled.items()}
    for partition in consumer.assignment():
        if (position := consumer.position(partition, timeout_ms=POLL_MS)) is not None:
            found[partition] = max(position, found.get(partition, 0))
    return found
