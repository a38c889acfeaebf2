"""Copies `verdicts` and `feed-status` into a state folder, for the pages and feeds to read."""

from contextlib import closing

import msgspec
from kafka import TopicPartition

from newsift.config.kafka import KafkaSettings
from newsift.config.watch import SettingsWatcher
from newsift.errors import StateError
from newsift.feeds.record import POSITION_PREFIX
from newsift.store.database import Database
from newsift.store.positions import Positions
from newsift.store.requests import Requests
from newsift.store.verdicts import VerdictLog
from newsift.stream import metrics
from newsift.stream.kafka import clients, topics
from newsift.stream.kafka.cluster import Cluster
from newsift.stream.kafka.feed_status import read_positions
from newsift.stream.kafka.forwarding import Forwarder
from newsift.stream.kafka.outages import outlasting_outages
from newsift.stream.kafka.outputs import read_verdicts
from newsift.stream.kafka.replay import Offsets, Stretch, replay
from newsift.stream.kafka.resuming import report_deleted
from newsift.stream.stop import Stop

_TOPICS = (topics.VERDICTS, topics.FEED_STATUS)
_POSITION = "kafka/mirror/1"
"""Offsets by topic id and partition, so that those of another cluster are never used."""


class Mirror:
    def __init__(self, kafka: KafkaSettings, watcher: SettingsWatcher, database: Database) -> None:
        self._kafka = kafka
        self._watcher = watcher
        self._database = database
        self._log = VerdictLog(database)
        self._positions = Positions(database)
        assert database.folder
        self._forwarder = Forwarder(kafka, Requests(database.folder))
        if self._positions.get(_POSITION) is None:
            if self._positions.under(POSITION_PREFIX):
                raise StateError(
                    f"{database.folder} belongs to `newsift run`, whose feed positions would be overwritten;"
                    " name another folder with --state"
                )
            self._positions.put({_POSITION: b"{}"})

    def run(self, stop: Stop) -> None:
        outlasting_outages(lambda: self._session(stop), self._kafka, stop)

    def _session(self, stop: Stop) -> None:
        with clients.admin(self._kafka) as admin:
            cluster = Cluster(self._kafka, admin, _TOPICS)
            names = {
                partition: cluster.address(topic, partition.partition)
                for topic in _TOPICS
                for partition in cluster.partitions(topic)
            }
            stored = msgspec.json.decode(self._positions.get(_POSITION) or b"{}", type=dict[str, int])
            offsets = {partition: stored.get(name, 0) for partition, name in names.items()}
            for partition, first in cluster.firsts(cluster.partitions(topics.VERDICTS)).items():
                if names[partition] in stored:
                    report_deleted(partition, offsets[partition], first)
            with closing(replay(cluster, offsets)) as stretches:
                for stretch in stretches:
                    if stretch.reached != offsets:
                        self._store(stretch, names, cluster.name(topics.VERDICTS))
                        offsets = stretch.reached
                        metrics.lag({topics.VERDICTS: _lag(cluster, offsets)})
                    self._watcher.refresh()
                    self._forwarder.forward(self._watcher.current)
                    self._log.expire(self._watcher.current.keep_verdicts_days)
                    metrics.heartbeat()
                    if stop.requested:
                        return

    def _store(self, stretch: Stretch, names: dict[TopicPartition, str], verdicts_topic: str) -> None:
        verdicts = read_verdicts(record for record in stretch.records if record.topic == verdicts_topic)
        feeds = read_positions(record for record in stretch.records if record.topic != verdicts_topic)
        offsets = {names[partition]: offset for partition, offset in stretch.reached.items()}
        with self._database.transaction():
            self._log.append(verdicts)
            self._positions.put(feeds | {_POSITION: msgspec.json.encode(offsets)})


def _lag(cluster: Cluster, offsets: Offsets) -> int:
    ends = cluster.ends(cluster.partitions(topics.VERDICTS))
    return sum(max(end - offsets[partition], 0) for partition, end in ends.items())
