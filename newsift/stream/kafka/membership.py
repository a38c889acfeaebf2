"""A worker's place in its consumer group: which partitions it owns, and reading them."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

from kafka import (
    ConsumerGroupMetadata,
    ConsumerRebalanceListener,
    KafkaConsumer,
    KafkaProducer,
    TopicPartition,
)
from kafka.coordinator.assignors.sticky.sticky_assignor import StickyPartitionAssignor
from kafka.errors import KafkaTimeoutError
from kafka.structs import MemberState

from newsift.stream import metrics
from newsift.stream.kafka import clients, wire
from newsift.stream.kafka.clients import Offsets, Polled
from newsift.stream.kafka.cluster import Cluster, Stretch, report_deleted
from newsift.stream.kafka.wire import Record

_ORIGIN = "origin"
_LONGEST_BATCH_SECONDS = 300
_PRODUCER_BATCH_BYTES = 256 * 1024


class TenureEndedError(Exception):
    """The partitions are no longer surely this worker's, or it has been asked to stop."""


@contextmanager
def join(
    cluster: Cluster, group: str, transactional_id: str, topic: str, between_steps: Callable[[], None]
) -> Iterator["Member"]:
    """`between_steps` is called wherever the work can safely be ended, or given new settings."""
    timeout_ms = int(cluster.settings.session_timeout_seconds * 1000)
    with (
        cluster.producer(
            transactional_id=transactional_id,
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
        producer.init_transactions()  # ends whatever transaction this process left open
        yield Member(cluster, consumer, producer, topic, between_steps)


class Member(ConsumerRebalanceListener):  # type: ignore[misc]
    """The two `on_` methods run on the client's IO thread and hold up heartbeats, so they only take note."""

    def __init__(
        self,
        cluster: Cluster,
        consumer: KafkaConsumer,
        producer: KafkaProducer,
        topic: str,
        between_steps: Callable[[], None],
    ) -> None:
        self.cluster, self.consumer, self.producer, self.topic = cluster, consumer, producer, topic
        self.granted: list[TopicPartition] | None = None
        self._between_steps = between_steps
        consumer.subscribe([cluster.name(topic)], listener=self)
        # Without the topic's metadata, the first assignment would be empty.
        consumer.partitions_for_topic(cluster.name(topic))

    def on_partitions_revoked(self, revoked: Iterable[TopicPartition]) -> None:
        self.granted = None

    def on_partitions_assigned(self, assigned: Iterable[TopicPartition]) -> None:
        self.granted = sorted(assigned)
        self.consumer.pause(*self.granted)
        for partition in self.granted:  # a placeholder, or the client would look for a position itself
            self.consumer.seek(partition, 0)

    def poll(self, timeout_ms: int, max_records: int) -> Polled:
        self._between_steps()
        self.cluster.check()
        polled: Polled = self.consumer.poll(timeout_ms, max_records)
        return polled

    def next_tenure(self) -> "Tenure":
        """Waits until the group has settled, and every transaction of the previous owners with it."""
        patience, began = 2 * self.cluster.settings.session_timeout_seconds + 30, time.monotonic()
        while time.monotonic() - began < patience:
            self.poll(clients.POLL_MS if self.granted is None else 0, 1)
            granted, owner = self.granted, self.consumer.group_metadata()
            if granted is not None and owner.state is MemberState.STABLE:
                with suppress(KafkaTimeoutError):
                    return Tenure(self, granted, owner)
        raise KafkaTimeoutError(f"the consumer group did not settle in {patience:g} s")


class Tenure:
    """The ownership of some partitions in one generation of the group. They start paused.

    Reading raises `TenureEndedError` once it is over.
    """

    def __init__(self, member: Member, granted: list[TopicPartition], owner: ConsumerGroupMetadata) -> None:
        self._member, self._consumer, self._granted = member, member.consumer, granted
        self.cluster, self.producer, self.owner = member.cluster, member.producer, owner
        self.partitions = [partition.partition for partition in granted]
        self._stored = {partition: self._stored_offset(partition) for partition in granted}
        self.committed: Offsets = {partition: offset or 0 for partition, offset in self._stored.items()}
        self.polled = dict(self.committed)
        self._check()

    def keep(self) -> None:
        """Tells the group that this worker is alive, while its partitions are paused."""
        self._member.poll(0, 1)
        self._check()

    def replay(self, ends: Offsets, starts: Offsets | None = None) -> Iterator[Stretch]:
        """Reads other partitions, for however long it takes."""
        for stretch in self.cluster.replay(starts or dict.fromkeys(ends, 0), ends):
            yield stretch
            self.keep()

    def resume(self, writes: str) -> None:
        """Goes on reading, even if the broker has deleted unread records or forgotten the group's offsets."""
        firsts, ends = self.cluster.firsts(self._granted), self.cluster.ends(self._granted)
        forgotten = [each for each in ends if self._stored[each] is None and firsts[each] < ends[each]]
        for partition, start in (self.committed | self._answered_in(writes, forgotten)).items():
            report_deleted(partition, start, firsts[partition])
            is_kept = firsts[partition] <= start <= ends[partition]
            self._seek(partition, start if is_kept else firsts[partition])

    def origin(self, record: Record) -> wire.Header:
        """For what is written because of `record`. With it, the output shows how far the input was read."""
        return _ORIGIN, self._address(record.partition) + b"/%d" % record.offset

    def poll(self, max_records: int, max_bytes: int) -> list[Record]:
        """The next batch, which must be committed before the next poll."""
        metrics.lag.labels(self._member.topic).set(sum(lag or 0 for lag in self.lags().values()))
        polled = self._member.poll(clients.POLL_MS, max_records)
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

    def lags(self) -> dict[int, int | None]:
        """Offsets not yet read in each partition; None until the broker has said."""
        ends = {partition: self._consumer.highwater(partition) for partition in self.committed}
        return {
            partition.partition: None if end is None else max(end - self.committed[partition], 0)
            for partition, end in ends.items()
        }

    def _stored_offset(self, partition: TopicPartition) -> int | None:
        # The first answer may belong to a request that timed out long ago, which the client keeps.
        self._consumer.committed(partition, timeout_ms=1000)
        offset: int | None = self._consumer.committed(partition, timeout_ms=1000)
        return offset

    def _answered_in(self, topic: str, partitions: list[TopicPartition]) -> Offsets:
        """The offsets after the last records that `topic` has an answer to."""
        wanted, found = {self._address(each.partition): each for each in partitions}, Offsets()
        for stretch in self.replay(self.cluster.ends(self.cluster.partitions(topic))) if wanted else ():
            for record in stretch.records:
                address, _, offset = (wire.header(record, _ORIGIN) or b"").rpartition(b"/")
                if address in wanted and offset.isdigit():
                    found[wanted[address]] = max(found.get(wanted[address], 0), int(offset) + 1)
        return found

    def _address(self, partition: int) -> bytes:
        return self.cluster.address(self._member.topic, partition).encode()

    def _seek(self, partition: TopicPartition, offset: int) -> None:
        try:
            self._consumer.seek(partition, offset)
            self._consumer.resume(partition)
        except (ValueError, KeyError) as error:  # the IO thread has just given the partition away
            raise TenureEndedError from error
        self.polled[partition] = offset

    def _check(self) -> None:
        if self._member.granted is not self._granted:
            raise TenureEndedError
