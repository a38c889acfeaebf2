"""What a process reports to Prometheus, and whether it is still making progress.

No label takes its values from outside without a bound, and none names a feed: a URL may hold a secret.
"""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, get_args

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest
from prometheus_client import disable_created_metrics as _disable_created_metrics

from newsift.records import Arrival, Kind, Verdict

if TYPE_CHECKING:
    from newsift.filter import NoveltyFilter

MAX_CHANNEL_LABELS = 100

_disable_created_metrics()  # type: ignore[no-untyped-call]
REGISTRY = CollectorRegistry()
ProcessCollector(namespace="newsift", registry=REGISTRY)
_OURS: dict[str, Any] = {"namespace": "newsift", "registry": REGISTRY}
_TENTHS = [tenth / 10 for tenth in range(1, 11)]
_SECONDS = (0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300, 1800)

_articles = Counter("articles", "Articles judged.", ["channel", "kind"], **_OURS)
_levels = Counter("relevance_levels", "Articles by topic level, 1 to 5.", ["channel", "level"], **_OURS)
_novelty = Histogram("novelty_score", "Of new, update and redundant articles.", buckets=_TENTHS, **_OURS)
_stages = Histogram("stage_duration_seconds", "Time for one batch.", ["stage"], buckets=_SECONDS, **_OURS)
_delay = Histogram("delivery_delay_seconds", "Time from arrival to delivery.", buckets=_SECONDS, **_OURS)
lag = Gauge("consumer_lag_records", "Records waiting for this process.", ["topic"], **_OURS)
_memory = Gauge("memory_articles", "Delivered articles in the window.", ["channel"], **_OURS)
_cache = Counter("cache_lookups", "Lookups in the cache of analysed texts.", ["result"], **_OURS)
feed_fetches = Counter("feed_fetches", "Polls of a feed.", ["result"], **_OURS)
feeds = Gauge("feeds", "Feeds followed, by the result of their last poll.", ["state"], **_OURS)
dead_letters = Counter("dead_letters", "Inputs set aside as unreadable.", **_OURS)
lost_records = Counter("lost_records", "Kafka records that retention deleted unread, at most.", **_OURS)
aborted_transactions = Counter("aborted_transactions", "Kafka batches thrown away and done again.", **_OURS)
webhook_posts = Counter("webhook_posts", "Requests to a webhook.", ["result"], **_OURS)
notifications = Counter("notifications", "Messages to a notify address.", ["result"], **_OURS)
notifications.labels("error")  # from zero, or the alert on its increase would miss the first
set_aside = Counter("messages_set_aside", "Refused for good by a webhook or a notify address.", **_OURS)
_heartbeat = Gauge("heartbeat_timestamp_seconds", "When the main loop last went round.", **_OURS)

_labelled_channels: set[str] = set()
_cache_totals = {"hit": 0, "miss": 0}
_last_beat, _trouble = time.monotonic(), ""


def heartbeat() -> None:
    """Call on every turn of the main loop, idle or not."""
    global _last_beat, _trouble
    _last_beat, _trouble = time.monotonic(), ""
    _heartbeat.set_to_current_time()


def unhealthy(reason: str) -> None:
    """Fails `/healthz` until the next heartbeat. Anyone can read the reason, so use fixed words."""
    global _trouble
    _trouble = reason


def trouble(stalled_after_seconds: float) -> str:
    """Empty if the process is healthy."""
    silent = time.monotonic() - _last_beat
    return _trouble or (f"stalled for {silent:.0f} s" if silent > stalled_after_seconds else "")


def stage(name: str) -> AbstractContextManager[object]:
    """Times a `with` block. `name` is a fixed word, such as fetch, relevance, novelty, commit or output."""
    return _stages.labels(name).time()


def judged(arrivals: Sequence[Arrival], verdicts: Sequence[Verdict]) -> None:
    """Call once a batch is committed, with one verdict for each arrival."""
    now = time.time()
    for arrival, verdict in zip(arrivals, verdicts, strict=True):
        channel = _channel_label(verdict.channel)
        _articles.labels(channel, verdict.kind).inc()
        if verdict.relevance and verdict.kind != "seen":
            _levels.labels(channel, verdict.relevance.level).inc()
        if verdict.kind in ("new", "update", "redundant"):
            _novelty.observe(verdict.novelty)
        if verdict.deliver:
            _delay.observe(max(now - arrival.arrived, 0))
    heartbeat()


def memory(novelty_filter: "NoveltyFilter") -> None:
    """Reads the memory's size and the cache's counts. Call from the thread that judges."""
    sizes = defaultdict(int, dict.fromkeys(_labelled_channels, 0))
    for channel, size in novelty_filter.memory.sizes().items():
        sizes[_channel_label(channel)] += size
    for label, size in sizes.items():
        _memory.labels(label).set(size)
    for result, total in (("hit", novelty_filter.analyse.hits), ("miss", novelty_filter.analyse.misses)):
        _cache.labels(result).inc(max(total - _cache_totals[result], 0))
        _cache_totals[result] = total


def expect_channels(channels: Iterable[str]) -> None:
    """Starts their series at zero, since `increase` cannot see a counter's first value."""
    for channel in channels:
        _channel_label(channel)


def exposition() -> bytes:
    return generate_latest(REGISTRY)


def count_result(counter: Counter, *, ok: bool) -> None:
    counter.labels("ok").inc(ok)
    counter.labels("error").inc(not ok)


def _channel_label(channel: str) -> str:
    if channel not in _labelled_channels and len(_labelled_channels) >= MAX_CHANNEL_LABELS:
        channel = "(other)"
    if channel not in _labelled_channels:
        _labelled_channels.add(channel)
        for kind in get_args(Kind):
            _articles.labels(channel, kind)
    return channel
