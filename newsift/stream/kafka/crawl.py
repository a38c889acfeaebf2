"""The crawl worker: feeds in; `articles` and `feed-status` out."""

from collections.abc import Iterator
from contextlib import closing
from typing import NoReturn

import msgspec

from newsift.config import Settings
from newsift.feeds.crawler import Crawler, Harvest
from newsift.feeds.record import position_name
from newsift.stream import polling
from newsift.stream.kafka import topics
from newsift.stream.kafka.cluster import Cluster
from newsift.stream.kafka.commit import commit
from newsift.stream.kafka.dead_letters import Unsent, dead_letter
from newsift.stream.kafka.feed_status import POLL_PREFIX, latest_under, partition_of, poll_request
from newsift.stream.kafka.membership import Tenure
from newsift.stream.kafka.wire import BATCH_BYTES, FOLDER_HEADER, Outgoing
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

    def work(self, tenure: Tenure) -> NoReturn:
        while True:
            self._crawl_until_reconfigured(tenure.cluster, tenure)

    def _crawl_until_reconfigured(self, cluster: Cluster, tenure: Tenure) -> None:
        stored: dict[str, bytes | None] = {}
        ends = cluster.ends(cluster.partitions(topics.FEED_STATUS, tenure.partitions))
        for stretch in tenure.replay(ends):
            stored |= latest_under("", stretch.records)
        settings = self._settings
        feeds = [feed for feed in settings.feeds if partition_of(feed, cluster) in tenure.partitions]
        homes = {position_name(feed.name): partition_of(feed, cluster) for feed in feeds}
        _log.info("crawling", feeds=len(feeds), of=len(settings.feeds))
        with Crawler(settings.crawl, once=False) as crawler, closing(cluster.replay(ends)) as later:
            crawler.follow(feeds, stored.get)
            while self._settings is settings:
                # A request stays until it is obeyed, so that one made between two crawlers is not lost.
                asked = [feed for feed in feeds if stored.get(POLL_PREFIX + feed.name)] if stored else []
                for feed in asked:
                    crawler.poll_now(feed.name)
                commit(tenure, [poll_request(feed, cluster)._replace(value=None) for feed in asked])
                harvest = crawler.collect(timeout=_COLLECT_SECONDS)
                for records in _transactions(_records(harvest, homes, settings, cluster)):
                    commit(tenure, records)
                polling.report(crawler, harvest)
                tenure.keep()
                stored = latest_under(POLL_PREFIX, next(later).records) if ends else {}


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
            record = dead_letter(unsent, cause, cluster)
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
