"""A novelty worker's own copy of the changelog. It may trail Kafka, and never leads it."""

import sqlite3
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import msgspec

from newsift.config import Settings
from newsift.errors import NewsiftError, UnreadableStateError
from newsift.filter import NoveltyFilter
from newsift.filter.novelty_filter import in_batches
from newsift.records import DAY
from newsift.store.changes import Change
from newsift.store.database import FILE_NAME, delete_file
from newsift.stream.kafka import topics, wire
from newsift.stream.kafka.changelog import changelog_record, nudge, read_change
from newsift.stream.kafka.clients import Offsets
from newsift.stream.kafka.commit import commit
from newsift.stream.kafka.layout import LAYOUT_KEY
from newsift.stream.kafka.membership import Tenure
from newsift.stream.kafka.scored import channel_partition
from newsift.stream.kafka.wire import Outgoing
from newsift.stream.logs import get_logger

_NUDGES_PER_LAG = 24
_EXPIRED_AT_ONCE = 4000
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

    def __init__(self, novelty_filter: NoveltyFilter, tenure: Tenure) -> None:
        self.judged_until: dict[int, float] = {}
        """By partition, when the article that was last judged had arrived."""
        self._filter, self._tenure = novelty_filter, tenure
        self._cluster, self._owned = tenure.cluster, tenure.partitions
        self._checkpoint = self._stored_checkpoint()
        self._next_sweep, self._nudged = 0.0, time.monotonic()

    def restore(self) -> None:
        began, count = time.monotonic(), 0
        ends = self._cluster.ends(self._cluster.partitions(topics.CHANGELOG, self._owned))
        self._drop_untrusted(ends)
        starts = {partition: self._checkpoint.marks[partition.partition].offset for partition in ends}
        for records, reached in self._tenure.replay(ends, starts):
            self.store([read_change(record) for record in records if record.key != LAYOUT_KEY], reached)
            count += len(records)
        self._confirm()
        seconds = round(time.monotonic() - began, 2)
        _log.info("memory restored", partitions=self._owned, records=count, seconds=seconds)

    def commit(self, changes: Sequence[Change], outputs: Sequence[Outgoing] = ()) -> None:
        logged = [changelog_record(each, channel_partition(each.channel, self._cluster)) for each in changes]
        commit(self._tenure, [*outputs, *logged], partial(self.store, changes))

    def sweep(self) -> None:
        """Now and then, expires what idle channels hold, but nothing that a waiting article could need."""
        if time.monotonic() < self._next_sweep:
            return
        timeout, now = self._cluster.settings.session_timeout_seconds, time.time()
        until = self.judged_until | {number: now for number, lag in self._tenure.lags().items() if lag == 0}
        self._filter.memory.note_time([now])
        expired = (
            change
            for channel in self._filter.memory.channels()
            if (number := channel_partition(channel, self._cluster)) in until
            for change in self._filter.expired(channel, until[number] - timeout)
        )
        for changes in in_batches(expired, _EXPIRED_AT_ONCE):
            self.commit(changes)
        compaction_lag = int(self._cluster.config(topics.CHANGELOG, "max.compaction.lag.ms")) / 1000
        if time.monotonic() - self._nudged > compaction_lag / _NUDGES_PER_LAG:
            self.commit([], [*map(nudge, self._owned)])
            self._nudged = time.monotonic()
        self._confirm()
        self._next_sweep = time.monotonic() + timeout / 3

    def store(self, changes: Sequence[Change], reached: Offsets) -> None:
        """Applies committed changes and notes the changelog's offsets, in one local transaction."""
        with self._filter.memory.transaction():
            self._filter.apply(changes)
            for partition, offset in reached.items():
                if partition.topic == self._cluster.name(topics.CHANGELOG):
                    self._checkpoint.marks[partition.partition].offset = offset
            self._save()

    def _confirm(self) -> None:
        """Notes that the owned partitions are up to date, and lets go of the others."""
        now = time.time()
        for number in self._owned:
            self._checkpoint.marks[number].as_of = now
        keep_after = now - (_KEEP_UNOWNED_SECONDS if self._filter.database.folder else 0)
        self._keep_only({n: mark for n, mark in self._checkpoint.marks.items() if mark.as_of >= keep_after})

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


def with_local_copy(
    state: Path | None, get_settings: Callable[[], Settings], work: Callable[[NoveltyFilter], None]
) -> None:
    """Damage can show at any read, as any error. So `work` is tried once more, from the changelog alone."""
    # Its own subfolder, because the worker deletes whatever memory the changelog does not have.
    folder = state and state / "novelty"
    try:
        with NoveltyFilter(folder, config=get_settings()) as novelty_filter:
            return work(novelty_filter)
    except Exception as error:
        if not (folder and _may_be_damage(error)):
            raise
        cause = error.__cause__ or error
        _log.error("the local copy is unusable, and will be rebuilt", folder=str(folder), cause=repr(cause))
        delete_file(folder / FILE_NAME)
    with NoveltyFilter(folder, config=get_settings()) as novelty_filter:
        work(novelty_filter)


def _may_be_damage(error: BaseException) -> bool:
    """Not a wrong setting, another worker's lock or a full disk, which a rebuild would not cure."""
    if isinstance(error, UnreadableStateError):
        return True
    if isinstance(cause := error.__cause__ or error, sqlite3.OperationalError):
        return cause.sqlite_errorcode == sqlite3.SQLITE_ERROR  # such as a missing table
    return not isinstance(error, NewsiftError | OSError | MemoryError)
