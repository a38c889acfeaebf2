"""The records of `feed-status`: each feed's position and health, and readers' requests to poll it."""

from collections.abc import Iterable
from urllib.parse import urlsplit

import msgspec

from newsift.config.feeds import FeedSettings
from newsift.stream.kafka import topics, wire
from newsift.stream.kafka.cluster import Cluster
from newsift.stream.kafka.wire import Outgoing, Record

POLL_PREFIX = "poll/"


def partition_of(feed: FeedSettings, cluster: Cluster) -> int:
    """By site, so that one crawler's pauses between requests are the only ones that the site needs."""
    site = urlsplit(feed.url).netloc.rpartition("@")[2].lower()
    return topics.partition_for(site, cluster.shapes[topics.FEED_STATUS].partitions)


def poll_request(feed: FeedSettings, cluster: Cluster) -> Outgoing:
    key, value = (POLL_PREFIX + feed.name).encode(), msgspec.json.encode({"v": wire.FORMAT})
    return Outgoing(topics.FEED_STATUS, key, value, partition_of(feed, cluster))


def latest_under(prefix: str, records: Iterable[Record]) -> dict[str, bytes | None]:
    """By key. None for one that was removed."""
    named = (((record.key or b"").decode(errors="replace"), record.value) for record in records)
    return {name: value for name, value in named if name.startswith(prefix)}
