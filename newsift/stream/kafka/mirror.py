"""Copies `verdicts` and `feed-status` into a state folder, for the pages and feeds to read.

It also passes the pages' buttons on: a wanted article to `scored-articles`, and a poll to `feed-status`.
"""

import time

import msgspec
from kafka.errors import KafkaError

from newsift.config.watch import SettingsWatcher
from newsift.errors import InputError, NewsiftError, StateError
from newsift.feeds.record import POSITION_PREFIX
from newsift.store.database import Database
from newsift.store.positions import Positions
from newsift.store.requests import Deliver, Requests
from newsift.store.verdicts import VerdictLog
from newsift.stream import metrics
from newsift.stream.kafka import topics, wire
from newsift.stream.kafka.cluster import Cluster
from newsift.stream.logs import log

MIRRORED = (topics.VERDICTS, topics.FEED_STATUS)
_RETRY_SECONDS = 30
_POSITION = "kafka/mirror/1"
"""Offsets by topic id and partition, so that those of another cluster are never used."""


class Mirror:
    def __init__(self, watcher: SettingsWatcher, database: Database) -> None:
        self._watcher, self._database = watcher, database
        self._verdicts, self._positions = VerdictLog(database), Positions(database)
        self._requests, self._forward_from = Requests(database), 0.0
        if self._positions.get(_POSITION) is None:
            if self._positions.under(POSITION_PREFIX):
                raise StateError(
                    f"{database.folder} belongs to `newsift run`, whose feed positions would be overwritten;"
                    " name another folder with --state"
                )
            self._positions.put({_POSITION: b"{}"})

    def follow(self, cluster: Cluster) -> None:
        stored = msgspec.json.decode(self._positions.get(_POSITION) or b"{}", type=dict[str, int])
        verdicts, feeds = map(cluster.partitions, MIRRORED)
        offsets = {each: stored.get(cluster.address(each), 0) for each in verdicts + feeds}
        offsets |= cluster.still_kept({p: offsets[p] for p in verdicts if cluster.address(p) in stored})
        for records in cluster.replay(offsets):
            if (reached := {cluster.address(each): offset for each, offset in offsets.items()}) != stored:
                health = wire.latest_under(POSITION_PREFIX, (r for r in records if r.topic == feeds[0].topic))
                with self._database.transaction():
                    self._verdicts.append(wire.read_verdicts(r for r in records if r.topic != feeds[0].topic))
                    self._positions.put(health | {_POSITION: msgspec.json.encode(stored := reached)})
                lags = (max(end - offsets[each], 0) for each, end in cluster.offsets(verdicts).items())
                metrics.lag.labels(topics.VERDICTS).set(sum(lags))
            self._watcher.refresh()
            self.forward_requests(cluster)
            self._verdicts.expire(self._watcher.current.keep_verdicts_days)

    def forward_requests(self, mirrored: Cluster) -> None:
        """A failure leaves them waiting, to be sent again, and does not stop the pages."""
        if time.monotonic() < self._forward_from:
            return
        try:
            for request in self._requests.take():
                # Only now, so that serving alone needs no right to these topics.
                cluster = Cluster(mirrored.settings, mirrored.admin, topics.FIXED_WIDTH)
                try:
                    if isinstance(request, Deliver):
                        cluster.write([wire.scored_record(request.arrival, cluster)])
                    elif feed := self._watcher.current.feed(request.feed):
                        cluster.write([wire.poll_request(feed, cluster)])
                except InputError as error:
                    log.error("a wanted article cannot be delivered", cause=str(error))
        except (KafkaError, NewsiftError) as error:
            self._forward_from = time.monotonic() + _RETRY_SECONDS
            log.warning("a reader's request could not be passed on", cause=str(error))
