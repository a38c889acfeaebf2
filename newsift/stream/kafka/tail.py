"""Follows the verdicts, outside any consumer group."""

import time
from collections.abc import Callable, Sequence

from newsift.records import Verdict
from newsift.stream.kafka import wire
from newsift.stream.kafka.cluster import Cluster


def tail(
    topic: str, output: Callable[[list[Verdict]], None], channels: Sequence[str], seconds: float, once: bool
) -> Callable[[Cluster], None]:
    """Starts `seconds` ago, and keeps its place over connections. With `once`, stops at the present end."""
    since_ms, keys = int(max(time.time() - seconds, 0) * 1000), set(map(str.encode, channels))
    reached: dict[str, int] = {}

    def follow(cluster: Cluster) -> None:
        ends = cluster.offsets(cluster.partitions(topic))
        # With nothing committed since then, the next record may be in a transaction that is still open.
        stable = cluster.offsets(ends, isolation_level="read_committed")
        since = cluster.offsets(ends, since_ms, isolation_level="read_committed")
        offsets = {p: reached.get(cluster.address(p), since[p] if since[p] >= 0 else stable[p]) for p in ends}
        for records in cluster.replay(offsets, ends if once else None):
            output([each for each, _ in wire.read_verdicts(r for r in records if not keys or r.key in keys)])
            reached.update({cluster.address(partition): offset for partition, offset in offsets.items()})

    return follow
