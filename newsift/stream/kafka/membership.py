"""A worker's place in its consumer group: which partitions it owns, and committing as their owner."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from kafka import ConsumerGroupMetadata, ConsumerRebalanceListener, KafkaConsumer, TopicPartition
from kafka.consumer.fetcher import ConsumerRecord
from kafka.coordinator.assignors.sticky.sticky_assignor import StickyPartitionAssignor
from kafka.errors import KafkaError, KafkaTimeoutError
from kafka.structs import MemberState

from newsift.stream import metrics
from newsift.stream.kafka import clients
from newsift.stream.kafka.cluster import Cluster
from newsift.stream.kafka.replay import POLL_MS, Offsets, positions
from newsift.stream.kafka.transactions import Transactions, open_transactions
from newsift.stream.kafka.wire import Outgoing

_LONGEST_BATCH_SECONDS = 300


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


class Tenure:
    """The ownership of some partitions in one generation of the group. They start paused."""

    def __init__(
        self,
        consumer: KafkaConsumer,
        grants: _Grants,
        transactions: Transactions,
        owner: ConsumerGroupMetadata,
        committed: Offsets,
    ) -> None:
        self.partitions = [partition.partition for partition in committed]
        self._consumer = consumer
        self._grants = grants
        self._grant = grants.latest
        self._transactions = transactions
        self._owner = owner
        self._committed = committed
        self._polled = dict(committed)

    def keep(self) -> None:
        """Tells the group that this worker is alive, while its partitions are paused."""
        self._poll(0, 1)

    def resume(self) -> None:
        self._consumer.resume(*self._committed)

    def poll(self, max_records: int, max_bytes: int) -> list[ConsumerRecord]:
        """The next batch, which must be committed before the next poll."""
        polled = self._poll(POLL_MS, max_records)
        self._polled |= positions(self._consumer, polled)
        batch: list[ConsumerRecord] = []
        for partition, records in polled.items():
            for record in records:
                if batch and max_bytes <= 0:
                    self._consumer.seek(partition, record.offset)
                    self._polled[partition] = record.offset
                    break
                batch.append(record)
                max_bytes -= record.serialized_value_size
        return batch

    def commit(self, records: Sequence[Outgoing]) -> Offsets:
        """Writes records and marks the polled batch as read. See `Transactions`."""
        offsets = dict(self._polled)
        if not records and offsets == self._committed:
            return {}
        try:
            with metrics.stage("commit"):
                written = self._transactions.commit(records, offsets, self._owner)
        except KafkaError:
            metrics.transaction_aborted()
            raise
        self._committed = offsets
        return written

    def lags(self) -> dict[int, int | None]:
        """Offsets not yet read in each partition; None until the broker has said."""
        ends = {partition: self._consumer.highwater(partition) for partition in self._committed}
        return {
            partition.partition: None if end is None else max(end - self._committed[partition], 0)
            for partition, end in ends.items()
        }

    def _poll(self, timeout_ms: int, max_records: int) -> dict[TopicPartition, list[ConsumerRecord]]:
        polled: dict[TopicPartition, list[ConsumerRecord]] = self._consumer.poll(timeout_ms, max_records)
        if self._grants.latest is not self._grant:
            raise RebalancedError
        return polled


class Member:
    def __init__(self, cluster: Cluster, consumer: KafkaConsumer, transactions: Transactions, topic: str):
        self._consumer = consumer
        self._transactions = transactions
        self._grants = _Grants(consumer)
        self._patience = 2 * cluster.settings.session_timeout_seconds + 30
        self._waiting_since: float | None = None
        consumer.subscribe([cluster.name(topic)], listener=self._grants)
        # Without the topic's metadata, the first assignment would be empty.
        consumer.partitions_for_topic(cluster.name(topic))

    def try_to_own(self) -> Tenure | None:
        """None until the group has settled, and every transaction of the previous owners with it."""
        self._waiting_since = self._waiting_since or time.monotonic()
        if time.monotonic() - self._waiting_since > self._patience:
            raise KafkaTimeoutError(f"the consumer group did not settle in {self._patience:g} s")
        self._consumer.poll(POLL_MS if self._grants.latest is None else 0)
        owner, granted = self._consumer.group_metadata(), self._grants.latest
        if granted is None or owner.state is not MemberState.STABLE:
            return None
        try:
            committed = {partition: self._committed(partition) for partition in granted}
        except KafkaTimeoutError:
            return None
        for partition, offset in committed.items():
            self._consumer.seek(partition, offset)
        self._waiting_since = None
        return Tenure(self._consumer, self._grants, self._transactions, owner, committed)

    def _committed(self, partition: TopicPartition) -> int:
        # The first answer may belong to a request that timed out long ago, which the client keeps.
        self._consumer.committed(partition, timeout_ms=1000)
        return int(self._consumer.committed(partition, timeout_ms=1000) or 0)


@contextmanager
def join(cluster: Cluster, group: str, transactional_id: str, topic: str) -> Iterator[Member]:
    timeout_ms = int(cluster.settings.session_timeout_seconds * 1000)
    with (
        open_transactions(cluster, transactional_id) as transactions,
        clients.consumer(
            cluster.settings,
            group_id=group,
            partition_assignment_strategy=[StickyPartitionAssignor],
            session_timeout_ms=timeout_ms,
            heartbeat_interval_ms=min(1000, timeout_ms // 6),
            max_poll_interval_ms=_LONGEST_BATCH_SECONDS * 1000 + timeout_ms,
        ) as consumer,
    ):
        yield Member(cluster, consumer, transactions, topic)
