"""A novelty worker's own copy of the changelog. It may trail Kafka, and never leads it."""

import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import closing

import msgspec

from newsift.filter import NoveltyFilter
from newsift.records import DAY
from newsift.store.changes import Change
from newsift.stream.kafka import topics, wire
from newsift.stream.kafka.changelog import read_change
from newsift.stream.kafka.cluster import Cluster
from newsift.stream.kafka.layout import LAYOUT_KEY
from newsift.stream.kafka.replay import Offsets, replay
from newsift.stream.kafka.scored import channel_partition
from newsift.stream.kafka.worker import Steps
from newsift.stream.logs import get_logger

_POSITION = "kafka/changelog"
_KEEP_UNOWNED_SECONDS = 3600
"""A partition often comes back, as in a rolling restart. Its copy on disk waits this long."""

_log = get_logger(__name__)


class _Mark(msgspec.Struct):
    offset: int
    as_of: float
    """No tombstone written before this moment is still needed."""


class _Checkpoint(msgspec.Struct):
    v: int
    topic_id: str
    marks: dict[int, _Mark]


class LocalCopy:
    """For one tenure of some partitions."""

    def __init__(self, novelty_filter: NoveltyFilter, cluster: Cluster, owned: Collection[int]) -> None:
        self._filter = novelty_filter
        self._cluster = cluster
        self._owned = owned
        self._checkpoint = self._stored_checkpoint()

    def restore(self) -> Steps:
        began, count = time.monotonic(), 0
        ends = self._cluster.ends(self._cluster.partitions(topics.CHANGELOG, self._owned))
        self._drop_untrusted(ends)
        marks = self._checkpoint.marks
        starts = {partition: marks[partition.partition].offset for partition in ends}
        with closing(replay(self._cluster, starts, ends)) as stretches:
            for records, reached in stretches:
                self.store([read_change(record) for record in records if record.key != LAYOUT_KEY], reached)
                count += len(records)
                yield
        self.confirm()
        seconds = round(time.monotonic() - began, 2)
        _log.info("memory restored", partitions=list(self._owned), records=count, seconds=seconds)

    def store(self, changes: Sequence[Change], reached: Offsets) -> None:
        """Applies committed changes and notes the changelog's offsets, in one local transaction."""
        with self._filter.memory.transaction():
            self._filter.apply(changes)
            for partition, offset in reached.items():
                if partition.topic == self._cluster.name(topics.CHANGELOG):
                    self._checkpoint.marks[partition.partition].offset = offset
            self._save()

    def confirm(self) -> None:
        """Notes that the owned partitions are up to date, and lets go of the others."""
        now = time.time()
        for number in self._owned:
            self._checkpoint.marks[number].as_of = now
        keep_after = now - (_KEEP_UNOWNED_SECONDS if self._filter.database.folder else 0)
        self._keep_only({n: mark for n, mark in self._checkpoint.marks.items() if mark.as_of >= keep_after})

    def channels(self) -> Iterable[tuple[str, int]]:
        """The owned channels, each with its partition."""
        placed = ((name, channel_partition(name, self._cluster)) for name in self._filter.memory.channels())
        return [(name, number) for name, number in placed if number in self._owned]

    def _stored_checkpoint(self) -> _Checkpoint:
        """A copy of another changelog, or in another format, counts for nothing: it is only a cache."""
        fresh = _Checkpoint(wire.FORMAT, self._cluster.shapes[topics.CHANGELOG].id, {})
        stored = msgspec.json.decode(self._filter.positions.get(_POSITION) or b"{}")
        if (stored.get("v"), stored.get("topic_id")) != (fresh.v, fresh.topic_id):
            return fresh
        return msgspec.convert(stored, _Checkpoint, str_keys=True)

    def _drop_untrusted(self, ends: Offsets) -> None:
        now = time.time()
        # Half the tombstones' life, since the other half may go on the replay itself.
        trusted_after = now - int(self._cluster.config(topics.CHANGELOG, "delete.retention.ms")) / 2000
        last = {partition.partition: end for partition, end in ends.items()}
        self._keep_only(
            {
                number: mark
                for number, mark in self._checkpoint.marks.items()
                if trusted_after < mark.as_of < now + DAY and mark.offset <= last.get(number, mark.offset)
            }
        )
        for number in self._owned:
            self._checkpoint.marks.setdefault(number, _Mark(0, now))

    def _keep_only(self, marks: Mapping[int, _Mark]) -> None:
        with self._filter.memory.transaction():
            for channel in self._filter.memory.channels():
                number = channel_partition(channel, self._cluster)
                if number not in marks:
                    self._filter.memory.drop(channel)
                elif number not in self._owned:
                    self._filter.memory.unload(channel)
            self._checkpoint.marks = dict(marks)
            self._save()

    def _save(self) -> None:
        self._filter.positions.put({_POSITION: msgspec.json.encode(self._checkpoint)})
