"""kafka-python's clients, with the defaults that exactly-once needs."""

import ssl
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any, NamedTuple, TypeAlias

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition
from kafka.consumer.fetcher import ConsumerRecord
from kafka.errors import KafkaError

from newsift.config.settings import KafkaSettings
from newsift.errors import ConfigError
from newsift.stream.kafka.client_repairs import construct

POLL_MS = 300
BATCH_BYTES = 2 * 2**20
_BOOTSTRAP_MS = 3000
_EITHER = {"allow_auto_create_topics": False, "metrics_enabled": False}

PartitionOffsets = dict[TopicPartition, int]
RecordHeader = tuple[str, bytes]
Record: TypeAlias = ConsumerRecord


class Outgoing(NamedTuple):
    topic: str
    """Without the prefix."""
    key: bytes | None
    value: bytes | None
    """None is a tombstone."""
    partition: int | None = None
    headers: Sequence[RecordHeader] = ()

    @property
    def size(self) -> int:
        headers = sum(len(name) + len(value) for name, value in self.headers)
        return len(self.key or b"") + len(self.value or b"") + headers


def admin(settings: KafkaSettings) -> closing[KafkaAdminClient]:
    return closing(_connect(KafkaAdminClient, settings, request_timeout_ms=10_000))


@contextmanager
def consumer(settings: KafkaSettings, **options: Any) -> Iterator[KafkaConsumer]:
    options = {"auto_offset_reset": "earliest", "fetch_max_bytes": 2 * BATCH_BYTES, **_EITHER, **options}
    client = _connect(
        KafkaConsumer, settings, isolation_level="read_committed", enable_auto_commit=False, **options
    )
    try:
        yield client
    finally:
        client.close(autocommit=False, timeout_ms=_BOOTSTRAP_MS)


@contextmanager
def producer(settings: KafkaSettings, **options: Any) -> Iterator[KafkaProducer]:
    client = _connect(KafkaProducer, settings, **_EITHER, **options)
    try:
        yield client
    finally:
        # `close` flushes first, and gives up on closing if that fails, which leaves the sender retrying.
        client._sender.force_close()
        client._sender.join(1)
        with suppress(KafkaError):
            client.close(timeout=0)


def positions(client: KafkaConsumer, polled: dict[TopicPartition, list[Record]]) -> PartitionOffsets:
    """The offset to read next, for every partition that was polled or has a known one."""
    found = {partition: records[-1].offset + 1 for partition, records in polled.items()}
    for partition in client.assignment():
        # Markers and aborted records use up offsets, so the last record's offset may never reach the end.
        if (position := client.position(partition, timeout_ms=POLL_MS)) is not None:
            found[partition] = max(position, found.get(partition, 0))
    return found


def _connect(kind: type, settings: KafkaSettings, **options: Any) -> Any:
    password = settings.password and settings.password.get_secret_value()
    if settings.security_protocol.startswith("SASL") and not (settings.username and password):
        raise ConfigError("SASL needs kafka.username, and the password in NEWSIFT_KAFKA__PASSWORD")
    return construct(
        kind,
        bootstrap_servers=settings.brokers.split(","),
        client_id="newsift",
        bootstrap_timeout_ms=_BOOTSTRAP_MS,
        reconnect_backoff_max_ms=2000,
        security_protocol=settings.security_protocol,
        sasl_mechanism=settings.sasl_mechanism,
        sasl_plain_username=settings.username,
        sasl_plain_password=password,
        ssl_context=_tls(settings) if settings.security_protocol.endswith("SSL") else None,
        **options,
    )


def _tls(settings: KafkaSettings) -> ssl.SSLContext:
    reading = f"kafka.ca_file {settings.ca_file}"
    try:
        context = ssl.create_default_context(cafile=settings.ca_file)
        if settings.cert_file:
            reading = f"kafka.cert_file {settings.cert_file} or its key"
            password = settings.key_password.get_secret_value() if settings.key_password else ""
            context.load_cert_chain(settings.cert_file, settings.key_file, password)
    except OSError as error:
        raise ConfigError(f"cannot read {reading}: {error}") from error
    return context
