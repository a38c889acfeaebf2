"""Records and offsets, committed together or not at all."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from threading import Thread

from kafka import ConsumerGroupMetadata, KafkaProducer, OffsetAndMetadata
from kafka.errors import CommitFailedError, KafkaTimeoutError

from newsift.stream.kafka import clients, topics
from newsift.stream.kafka.cluster import Cluster
from newsift.stream.kafka.replay import Offsets
from newsift.stream.kafka.wire import Outgoing

_BATCH_BYTES = 256 * 1024


class Transactions:
    """After a failure the outcome is unknown, and this object is spent. Opening the next one settles it."""

    def __init__(self, cluster: Cluster, producer: KafkaProducer) -> None:
        self._cluster = cluster
        self._producer = producer
        self._timeout = cluster.settings.session_timeout_seconds

    def commit(self, records: Sequence[Outgoing], offsets: Offsets, owner: ConsumerGroupMetadata) -> Offsets:
        """Returns the offset after the last record written to each partition."""
        # The broker refuses an evicted owner only as it checks offsets, and never for generation -1.
        if not offsets or owner.generation_id < 0:
            raise CommitFailedError("this worker owns no partition")
        outcome: Future[Offsets] = Future()

        def run() -> None:
            try:
                outcome.set_result(self._transact(records, offsets, owner))
            except Exception as error:
                outcome.set_exception(error)

        # The client's transactional calls can wait for ever, so they get a thread that can be left behind.
        Thread(target=run, name="transaction", daemon=True).start()
        try:
            return outcome.result(self._timeout)
        except TimeoutError as error:
            raise KafkaTimeoutError(f"a transaction took over {self._timeout:g} s") from error

    def _transact(
        self, records: Sequence[Outgoing], offsets: Offsets, owner: ConsumerGroupMetadata
    ) -> Offsets:
        producer = self._producer
        producer.begin_transaction()
        sent = [
            producer.send(self._cluster.name(topic), value, key, list(headers), partition)
            for topic, key, value, partition, headers in records
        ]
        producer.flush(self._timeout)
        # A failed send can leave the transaction healthy, and it would commit with the record missing.
        written = [each.get(self._timeout) for each in sent]
        producer.send_offsets_to_transaction(
            {partition: OffsetAndMetadata(offset, "", -1) for partition, offset in offsets.items()}, owner
        )
        producer.commit_transaction()
        return {each.topic_partition: each.offset + 1 for each in written}


@contextmanager
def open_transactions(cluster: Cluster, transactional_id: str) -> Iterator[Transactions]:
    timeout_ms = int(cluster.settings.session_timeout_seconds * 1000)
    rooms = [cluster.room(topic) for topic in topics.ALL]
    with clients.producer(
        cluster.settings,
        transactional_id=transactional_id,
        transaction_timeout_ms=timeout_ms,
        max_block_ms=10_000,
        max_request_size=max(rooms) + 1024,
        batch_size=min(_BATCH_BYTES, *rooms),
        linger_ms=200,  # `flush` ends the wait
        retry_backoff_ms=10,  # the broker asks for a retry whenever one transaction closely follows another
    ) as producer:
        producer.init_transactions()
        yield Transactions(cluster, producer)
