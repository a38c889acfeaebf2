"""Follows the verdicts, outside any consumer group."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import closing

from newsift.config.kafka import KafkaSettings
from newsift.records import Verdict
from newsift.stream.kafka import clients
from newsift.stream.kafka.cluster import Cluster
from newsift.stream.kafka.outages import outlasting_outages
from newsift.stream.kafka.outputs import read_verdicts
from newsift.stream.kafka.replay import Offsets, replay
from newsift.stream.stop import Stop

_ONCE_PATIENCE = 10


def tail(
    settings: KafkaSettings,
    topic: str,
    output: Callable[[Sequence[Verdict]], None],
    stop: Stop,
    *,
    channels: Sequence[str] = (),
    last_seconds: float = math.inf,
    once: bool = False,
) -> None:
    """Starts `last_seconds` ago. With `once`, stops at the end that the topic has now."""
    since_ms = int(max(time.time() - last_seconds, 0) * 1000)
    keys = {channel.encode() for channel in channels}
    reached_by_topic_id: dict[str, Offsets] = {}

    def session() -> None:
        with clients.admin(settings) as admin:
            cluster = Cluster(settings, admin, [topic])
            ends = cluster.ends(cluster.partitions(topic))
            offsets = reached_by_topic_id.setdefault(cluster.shapes[topic].id, {})
            offsets |= _first_since(settings, since_ms, {p: ends[p] for p in ends.keys() - offsets.keys()})
            with closing(replay(cluster, offsets, ends if once else None)) as stretches:
                for records, reached in stretches:
                    wanted = (record for record in records if not keys or record.key in keys)
                    output([verdict for verdict, _ in read_verdicts(wanted)])
                    offsets |= reached
                    if stop.requested:
                        return

    outlasting_outages(session, settings, stop, _ONCE_PATIENCE if once else math.inf)


def _first_since(settings: KafkaSettings, since_ms: int, ends: Offsets) -> Offsets:
    with clients.consumer(settings) as consumer:
        found = consumer.offsets_for_times(dict.fromkeys(ends, since_ms))
        # With nothing committed since then, the next record may be in a transaction that is still open.
        stable = consumer.end_offsets(list(ends))
    return {partition: each.offset if each else stable[partition] for partition, each in found.items()}
