"""A worker's place in its consumer group: which partitions it owns, and reading them."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from kafka import (
    ConsumerGroupMetadata,
    ConsumerRebalanceListener,
    KafkaConsumer,
    KafkaProducer,
    TopicPartition,
)
from kafka.consumer.fetcher import ConsumerRecord
from kafka.coordinator.assignors.sticky.sticky_assignor import StickyPartitionAssignor
from kafka.errors import KafkaTimeoutError
from kafka.structs import MemberState

from newsift.stream.kafka import clients, topics
from newsift.stream.kafka.cluster import Cluster
from newsift.stream.kafka.replay import POLL_MS, Offsets, positions

_LONGEST_BATCH_SECONDS = 300
_PRODUCER_BATCH_BYTES = 256 * 1024


class RebalancedError(Exception):
    """The partitions are no longer surely this worker's."""


class _Grants(ConsumerRebalanceListener):  # type: ignore[misc]
    """Runs on the client's IO thread and holds up heartbeats, so it only takes note."""

    def __init__(self, consumer: KafkaConsumer) -> None:
        self._consumer = consumer
        self.latest: list[TopicPartition] | None = None

    def on_partitions_revoked(self, revoked: Iterable[TopicPartition]) -> None:
        self.latest = None

    def on_partitions_assigned(self, assigned: Iterable[TopicPartition]) -> None:
        self.latest = sorted(assigned)
        self._consumer.pause(*self.latest)
        for partition in self.latest:  # a placeholder, or the client would look for a position itself
            self._consumer.seek(partition, 0)


class Tenure:
    """The ownership of some partitions in one generation of the group. They start paused."""

    def __init__(
        self, member: "Member", owner: ConsumerGroupMetadata, found: dict[TopicPartition, int | None]
    ):
        self.cluster = member.cluster
        self.producer = member.producer
        self.owner = owner
        self.partitions = [partition.partition for partition in found]
        self.without_offset = [partition for partition, offset in found.items() if offset is None]
        self.committed: Offsets = {partition: offset or 0 for partition, offset in found.items()}
        self.polled = dict(self.committed)
        self._consumer = member.consumer
        self._grants = member.grants
        self._grant = member.grants.latest

    def keep(self) -> None:
        """Tells the group that this worker is alive, while its partitions are paused."""
        self._poll(0, 1)

    def resume(self, starts: Offsets) -> None:
        self.polled = dict(starts)
        for partition, offset in starts.items():
            self._consumer.seek(partition, offset)
        self._consumer.resume(*starts)

    def poll(self, max_records: int, max_bytes: int) -> list[ConsumerRecord]:
        """The next batch, which must be committed before the next poll."""
        polled = self._poll(POLL_MS, max_records)
        self.polled |= positions(self._consumer, polled)
        batch: list[ConsumerRecord] = []
        for partition, records in polled.items():
            for record in records:
                if batch and max_bytes <= 0:
                    self._consumer.seek(partition, record.offset)
                    self.polled[partition] = record.offset
                    break
                batch.append(record)
                max_bytes -= record.serialized_value_size
        return batch

    def lags(self) -> dict[int, int | None]:
        """Offsets not yet read in each partition; None until the broker has said."""
        ends = {partition: self._consumer.highwater(partition) for partition in self.committed}
        return {
            partition.partition: None if end is None else max(end - self.committed[partition], 0)
            for partition, end in ends.items()
        }

    def _poll(self, timeout_ms: int, max_records: int) -> dict[TopicPartition, list[ConsumerRecord]]:
        polled: dict[TopicPartition, list[ConsumerRecord]] = self._consumer.poll(timeout_ms, max_records)
        if self._grants.latest is not self._grant:
            raise RebalancedError
        return polled


class Member:
    def __init__(self, cluster: Cluster, consumer: KafkaConsumer, producer: KafkaProducer, topic: str):
        self.cluster = cluster
        self.consumer = consumer
        self.producer = producer
        self.grants = _Grants(consumer)
        self._patience = 2 * cluster.settings.session_timeout_seconds + 30
        self._waiting_since: float | None = None
        consumer.subscribe([cluster.name(topic)], listener=self.grants)
        # Without the topic's metadata, the first assignment would be empty.
        consumer.partitions_for_topic(cluster.name(topic))

    def try_to_own(self) -> Tenure | None:
        """None until the group has settled, and every transaction of the previous owners with it."""
        self._waiting_since = self._waiting_since or time.monotonic()
        if time.monotonic() - self._waiting_since > self._patience:
            raise KafkaTimeoutError(f"the consumer group did not settle in {self._patience:g} s")
        self.consumer.poll(POLL_MS if self.grants.latest is None else 0)
        owner, granted = self.consumer.group_metadata(), self.grants.latest
        if granted is None or owner.state is not MemberState.STABLE:
            return None
        try:
            committed = {partition: self._committed(partition) for partition in granted}
        except KafkaTimeoutError:
            return None
        self._waiting_since = None
        return Tenure(self, owner, committed)

    def _committed(self, partition: TopicPartition) -> int | None:
        # The first answer may belong to a request that timed out long ago, which the client keeps.
        self.consumer.committed(partition, timeout_ms=1000)
        offset: int | None = self.consumer.committed(partition, timeout_ms=1000)
        return offset


@contextmanager
def join(cluster: Cluster, group: str, transactional_id: str, topic: str) -> Iterator[Member]:
    timeout_ms = int(cluster.settings.session_timeout_seconds * 1000)
    rooms = [cluster.room(each) for each in topics.ALL]
    with (
        clients.producer(
            cluster.settings,
            transactional_id=transactional_id,
            transaction_timeout_ms=timeout_ms,
            max_block_ms=10_000,
            max_request_size=max(rooms) + 1024,
            batch_size=min(_PRODUCER_BATCH_BYTES, *rooms),
            linger_ms=200,  # `flush` ends the wait
            retry_backoff_ms=10,  # a transaction that closely follows another is always told to retry
        ) as producer,
        clients.consumer(
            cluster.settings,
            group_id=group,
            auto_offset_reset="none",  # a jump over deleted records must raise, so that `resume` reports it
            partition_assignment_strategy=[StickyPartitionAssignor],
            session_timeout_ms=timeout_ms,
            heartbeat_interval_ms=min(1000, timeout_ms // 6),
            max_poll_interval_ms=_LONGEST_BATCH_SECONDS * 1000 + timeout_ms,
        ) as consumer,
    ):
        producer.init_transactions()  # ends whatever transaction this process left open
        yield Member(cluster, consumer, producer, topic)
