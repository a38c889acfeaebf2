"""The embedded loop: crawl, judge, commit, and follow the settings."""

import time
from collections import Counter
from collections.abc import Callable
from functools import partial

from newsift.config import Settings
from newsift.config.watch import SettingsWatcher
from newsift.feeds.crawler import Crawler, Harvest
from newsift.feeds.record import POSITION_PREFIX
from newsift.filter import NoveltyFilter
from newsift.stream import metrics
from newsift.stream.embedded import Output, Pipeline
from newsift.stream.logs import log
from newsift.stream.stop import Stop

_TURN_SECONDS = 0.5
_TIDY_SECONDS = 600


def keep_polling(
    novelty_filter: NoveltyFilter,
    watcher: SettingsWatcher,
    output: Output,
    stop: Stop,
    *,
    once: bool,
    on_change: Callable[[Settings], None],
) -> Counter[str]:
    """Runs until `stop` is requested or, with `once`, until every feed has been polled.

    Returns how many verdicts there were of each kind, with `polled`, `failed`, `waiting` and `skipped`.
    """
    counts, pipeline, next_tidying = Counter[str](), Pipeline(novelty_filter, output), 0.0
    stored = partial(novelty_filter.positions.under, POSITION_PREFIX)
    with Crawler(watcher.current.crawl, once=once) as crawler:
        crawler.follow(watcher.current.feeds, stored())
        while not (stop.requested or crawler.finished):
            if (harvest := crawler.collect(_TURN_SECONDS)).polls:
                verdicts = pipeline.process(harvest.articles, harvest.positions)
                counts.update(verdict.kind for verdict in verdicts)
                for poll in harvest.polls:
                    put_off = poll.waiting and not poll.record.gone
                    counts["waiting" if put_off else "failed" if poll.error else "polled"] += 1
                    counts["skipped"] += poll.skipped
            report(harvest)
            pipeline.obey_buttons(crawler.poll_now)
            metrics.lag.labels("fetched").set(crawler.backlog)
            metrics.heartbeat()
            if not once and watcher.refresh(novelty_filter.configure):
                on_change(watcher.current)
                metrics.expect_channels(watcher.current.fed_channels)
                crawler.follow(watcher.current.feeds, stored(), watcher.current.crawl)
            if time.monotonic() >= next_tidying:
                next_tidying = time.monotonic() + _TIDY_SECONDS
                expire_idle_channels(novelty_filter)
    return counts


def report(harvest: Harvest) -> None:
    """Logs and counts a harvest's polls."""
    for poll in harvest.polls:
        if poll.waiting:
            log.warning("feed not polled", feed=poll.feed, reason=poll.error)
            continue
        metrics.count_result(metrics.feed_fetches, ok=not poll.error)
        if poll.error:
            log.warning("feed failed", feed=poll.feed, error=poll.error, failures=poll.record.failures)
        elif poll.articles or poll.skipped:
            log.info("feed polled", feed=poll.feed, articles=len(poll.articles), skipped=poll.skipped)
        for note in poll.notes:
            log.warning("feed read in part", feed=poll.feed, problem=note)
    metrics.feeds.labels("ok").set(harvest.feeds - harvest.failing)
    metrics.feeds.labels("failing").set(harvest.failing)


def expire_idle_channels(novelty_filter: NoveltyFilter) -> None:
    novelty_filter.memory.note_time([now := time.time()])
    for channel in novelty_filter.memory.channels():
        novelty_filter.apply(novelty_filter.expired(channel, now))
    novelty_filter.log.expire(novelty_filter.settings.keep_verdicts_days)
    metrics.memory(novelty_filter)
