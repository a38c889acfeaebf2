"""The commit, step by step. Every worker's every write goes through it.

A failure before step 5 leaves nothing that a subscriber can see. One during step 5 has an unknown outcome.
Either way the worker drops its clients and joins again, which settles the transaction, and it goes on from
the committed offsets. A failure after step 5 leaves the local copy behind, and the changelog catches it up.
"""

from collections.abc import Sequence
from concurrent.futures import wait

from kafka import OffsetAndMetadata
from kafka.errors import CommitFailedError, KafkaError, KafkaTimeoutError

from newsift.store.changes import Change
from newsift.stream import metrics
from newsift.stream.kafka import wire
from newsift.stream.kafka.clients import Outgoing, PartitionOffsets
from newsift.stream.kafka.local_copy import LocalCopy
from newsift.stream.kafka.worker import GroupMember
from newsift.stream.stop import in_own_thread


def commit(
    member: GroupMember,
    outputs: Sequence[Outgoing],
    changes: Sequence[Change] = (),
    copy: LocalCopy | None = None,
) -> None:
    """Writes outputs and changes to the memory, and marks what was polled as read: all of it, or none."""
    cluster, producer, owner, read = member.cluster, member.producer, member.owner, dict(member.polled)
    timeout = cluster.settings.session_timeout_seconds
    if not (outputs or changes) and read == member.committed:
        return

    def transact() -> PartitionOffsets:
        # 1. Be an owner. The broker checks that only along with offsets, and never for generation -1.
        if not read or owner.generation_id < 0:
            raise CommitFailedError("this worker owns no partition")
        # 2. Send the outputs and the changelog.
        producer.begin_transaction()
        changelog = (wire.changelog_record(change, cluster) for change in changes)
        sent = [cluster.send(producer, record) for record in (*outputs, *changelog)]
        producer.flush(timeout)
        # 3. Confirm each: a failed send can leave the transaction healthy, to commit without that record.
        written = [each.get(timeout) for each in sent]
        # 4. Add the offsets. The broker refuses them if this worker has lost its partitions.
        offsets = {partition: OffsetAndMetadata(offset, "", -1) for partition, offset in read.items()}
        producer.send_offsets_to_transaction(offsets, owner)
        # 5. Commit.
        producer.commit_transaction()
        return {each.topic_partition: each.offset + 1 for each in written[len(outputs) :]}

    try:
        with metrics.stage("commit"):
            # The client's transactional calls can wait for ever.
            if not wait([outcome := in_own_thread(transact)], timeout).done:
                raise KafkaTimeoutError(f"a transaction took over {timeout:g} s")
            reached = outcome.result()
    except KafkaError:
        metrics.aborted_transactions.inc()
        raise
    member.committed = read
    # 6. Only now store the changes locally, so that the copy may trail Kafka but never lead it.
    if copy and changes:
        copy.store(changes, reached)
