"""The novelty worker: `scored-articles` in; verdicts and the changelog out."""

import time
from collections.abc import Sequence
from contextlib import closing
from functools import partial

from kafka.consumer.fetcher import ConsumerRecord

from newsift.config import Settings
from newsift.errors import InputError
from newsift.filter import NoveltyFilter
from newsift.filter.novelty_filter import BATCH_SIZE
from newsift.records import Arrival
from newsift.store.changes import Change
from newsift.stream import metrics
from newsift.stream.kafka import topics
from newsift.stream.kafka.changelog import changelog_record, nudge
from newsift.stream.kafka.commit import commit
from newsift.stream.kafka.dead_letters import dead_letter
from newsift.stream.kafka.local_copy import LocalCopy
from newsift.stream.kafka.membership import Tenure
from newsift.stream.kafka.outputs import verdict_records
from newsift.stream.kafka.resuming import origin_header, resume
from newsift.stream.kafka.scored import channel_partition, read_scored
from newsift.stream.kafka.wire import Header, Outgoing
from newsift.stream.kafka.worker import BATCH_BYTES, Steps, report_lag

_NUDGES_PER_LAG = 24


def without_topics(settings: Settings) -> Settings:
    """Articles come already scored, so this worker's machine needs no topic files."""
    bare: dict[str, object] = {"topic": None, "keywords": []}
    return settings.replace(
        channels={name: channel.model_copy(update=bare) for name, channel in settings.channels.items()}
    )


class Novelty:
    name, topic = "novelty", topics.SCORED

    def __init__(self, novelty_filter: NoveltyFilter) -> None:
        self._filter = novelty_filter

    def configure(self, settings: Settings) -> None:
        self._filter.configure(without_topics(settings))

    def work(self, tenure: Tenure) -> Steps:
        return _Owner(self._filter, tenure).work()


class _Owner:
    def __init__(self, novelty_filter: NoveltyFilter, tenure: Tenure) -> None:
        self._filter = novelty_filter
        self._cluster = cluster = tenure.cluster
        self._tenure = tenure
        self._copy = LocalCopy(novelty_filter, cluster, tenure.partitions)
        self._timeout = cluster.settings.session_timeout_seconds
        self._latest_arrival: dict[int, float] = {}
        self._nudged = time.monotonic()

    def work(self) -> Steps:
        with metrics.stage("restore"), closing(self._copy.restore()) as steps:
            for _ in steps:
                self._tenure.keep()
                yield
        yield from resume(self._tenure, reads=topics.SCORED, writes=topics.VERDICTS)
        next_sweep = 0.0
        while True:
            self._judge(self._tenure.poll(BATCH_SIZE, BATCH_BYTES))
            if time.monotonic() >= next_sweep:
                self._sweep()
                next_sweep = time.monotonic() + self._timeout / 3
            metrics.memory(self._filter)
            report_lag(topics.SCORED, self._tenure)
            yield

    def _judge(self, batch: Sequence[ConsumerRecord]) -> None:
        arrivals: list[Arrival] = []
        origins: list[Header] = []
        outputs: list[Outgoing] = []
        for record in batch:
            try:
                arrivals.append(read_scored(record, self._cluster))
                origins.append(origin_header(record, topics.SCORED, self._cluster))
                self._latest_arrival[record.partition] = arrivals[-1].arrived
            except InputError as error:
                outputs.append(dead_letter(record, error, self._cluster.room(topics.DEAD_LETTERS)))
        if arrivals:
            with metrics.stage("novelty"):
                verdicts, changes = self._filter.decide(arrivals)
        else:
            verdicts, changes = [], []
        for arrival, origin, verdict in zip(arrivals, origins, verdicts, strict=True):
            outputs += verdict_records(verdict, arrival.arrived, origin, self._cluster)
        self._commit(changes, outputs)
        metrics.judged(arrivals, verdicts)

    def _commit(self, changes: Sequence[Change], outputs: Sequence[Outgoing] = ()) -> None:
        logged = [changelog_record(each, channel_partition(each.channel, self._cluster)) for each in changes]
        commit(self._tenure, [*outputs, *logged], partial(self._copy.store, changes))

    def _sweep(self) -> None:
        """Expires what idle channels hold, but nothing that an article still on its way could need."""
        lags = self._tenure.lags()
        self._filter.memory.note_time([time.time()])
        for channel, partition in self._copy.channels():
            now = time.time() if lags[partition] == 0 else self._latest_arrival.get(partition, 0)
            now -= self._timeout
            self._commit(self._filter.expired(channel, now))
        compaction_lag = int(self._cluster.config(topics.CHANGELOG, "max.compaction.lag.ms")) / 1000
        if time.monotonic() - self._nudged > compaction_lag / _NUDGES_PER_LAG:
            self._commit([], [*map(nudge, self._tenure.partitions)])
            self._nudged = time.monotonic()
        self._copy.confirm()
