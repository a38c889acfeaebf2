"""Copies `verdicts` and `feed-status` into a state folder, for the pages and feeds to read.

It also passes the pages' buttons on: a wanted article to `scored-articles`, and a poll to `feed-status`.
"""

import time
from collections.abc import Iterator, Sequence

import msgspec
from kafka import TopicPartition
from kafka.errors import KafkaError

from newsift.config.kafka import KafkaSettings
from newsift.config.watch import SettingsWatcher
from newsift.errors import InputError, NewsiftError, StateError
from newsift.feeds.record import POSITION_PREFIX
from newsift.store.database import Database
from newsift.store.positions import Positions
from newsift.store.requests import Deliver, Request, Requests
from newsift.store.verdicts import VerdictLog
from newsift.stream import metrics
from newsift.stream.kafka import topics
from newsift.stream.kafka.cluster import Cluster, Stretch, connect, report_deleted
from newsift.stream.kafka.feed_status import latest_under, poll_request
from newsift.stream.kafka.outages import outlasting_outages
from newsift.stream.kafka.outputs import read_verdicts
from newsift.stream.kafka.scored import scored_record
from newsift.stream.kafka.wire import Outgoing
from newsift.stream.logs import get_logger
from newsift.stream.stop import Stop

_RETRY_SECONDS = 30
_POSITION = "kafka/mirror/1"
"""Offsets by topic id and partition, so that those of another cluster are never used."""

_log = get_logger(__name__)


class Mirror:
    def __init__(self, kafka: KafkaSettings, watcher: SettingsWatcher, database: Database) -> None:
        self._kafka = kafka
        self._watcher = watcher
        self._database = database
        self._verdicts = VerdictLog(database)
        self._positions = Positions(database)
        assert database.folder
        self._requests = Requests(database.folder)
        self._forward_from = 0.0
        if self._positions.get(_POSITION) is None:
            if self._positions.under(POSITION_PREFIX):
                raise StateError(
                    f"{database.folder} belongs to `newsift run`, whose feed positions would be overwritten;"
                    " name another folder with --state"
                )
            self._positions.put({_POSITION: b"{}"})

    def run(self, stop: Stop) -> None:
        def session() -> None:
            with connect(self._kafka, (topics.VERDICTS, topics.FEED_STATUS)) as cluster:
                self._follow(cluster, stop)

        outlasting_outages(session, self._kafka, stop)

    def forward_requests(self) -> None:
        """A failure leaves them waiting, to be sent again, and does not stop the pages."""
        if time.monotonic() < self._forward_from:
            return
        try:
            with self._requests.taken() as taken:
                if taken:  # only now, so that serving alone needs no right to these topics
                    with connect(self._kafka, topics.FIXED_WIDTH) as cluster:
                        cluster.write(self._records(taken, cluster))
        except (KafkaError, NewsiftError) as error:
            self._forward_from = time.monotonic() + _RETRY_SECONDS
            _log.warning("a reader's request could not be passed on", cause=str(error))

    def _follow(self, cluster: Cluster, stop: Stop) -> None:
        names = {
            partition: cluster.address(topic, partition.partition)
            for topic in cluster.shapes
            for partition in cluster.partitions(topic)
        }
        stored = msgspec.json.decode(self._positions.get(_POSITION) or b"{}", type=dict[str, int])
        offsets = {partition: stored.get(name, 0) for partition, name in names.items()}
        of_verdicts = cluster.partitions(topics.VERDICTS)
        for partition, first in cluster.firsts(of_verdicts).items():
            report_deleted(partition, stored.get(names[partition], first), first)
        for stretch in cluster.replay(offsets):
            if stretch.reached != offsets:
                self._store(stretch, names, cluster.name(topics.VERDICTS))
                offsets = stretch.reached
                lags = (max(end - offsets[each], 0) for each, end in cluster.ends(of_verdicts).items())
                metrics.lag.labels(topics.VERDICTS).set(sum(lags))
            self._watcher.refresh()
            self.forward_requests()
            self._verdicts.expire(self._watcher.current.keep_verdicts_days)
            metrics.heartbeat()
            if stop.requested:
                return

    def _store(self, stretch: Stretch, names: dict[TopicPartition, str], verdicts_topic: str) -> None:
        verdicts = read_verdicts(each for each in stretch.records if each.topic == verdicts_topic)
        feeds = latest_under(
            POSITION_PREFIX, (each for each in stretch.records if each.topic != verdicts_topic)
        )
        offsets = {names[partition]: offset for partition, offset in stretch.reached.items()}
        with self._database.transaction():
            self._verdicts.append(verdicts)
            self._positions.put(feeds | {_POSITION: msgspec.json.encode(offsets)})

    def _records(self, requests: Sequence[Request], cluster: Cluster) -> Iterator[Outgoing]:
        for request in requests:
            if isinstance(request, Deliver):
                try:
                    yield scored_record(request.arrival, cluster)
                except InputError as error:
                    _log.error("a wanted article cannot be delivered", cause=str(error))
            elif feed := self._watcher.current.feed(request.feed):
                yield poll_request(feed, cluster)
