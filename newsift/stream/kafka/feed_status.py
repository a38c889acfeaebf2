"""The records of `feed-status`: each feed's position and health, as the crawler stores them."""

from collections.abc import Iterable

from kafka.consumer.fetcher import ConsumerRecord

from newsift.feeds.record import POSITION_PREFIX


def read_positions(records: Iterable[ConsumerRecord]) -> dict[str, bytes | None]:
    """The latest value under each name; None for a feed that was removed."""
    named = (((record.key or b"").decode(errors="replace"), record.value) for record in records)
    return {name: value for name, value in named if name.startswith(POSITION_PREFIX)}
