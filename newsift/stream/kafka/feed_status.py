"""The records of `feed-status`: each feed's position and health, and readers' requests to poll it."""

from collections.abc import Iterable
from urllib.parse import urlsplit

import msgspec
from kafka.consumer.fetcher import ConsumerRecord

from newsift.config.feeds import FeedSettings
from newsift.feeds.record import POSITION_PREFIX
from newsift.stream.kafka import topics, wire
from newsift.stream.kafka.cluster import Cluster
from newsift.stream.kafka.wire import Outgoing

_POLL_PREFIX = "poll/"


def partition_of(feed: FeedSettings, cluster: Cluster) -> int:
    """By site, so that one crawler's pauses between requests are the only ones that the site needs."""
    site = urlsplit(feed.url).netloc.rpartition("@")[2].lower()
    return topics.partition_for(site, cluster.shapes[topics.FEED_STATUS].partitions)


def read_positions(records: Iterable[ConsumerRecord]) -> dict[str, bytes | None]:
    """The latest value under each name; None for a feed that was removed."""
    return _under(POSITION_PREFIX, records)


def poll_request(feed: FeedSettings, cluster: Cluster) -> Outgoing:
    key, value = (_POLL_PREFIX + feed.name).encode(), msgspec.json.encode({"v": wire.FORMAT})
    return Outgoing(topics.FEED_STATUS, key, value, partition_of(feed, cluster))


def read_poll_requests(records: Iterable[ConsumerRecord]) -> list[str]:
    """The feeds' names."""
    return [key.removeprefix(_POLL_PREFIX) for key in _under(_POLL_PREFIX, records)]


def _under(prefix: str, records: Iterable[ConsumerRecord]) -> dict[str, bytes | None]:
    named = (((record.key or b"").decode(errors="replace"), record.value) for record in records)
    return {name: value for name, value in named if name.startswith(prefix)}
