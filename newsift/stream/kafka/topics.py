"""newsift's topics, and how each keeps its records. Names here are without the prefix."""

from kafka.partitioner import murmur2

from newsift.records import DAY

ARTICLES = "articles"
SCORED = "scored-articles"
NOVEL = "novel-documents"
VERDICTS = "verdicts"
CHANGELOG = "memory-changelog"
FEED_STATUS = "feed-status"
DEAD_LETTERS = "dead-letters"

ALL = (ARTICLES, SCORED, NOVEL, VERDICTS, CHANGELOG, FEED_STATUS, DEAD_LETTERS)
COMPACTED = (CHANGELOG, FEED_STATUS)
FIXED_WIDTH = (SCORED, CHANGELOG, FEED_STATUS)
"""A key's partition is its state's address in these, so their partition count can never change."""

_FOR_SUBSCRIBERS = (NOVEL, VERDICTS, DEAD_LETTERS)
_ROOMY_RECORD_BYTES = 4 * 2**20
_DAY_MS = int(DAY * 1000)


def configuration(topic: str, retention_days: float) -> dict[str, str]:
    config: dict[str, object] = {"segment.ms": _DAY_MS}
    # The broker's clock, or a record with an old date would be deleted unread, and one dated ahead refused.
    config["message.timestamp.type"] = "LogAppendTime"
    if topic in COMPACTED:
        # Tombstones expire records. Retention by time would not: compaction merges old segments into new.
        config["cleanup.policy"] = "compact"
        config["max.compaction.lag.ms"] = _DAY_MS
        config["delete.retention.ms"] = 7 * _DAY_MS
    else:
        config["cleanup.policy"] = "delete"
        config["retention.ms"] = int(retention_days * _DAY_MS)
    # Subscribers' topics keep the broker's own limit, which is what their clients are set up for.
    if topic not in _FOR_SUBSCRIBERS:
        config["max.message.bytes"] = _ROOMY_RECORD_BYTES
    return {name: str(value) for name, value in config.items()}


def partition_for(key: str, count: int) -> int:
    """Where Kafka's Java producer would put this key."""
    return int(murmur2(key.encode()) & 0x7FFFFFFF) % count
