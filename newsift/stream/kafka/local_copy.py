"""A novelty worker's own copy of the changelog. It may trail Kafka, and never leads it."""

import sqlite3
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec

from newsift.config import Settings
from newsift.errors import NewsiftError, UnreadableStateError
from newsift.filter import NoveltyFilter
from newsift.records import DAY
from newsift.store.changes import Change
from newsift.store.database import FILE_NAME, delete_file
from newsift.stream.kafka import topics, wire
from newsift.stream.kafka.clients import PartitionOffsets
from newsift.stream.kafka.worker import GroupMember
from newsift.stream.logs import log

_KEEP_UNOWNED_SECONDS = 3600
"""A partition often comes back, as in a rolling restart. Its copy on disk waits this long."""


class _Mark(msgspec.Struct):
    offset: int
    as_of: float
    """No tombstone written before this moment is still needed."""


class LocalCopy:
    """For one tenure. It is only a cache, so whatever it has no mark for is dropped and read again."""

    def __init__(self, novelty_filter: NoveltyFilter, member: GroupMember) -> None:
        self._memory, self._positions, self._member = novelty_filter.memory, novelty_filter.positions, member
        self._keep_unowned = _KEEP_UNOWNED_SECONDS if novelty_filter.database.folder else 0
        self._name = f"kafka/changelog/{member.cluster.shapes[topics.CHANGELOG].id}"
        self._marks = msgspec.json.decode(self._positions.get(self._name) or b"{}", type=dict[int, _Mark])

    def restore(self) -> None:
        cluster, began, count = self._member.cluster, time.time(), 0
        ends = cluster.offsets(cluster.partitions(topics.CHANGELOG, self._member.partitions))
        # Half the tombstones' life, since the other half may go on the replay itself.
        trusted = began - int(cluster.configs[topics.CHANGELOG]["delete.retention.ms"]) / 2000
        last = {partition.partition: end for partition, end in ends.items()}
        self._keep_only(
            lambda n, mark: trusted < mark.as_of < began + DAY and mark.offset <= last.get(n, mark.offset)
        )
        offsets = {each: self._marks.setdefault(each.partition, _Mark(0, began)).offset for each in ends}
        for records in self._member.replay(offsets, ends):
            self.store([wire.read_change(each) for each in records if each.key != topics.LAYOUT_KEY], offsets)
            count += len(records)
        self.confirm()
        log.info("memory restored", partitions=[*last], records=count, seconds=round(time.time() - began, 2))

    def store(self, changes: Sequence[Change], reached: PartitionOffsets) -> None:
        """Applies committed changes and notes the changelog's offsets, in one local transaction."""
        for partition, offset in reached.items():
            self._marks[partition.partition].offset = offset
        with self._memory.transaction():
            self._memory.apply(changes)
            self._positions.put({self._name: msgspec.json.encode(self._marks)})

    def confirm(self) -> None:
        """Notes that the owned partitions are up to date, and lets go of the others."""
        now = time.time()
        for number in self._member.partitions:
            self._marks[number].as_of = now
        self._keep_only(lambda number, mark: mark.as_of >= now - self._keep_unowned)

    def _keep_only(self, wanted: Callable[[int, _Mark], bool]) -> None:
        self._marks = {number: mark for number, mark in self._marks.items() if wanted(number, mark)}
        with self._memory.transaction():
            for channel in self._memory.channels():
                if (number := wire.home(channel, self._member.cluster)) not in self._marks:
                    self._memory.drop(channel)
                elif number not in self._member.partitions:
                    self._memory.unload(channel)
            other_changelogs = dict.fromkeys(self._positions.under("kafka/changelog"))
            self._positions.put(other_changelogs | {self._name: msgspec.json.encode(self._marks)})


def with_local_copy(
    state: Path | None, settings: Callable[[], Settings], work: Callable[[NoveltyFilter], None]
) -> None:
    """Damage can show at any read, as any error. So `work` is tried once more, from the changelog alone."""
    # Its own subfolder, because the worker deletes whatever memory the changelog does not have.
    folder = state and state / "novelty"
    for is_rebuilt in (False, True):
        try:
            with NoveltyFilter(folder, config=settings()) as novelty_filter:
                return work(novelty_filter)
        except Exception as error:
            if is_rebuilt or not (folder and _may_be_damage(error, cause := error.__cause__ or error)):
                raise
            log.error(
                "the local copy is unusable, and will be rebuilt", folder=str(folder), cause=repr(cause)
            )
            delete_file(folder / FILE_NAME)


def _may_be_damage(error: Exception, cause: BaseException) -> bool:
    """Not a wrong setting, another worker's lock or a full disk, which a rebuild would not cure."""
    if isinstance(cause, sqlite3.OperationalError):
        return cause.sqlite_errorcode == sqlite3.SQLITE_ERROR  # such as a missing table
    has_other_cause = isinstance(error, NewsiftError | OSError | MemoryError)
    return isinstance(error, UnreadableStateError) or not has_other_cause
