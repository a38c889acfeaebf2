"""When a feed is next due. No input or output."""

from random import Random

from newsift.back_off import back_off
from newsift.config.feeds import CrawlSettings, FeedSettings
from newsift.feeds.record import FeedRecord
from newsift.records import DAY

_JITTER = 0.1


def adapted(interval: float, crawl: CrawlSettings, *, brought_news: bool) -> float:
    """Settles where about three polls in ten bring news."""
    if not interval:
        return crawl.interval_minutes * 60
    return _bounded(interval * (0.5 if brought_news else 1.35), crawl)


def next_poll(record: FeedRecord, feed: FeedSettings, crawl: CrawlSettings) -> float:
    if record.last_poll is None:
        return record.not_before
    if feed.interval_minutes:
        wait = feed.interval_minutes * 60
    else:
        wait = max(_bounded(record.interval, crawl), record.hint, min(record.ttl, DAY))
    if record.gone:
        wait = DAY
    elif record.failures:
        first_retry = min(wait, crawl.min_interval_minutes * 60)
        wait = back_off(record.failures, first_retry, DAY)
    jitter = 1 + _JITTER * Random(f"{feed.name} {record.last_poll}").random()
    return max(record.last_poll + wait * jitter, record.not_before)


def _bounded(interval: float, crawl: CrawlSettings) -> float:
    shortest = min(crawl.min_interval_minutes, crawl.interval_minutes, crawl.max_interval_minutes)
    return min(max(interval, shortest * 60), max(crawl.max_interval_minutes, crawl.interval_minutes) * 60)
