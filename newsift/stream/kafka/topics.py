"""newsift's topics. Names here are without the prefix."""

from functools import lru_cache

from kafka.partitioner import murmur2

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
LAYOUT_KEY = b"layout"
"""Of the first record of the changelog's partition 0, which holds that count."""


@lru_cache(10_000)
def partition_for(key: str, count: int) -> int:
    """Where Kafka's Java producer would put this key."""
    return int(murmur2(key.encode()) & 0x7FFFFFFF) % count
