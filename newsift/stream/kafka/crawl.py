"""The crawl worker: feeds in; `articles` and `feed-status` out."""

from collections.abc import Iterator
from contextlib import closing
from itertools import islice

import msgspec

from newsift.config import Settings
from newsift.feeds.crawler import Crawler, Harvest
from newsift.feeds.record import position_name
from newsift.stream import polling
from newsift.stream.kafka import topics
from newsift.stream.kafka.cluster import Cluster
from newsift.stream.kafka.commit import commit
from newsift.stream.kafka.dead_letters import Unsent, dead_letter
from newsift.stream.kafka.feed_status import partition_of, read_poll_requests, read_positions
from newsift.stream.kafka.membership import Tenure
from newsift.stream.kafka.replay import replay
from newsift.stream.kafka.wire import FOLDER_HEADER, Outgoing
from newsift.stream.kafka.worker import BATCH_BYTES, Steps
from newsift.stream.logs import get_logger

_COLLECT_SECONDS = 0.1
_TRANSACTION_BYTES = 8 * BATCH_BYTES

_log = get_logger(__name__)


class Crawl:
    """The owner of a partition of `feed-status` polls the feeds whose positions are kept there."""

    name, topic = "crawl", topics.FEED_STATUS

    def __init__(self, settings: Settings) -> None:
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        self._settings = settings

    def work(self, tenure: Tenure) -> Steps:
        while True:
            yield from self._crawl_until_reconfigured(tenure.cluster, tenure)

    def _crawl_until_reconfigured(self, cluster: Cluster, tenure: Tenure) -> Steps:
        stored: dict[str, bytes | None] = {}
        ends = cluster.ends(cluster.partitions(topics.FEED_STATUS, tenure.partitions))
        with closing(replay(cluster, dict.fromkeys(ends, 0), ends)) as stretches:
            for stretch in stretches:
                stored |= read_positions(stretch.records)
                tenure.keep()
                yield
        settings = self._settings
        feeds = [feed for feed in settings.feeds if partition_of(feed, cluster) in tenure.partitions]
        homes = {position_name(feed.name): partition_of(feed, cluster) for feed in feeds}
        _log.info("crawling", feeds=len(feeds), of=len(settings.feeds))
        with Crawler(settings.crawl, once=False) as crawler, closing(replay(cluster, ends)) as written:
            crawler.follow(feeds, stored.get)
            stored.clear()
            while self._settings is settings:
                for stretch in islice(written, 1):
                    for name in read_poll_requests(stretch.records):
                        crawler.poll_now(name)
                harvest = crawler.collect(timeout=_COLLECT_SECONDS)
                for records in _transactions(_records(harvest, homes, settings, cluster)):
                    commit(tenure, records)
                polling.report(crawler, harvest)
                tenure.keep()
                yield


def _records(
    harvest: Harvest, homes: dict[str, int], settings: Settings, cluster: Cluster
) -> Iterator[Outgoing]:
    """Positions come last, so that none is ever committed before the articles that it marks as read."""
    for article in harvest.articles:
        feed, key = settings.feed(article.feed), (article.feed or "").encode()
        headers = [(FOLDER_HEADER, feed.folder.encode())] if feed and feed.folder else []
        record = Outgoing(topics.ARTICLES, key, msgspec.json.encode(article), None, headers)
        if record.size > cluster.room(topics.ARTICLES):
            unsent = Unsent(cluster.name(topics.ARTICLES), record.value)
            cause = f"the article is too large for {unsent.topic}; it is from {article.feed}"
            record = dead_letter(unsent, cause, cluster.room(topics.DEAD_LETTERS))
        yield record
    for name, position in harvest.positions.items():
        yield Outgoing(topics.FEED_STATUS, name.encode(), position, homes[name])


def _transactions(records: Iterator[Outgoing]) -> Iterator[list[Outgoing]]:
    """Nearly always one. A harvest too large to commit in time would otherwise be fetched for ever."""
    batch: list[Outgoing] = []
    size = 0
    for record in records:
        if size >= _TRANSACTION_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(record)
        size += record.size
    yield batch
