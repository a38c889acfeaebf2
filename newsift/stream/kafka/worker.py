"""What the three workers share: a place in a consumer group, and reading the partitions that it gives."""

import time
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain

from kafka import ConsumerRebalanceListener, KafkaConsumer, KafkaProducer, OffsetSpec, TopicPartition
from kafka.coordinator.assignors.sticky.sticky_assignor import StickyPartitionAssignor
from kafka.errors import KafkaTimeoutError
from kafka.structs import MemberState

from newsift.config import Settings
from newsift.config.watch import SettingsWatcher
from newsift.stream import metrics
from newsift.stream.kafka import clients, topics, wire
from newsift.stream.kafka.clients import PartitionOffsets, Record
from newsift.stream.kafka.cluster import Cluster, connected
from newsift.stream.kafka.layout import check_layout
from newsift.stream.logs import log
from newsift.stream.stop import Stop

_LONGEST_BATCH_SECONDS = 300
_PRODUCER_BATCH_BYTES = 256 * 1024

Hook = Callable[[], object]
"""Called wherever the work can safely be given new settings."""


class TenureEndedError(Exception):
    """The partitions are no longer surely this worker's."""


class GroupWorker(ABC):
    name: str
    topic: str
    """The topic whose partitions the group shares out."""

    def __init__(self, settings: Settings) -> None:
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        """Takes changed feeds and channels, between two batches."""
        self._settings = settings

    @abstractmethod
    def work(self, member: "GroupMember") -> None:
        """For one tenure. It may trust nothing left from an earlier one."""

    def run(self, watcher: SettingsWatcher, stop: Stop) -> None:
        # One name for the life of the process, so that reconnecting ends whatever transaction it left open.
        group, name = f"{watcher.current.kafka.prefix}newsift-{self.name}", str(uuid.uuid4())

        def take_part(cluster: Cluster) -> None:
            check_layout(cluster)
            with join(cluster, self.topic, group, name, lambda: watcher.refresh(self.configure)) as member:
                while True:
                    with suppress(TenureEndedError):
                        member.begin_tenure()
                        log.info("partitions assigned", worker=self.name, partitions=member.partitions)
                        self.work(member)

        connected(watcher.current.kafka, topics.ALL, take_part, stop)
        log.info("stopped", worker=self.name)


