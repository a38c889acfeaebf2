"""Follows the verdicts, outside any consumer group."""

import math
import time
from collections.abc import Callable, Sequence

from newsift.config.kafka import KafkaSettings
from newsift.records import Verdict
from newsift.stream.kafka import clients
from newsift.stream.kafka.clients import Offsets
from newsift.stream.kafka.cluster import Cluster, connect
from newsift.stream.kafka.outages import outlasting_outages
from newsift.stream.kafka.outputs import read_verdicts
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
        with connect(settings, [topic]) as cluster:
            ends = cluster.ends(cluster.partitions(topic))
            offsets = reached_by_topic_id.setdefault(cluster.shapes[topic].id, {})
            if unplaced := ends.keys() - offsets.keys():
                offsets |= _first_since(cluster, dict.fromkeys(unplaced, since_ms))
            for records, reached in cluster.replay(offsets, ends if once else None):
                wanted = (record for record in records if not keys or record.key in keys)
                output([verdict for verdict, _ in read_verdicts(wanted)])
                offsets |= reached
                if stop.requested:
                    return

    outlasting_outages(session, settings, stop, _ONCE_PATIENCE if once else math.inf)


def _first_since(cluster: Cluster, times: Offsets) -> Offsets:
    with clients.consumer(cluster.settings) as consumer:
        found = consumer.offsets_for_times(times)
        # With nothing committed since then, the next record may be in a transaction that is still open.
        stable = consumer.end_offsets(list(times))
    return {partition: each.offset if each else stable[partition] for partition, each in found.items()}
