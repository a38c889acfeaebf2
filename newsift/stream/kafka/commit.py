"""The commit, step by step. Every worker's every write goes through it.

A failure before step 5 leaves nothing that a subscriber can see. One during step 5 has an unknown outcome.
Either way the worker drops its clients and joins again, which settles the transaction, and it goes on from
the committed offsets. A failure after step 5 leaves the local copy behind, and the changelog catches it up.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import wait

from kafka import OffsetAndMetadata
from kafka.errors import CommitFailedError, KafkaError, KafkaTimeoutError

from newsift.stream import metrics
from newsift.stream.kafka.clients import Offsets
from newsift.stream.kafka.dead_letters import report_dead_letters
from newsift.stream.kafka.membership import Tenure
from newsift.stream.kafka.wire import Outgoing
from newsift.stream.stop import in_own_thread


def commit(
    tenure: Tenure, records: Sequence[Outgoing], store_locally: Callable[[Offsets], None] | None = None
) -> None:
    """Writes `records` and marks what has been polled as read, together or not at all.

    `store_locally` gets the offset after the last record written to each partition.
    """
    read, producer = dict(tenure.polled), tenure.producer
    timeout = tenure.cluster.settings.session_timeout_seconds
    if not records and read == tenure.committed:
        return

    def transact() -> Offsets:
        # 1. Be an owner. The broker checks that only along with offsets, and never for generation -1.
        if not read or tenure.owner.generation_id < 0:
            raise CommitFailedError("this worker owns no partition")
        # 2. Send the records.
        producer.begin_transaction()
        sent = [tenure.cluster.send(producer, record) for record in records]
        producer.flush(timeout)
        # 3. Confirm each: a failed send can leave the transaction healthy, to commit without that record.
        written = [each.get(timeout) for each in sent]
        # 4. Add the offsets. The broker refuses them if this worker has lost its partitions.
        offsets = {partition: OffsetAndMetadata(offset, "", -1) for partition, offset in read.items()}
        producer.send_offsets_to_transaction(offsets, tenure.owner)
        # 5. Commit.
        producer.commit_transaction()
        return {each.topic_partition: each.offset + 1 for each in written}

    try:
        with metrics.stage("commit"):
            # The client's transactional calls can wait for ever.
            if not wait([outcome := in_own_thread(transact)], timeout).done:
                raise KafkaTimeoutError(f"a transaction took over {timeout:g} s")
            reached = outcome.result()
    except KafkaError:
        metrics.aborted_transactions.inc()
        raise
    tenure.committed = read
    report_dead_letters(records)
    # 6. Only now store locally, so that the copy may trail Kafka but never lead it.
    if store_locally and records:
        store_locally(reached)
