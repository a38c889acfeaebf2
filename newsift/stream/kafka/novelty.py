"""The novelty worker: `scored-articles` in; verdicts and the changelog out."""

import time
from itertools import chain

from newsift.config import Settings
from newsift.errors import InputError
from newsift.filter.novelty_filter import BATCH_SIZE, NoveltyFilter, in_batches
from newsift.stream import metrics
from newsift.stream.kafka import topics, wire
from newsift.stream.kafka.clients import BATCH_BYTES, Outgoing
from newsift.stream.kafka.commit import commit
from newsift.stream.kafka.local_copy import LocalCopy
from newsift.stream.kafka.worker import GroupMember, GroupWorker

NUDGE = b'["delivered","",""]'
"""A tombstone for nothing. The broker compacts a partition's last segment only once a write closes it."""
_NUDGES_PER_LAG = 24
_EXPIRED_AT_ONCE = 4000


def without_topics(settings: Settings) -> Settings:
    """Articles come already scored, so this worker's machine needs no topic files."""
    bare: dict[str, object] = {"topic": None, "keywords": []}
    channels = {name: each.model_copy(update=bare) for name, each in settings.channels.items()}
    return settings.replace(channels=channels)


class NoveltyWorker(GroupWorker):
    name, topic = "novelty", topics.SCORED

    def __init__(self, novelty_filter: NoveltyFilter) -> None:
        self._filter = novelty_filter
        self._nudged = time.monotonic()

    def configure(self, settings: Settings) -> None:
        self._filter.configure(without_topics(settings))

    def work(self, member: GroupMember) -> None:
        copy = LocalCopy(self._filter, member)
        with metrics.stage("restore"):
            copy.restore()
        member.resume(writes=topics.VERDICTS)
        judged_until: dict[int, float] = {}
        next_sweep = 0.0
        while True:
            judged_until |= self._judge_batch(member, copy)
            if time.monotonic() >= next_sweep:
                self._sweep(member, copy, judged_until)
                next_sweep = time.monotonic() + member.cluster.settings.session_timeout_seconds / 3
            metrics.memory(self._filter)

    def _judge_batch(self, member: GroupMember, copy: LocalCopy) -> dict[int, float]:
        """Returns when each partition's last article had arrived."""
        readable, outputs = [], []
        for record in member.poll(BATCH_SIZE, BATCH_BYTES):
            try:
                readable.append((record, wire.read_scored(record, member.cluster)))
            except InputError as error:
                outputs.append(wire.dead_letter(record, error, member.cluster))
        if not (arrivals := [arrival for _, arrival in readable]):
            commit(member, outputs)
            return {}
        with metrics.stage("novelty"):
            verdicts, changes = self._filter.decide(arrivals)
        for (record, arrival), verdict in zip(readable, verdicts, strict=True):
            outputs += wire.verdict_records(verdict, arrival.arrived, record, member.cluster)
        commit(member, outputs, changes, copy)
        metrics.judged(arrivals, verdicts)
        return {record.partition: arrival.arrived for record, arrival in readable}

    def _sweep(self, member: GroupMember, copy: LocalCopy, judged_until: dict[int, float]) -> None:
        """Expires what idle channels hold, but nothing that a waiting article could need."""
        cluster, now = member.cluster, time.time()
        until = judged_until | {number: now for number, lag in member.lags().items() if lag == 0}
        self._filter.memory.note_time([now])
        homes = ((channel, wire.home(channel, cluster)) for channel in self._filter.memory.channels())
        margin = cluster.settings.session_timeout_seconds
        expired = (self._filter.expired(channel, until[n] - margin) for channel, n in homes if n in until)
        for changes in in_batches(chain.from_iterable(expired), _EXPIRED_AT_ONCE):
            commit(member, [], changes, copy)
        compaction_lag = int(cluster.configs[topics.CHANGELOG]["max.compaction.lag.ms"]) / 1000
        if time.monotonic() - self._nudged > compaction_lag / _NUDGES_PER_LAG:
            commit(member, [Outgoing(topics.CHANGELOG, NUDGE, None, number) for number in member.partitions])
            self._nudged = time.monotonic()
        copy.confirm()
