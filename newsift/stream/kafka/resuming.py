"""Where a worker goes on reading, even if the broker has forgotten its offsets or deleted unread records."""

from contextlib import closing

from kafka import TopicPartition
from kafka.consumer.fetcher import ConsumerRecord

from newsift.stream import metrics
from newsift.stream.kafka.cluster import Cluster
from newsift.stream.kafka.membership import Tenure
from newsift.stream.kafka.replay import replay
from newsift.stream.kafka.wire import Header
from newsift.stream.kafka.worker import Steps
from newsift.stream.logs import get_logger

_ORIGIN = "origin"

_log = get_logger(__name__)


def origin_header(record: ConsumerRecord, topic: str, cluster: Cluster) -> Header:
    """For what is written because of `record`. With it, the output shows how far the input has been read."""
    return _ORIGIN, f"{cluster.address(topic, record.partition)}/{record.offset}".encode()


def resume(tenure: Tenure, reads: str, writes: str) -> Steps:
    """Starts the tenure's partitions of the topic `reads`."""
    cluster, starts = tenure.cluster, dict(tenure.committed)
    firsts, ends = cluster.firsts(starts), cluster.ends(starts)
    # The broker forgets a group that has had no worker for a week.
    unknown = {
        cluster.address(reads, partition.partition).encode(): partition
        for partition in tenure.without_offset
        if firsts[partition] < ends[partition]
    }
    outputs = cluster.ends(cluster.partitions(writes)) if unknown else {}
    with closing(replay(cluster, dict.fromkeys(outputs, 0), outputs)) as stretches:
        for stretch in stretches:
            for record in stretch.records:
                address, _, offset = (dict(record.headers).get(_ORIGIN) or b"").rpartition(b"/")
                if address in unknown and offset.isdigit():
                    starts[unknown[address]] = max(starts[unknown[address]], int(offset) + 1)
            tenure.keep()
            yield
    for partition, start in starts.items():
        report_deleted(partition, start, firsts[partition])
        if not firsts[partition] <= start <= ends[partition]:
            starts[partition] = firsts[partition]
    tenure.resume(starts)


def report_deleted(partition: TopicPartition, wanted: int, first_kept: int) -> None:
    """The count is of offsets, some of which may have held a transaction's marker."""
    if wanted < first_kept:
        where = {"topic": partition.topic, "partition": partition.partition, "from_offset": wanted}
        _log.error("records were deleted unread", **where, at_most=first_kept - wanted)
        metrics.records_lost(first_kept - wanted)
