"""Passes what readers ask for on the pages to the workers that can do it.

A wanted article goes to `scored-articles`, and a poll to `feed-status`. Both may be sent twice.
"""

import time
from collections.abc import Iterator, Sequence

from kafka.errors import KafkaError

from newsift.config import Settings
from newsift.config.kafka import KafkaSettings
from newsift.errors import InputError, NewsiftError
from newsift.store.requests import Deliver, Request, Requests
from newsift.stream.kafka import clients, topics
from newsift.stream.kafka.cluster import Cluster
from newsift.stream.kafka.feed_status import poll_request
from newsift.stream.kafka.scored import scored_record
from newsift.stream.kafka.wire import Outgoing
from newsift.stream.logs import get_logger

_TOPICS = (topics.SCORED, topics.CHANGELOG, topics.FEED_STATUS)
_SEND_SECONDS = 10
_RETRY_SECONDS = 30

_log = get_logger(__name__)


class Forwarder:
    """It connects only when there is a request, so that serving alone needs no right to write."""

    def __init__(self, kafka: KafkaSettings, requests: Requests) -> None:
        self._kafka = kafka
        self._requests = requests
        self._not_before = 0.0

    def forward(self, settings: Settings) -> None:
        """A failure leaves the requests waiting, and does not stop the pages."""
        if time.monotonic() < self._not_before:
            return
        try:
            with self._requests.taken() as taken:
                if taken:
                    self._send(taken, settings)
        except (KafkaError, NewsiftError) as error:
            self._not_before = time.monotonic() + _RETRY_SECONDS
            _log.warning("a reader's request could not be passed on", cause=str(error))

    def _send(self, requests: Sequence[Request], settings: Settings) -> None:
        with clients.admin(self._kafka) as admin:
            cluster = Cluster(self._kafka, admin, _TOPICS)
            limits = {
                "max_block_ms": _SEND_SECONDS * 1000,
                "max_request_size": 2 * cluster.room(topics.SCORED),
            }
            with clients.producer(self._kafka, **limits) as producer:
                for topic, key, value, partition, headers in _records(requests, settings, cluster):
                    producer.send(cluster.name(topic), value, key, list(headers), partition).get(
                        _SEND_SECONDS
                    )


def _records(requests: Sequence[Request], settings: Settings, cluster: Cluster) -> Iterator[Outgoing]:
    for request in requests:
        if isinstance(request, Deliver):
            try:
                yield scored_record(request.arrival, cluster)
            except InputError as error:
                _log.error("a wanted article cannot be delivered", cause=str(error))
        elif feed := settings.feed(request.feed):
            yield poll_request(feed, cluster)