@contextmanager
def join(cluster: Cluster, topic: str, group: str, name: str, between: Hook) -> Iterator["GroupMember"]:
    timeout_ms = int(cluster.settings.session_timeout_seconds * 1000)
    with (
        cluster.producer(
            transactional_id=f"{group}-{name}",
            transaction_timeout_ms=timeout_ms,
            batch_size=min(_PRODUCER_BATCH_BYTES, *map(cluster.room, cluster.shapes)),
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
        producer.init_transactions()  # ends whatever transaction this name left open
        yield GroupMember(cluster, topic, consumer, producer, between)


class GroupMember(ConsumerRebalanceListener):  # type: ignore[misc]
    """A tenure is the ownership of some partitions in one generation of the group.

    They start paused. Once it is over, reading raises `TenureEndedError`.
    """

    def __init__(
        self, cluster: Cluster, topic: str, consumer: KafkaConsumer, producer: KafkaProducer, between: Hook
    ) -> None:
        self.cluster, self.producer = cluster, producer
        self._topic, self._consumer, self._between = topic, consumer, between
        self._granted: list[TopicPartition] | None = None
        consumer.subscribe([cluster.name(topic)], listener=self)
        consumer.partitions_for_topic(cluster.name(topic))  # or the first assignment would be empty

    # These two run on the client's IO thread and hold up heartbeats, so they only take note.
    def on_partitions_revoked(self, revoked: Iterable[TopicPartition]) -> None:
        self._granted = None

    def on_partitions_assigned(self, assigned: Iterable[TopicPartition]) -> None:
        self._granted = sorted(assigned)
        self._consumer.pause(*self._granted)
        for partition in self._granted:  # a placeholder, or the client would look for a position itself
            self._consumer.seek(partition, 0)

    def begin_tenure(self) -> None:
        """Waits until the group has settled, and every transaction of the previous owners with it."""
        patience, began = 2 * self.cluster.settings.session_timeout_seconds + 30, time.monotonic()
        while time.monotonic() - began < patience:
            self._poll(clients.POLL_MS if self._granted is None else 0, 1)
            granted, self.owner = self._granted, self._consumer.group_metadata()
            if granted is not None and self.owner.state is MemberState.STABLE:
                with suppress(KafkaTimeoutError):
                    self._stored = {partition: self._stored_offset(partition) for partition in granted}
                    self.committed: PartitionOffsets = {
                        each: offset or 0 for each, offset in self._stored.items()
                    }
                    self.polled = dict(self.committed)
                    self._held, self.partitions = granted, [each.partition for each in granted]
                    return self.keep()
        raise KafkaTimeoutError(f"the consumer group did not settle in {patience:g} s")

    def keep(self) -> None:
        """Tells the group that this worker is alive, while its partitions are paused."""
        self._poll(0, 1)
        self._check()

    def replay(self, offsets: PartitionOffsets, ends: PartitionOffsets) -> Iterator[list[Record]]:
        """Reads other partitions, for however long it takes."""
        for records in self.cluster.replay(offsets, ends):
            yield records
            self.keep()

    def history(self, ends: PartitionOffsets) -> Iterator[Record]:
        return chain.from_iterable(self.replay(dict.fromkeys(ends, 0), ends))

    def resume(self, writes: str) -> None:
        """Goes on reading, even if the broker has deleted unread records or forgotten the group's offsets."""
        firsts, ends = self.cluster.offsets(self._held, OffsetSpec.EARLIEST), self.cluster.offsets(self._held)
        starts, address = dict(self.committed), self.cluster.address
        forgotten = {address(p): p for p in ends if self._stored[p] is None and firsts[p] < ends[p]}
        written = self.cluster.offsets(self.cluster.partitions(writes) if forgotten else ())
        for record in self.history(written):
            origin, _, offset = wire.header(record, "origin").rpartition("/")
            if origin in forgotten and offset.isdecimal():
                starts[forgotten[origin]] = max(starts[forgotten[origin]], int(offset) + 1)
        for partition, start in self.cluster.still_kept(starts).items():
            self._seek(partition, start if start <= ends[partition] else firsts[partition])

    def poll(self, max_records: int, max_bytes: int) -> list[Record]:
        """The next batch, which must be committed before the next poll."""
        metrics.lag.labels(self._topic).set(sum(self.lags().values()))
        polled = self._poll(clients.POLL_MS, max_records)
        self._check()
        self.polled |= clients.positions(self._consumer, polled)
        batch: list[Record] = []
        for partition, records in polled.items():
            for record in records:
                if batch and max_bytes <= 0:
                    self._seek(partition, record.offset)
                    break
                batch.append(record)
                max_bytes -= record.serialized_value_size
        return batch

    def lags(self) -> dict[int, int]:
        """Offsets not yet read, in each partition whose end the broker has told."""
        return {
            partition.partition: max(end - offset, 0)
            for partition, offset in self.committed.items()
            if (end := self._consumer.highwater(partition)) is not None
        }

    def _poll(self, timeout_ms: int, max_records: int) -> dict[TopicPartition, list[Record]]:
        self._between()
        self.cluster.check()
        return dict(self._consumer.poll(timeout_ms, max_records))

    def _stored_offset(self, partition: TopicPartition) -> int | None:
        # The first answer may belong to a request that timed out long ago, which the client keeps.
        self._consumer.committed(partition, timeout_ms=1000)
        offset: int | None = self._consumer.committed(partition, timeout_ms=1000)
        return offset

    def _seek(self, partition: TopicPartition, offset: int) -> None:
        try:
            self._consumer.seek(partition, offset)
            self._consumer.resume(partition)
        except (ValueError, KeyError) as error:  # the IO thread has just given the partition away
            raise TenureEndedError from error
        self.polled[partition] = offset

    def _check(self) -> None:
        if self._granted is not self._held:
            raise TenureEndedError
