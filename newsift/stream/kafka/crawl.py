"""The crawl worker: feeds in; `articles` and `feed-status` out."""

from contextlib import closing

import msgspec

from newsift.feeds.crawler import Crawler, Harvest
from newsift.feeds.record import position_name
from newsift.stream import polling
from newsift.stream.kafka import topics, wire
from newsift.stream.kafka.clients import BATCH_BYTES, Outgoing
from newsift.stream.kafka.commit import commit
from newsift.stream.kafka.worker import GroupMember, GroupWorker
from newsift.stream.logs import log

_COLLECT_SECONDS = 0.1
_TRANSACTION_BYTES = 8 * BATCH_BYTES


class CrawlWorker(GroupWorker):
    """The owner of a partition of `feed-status` polls the feeds whose positions are kept there."""

    name, topic = "crawl", topics.FEED_STATUS

    def work(self, member: GroupMember) -> None:
        """Returns when the settings change, to start again from the committed positions."""
        cluster, settings = member.cluster, self._settings
        ends = cluster.offsets(cluster.partitions(topics.FEED_STATUS, member.partitions))
        stored = wire.latest_under("", member.history(ends))
        feeds = [feed for feed in settings.feeds if wire.feed_home(feed, cluster) in member.partitions]
        homes = {position_name(feed.name): wire.feed_home(feed, cluster) for feed in feeds}
        log.info("crawling", feeds=len(feeds), of=len(settings.feeds))
        with Crawler(settings.crawl, once=False) as crawler, closing(cluster.replay(ends)) as later:
            crawler.follow(feeds, stored)
            while self._settings is settings:
                # A request stays until it is obeyed, so that one made between two crawlers is not lost.
                asked = [feed for feed in feeds if stored.get(wire.POLL_PREFIX + feed.name)] if stored else []
                for feed in asked:
                    crawler.poll_now(feed.name)
                commit(member, [wire.poll_request(feed, cluster)._replace(value=None) for feed in asked])
                self._commit(harvest := crawler.collect(timeout=_COLLECT_SECONDS), homes, member)
                polling.report(harvest)
                member.keep()
                stored = wire.latest_under(wire.POLL_PREFIX, next(later, []))

    def _commit(self, harvest: Harvest, homes: dict[str, int], member: GroupMember) -> None:
        """Positions come last, so that none is ever committed before the articles that it marks as read."""
        cluster, records, size = member.cluster, [], 0
        for article in harvest.articles:
            feed, key = self._settings.feed(article.feed), (article.feed or "").encode()
            headers = [("folder", folder.encode()) for folder in feed.folders] if feed else []
            record = Outgoing(topics.ARTICLES, key, msgspec.json.encode(article), None, headers)
            if record.size > cluster.room(topics.ARTICLES):
                record = wire.dead_letter(record, f"the article from {article.feed} is too large", cluster)
            records.append(record)
            # A harvest too large to commit in time would otherwise be fetched for ever.
            if (size := size + record.size) >= _TRANSACTION_BYTES:
                commit(member, records)
                records, size = [], 0
        for name, position in harvest.positions.items():
            records.append(Outgoing(topics.FEED_STATUS, name.encode(), position, homes[name]))
        commit(member, records)
