"""kafka-python's clients, with the defaults that exactly-once needs and a way around its faults."""

import logging
import ssl
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition
from kafka.errors import KafkaError, KafkaTimeoutError, SaslAuthenticationFailedError
from kafka.net.compat import KafkaNetClient

from newsift.config.kafka import KafkaSettings
from newsift.errors import ConfigError
from newsift.stream.kafka.client_repairs import repair_client
from newsift.stream.kafka.wire import Record

POLL_MS = 300
_BOOTSTRAP_MS = 3000
_FETCH_BYTES = 4 * 2**20

Offsets = dict[TopicPartition, int]
Polled = dict[TopicPartition, list[Record]]


class _LastComplaint(logging.Handler):
    """A failed connection raises only a timeout. Its cause, such as a wrong password, is in the log."""

    cause: Exception | None = None

    def emit(self, record: logging.LogRecord) -> None:
        if isinstance(self.cause, SaslAuthenticationFailedError):
            return  # the lost connection that follows says less
        for argument in record.args or ():
            if isinstance(argument, Exception) and not isinstance(argument, KafkaTimeoutError):
                self.cause = argument


# The library's own log stays out of ours: it repeats itself in an outage, and its debug level has passwords.
_complaint = _LastComplaint()
_library_log = logging.getLogger("kafka")
_library_log.setLevel(logging.ERROR)
_library_log.propagate = False
_library_log.addHandler(_complaint)

repair_client()


def admin(settings: KafkaSettings) -> closing[KafkaAdminClient]:
    return closing(_connected(KafkaAdminClient, settings, request_timeout_ms=10_000))


@contextmanager
def consumer(
    settings: KafkaSettings, auto_offset_reset: str = "earliest", **options: Any
) -> Iterator[KafkaConsumer]:
    client = _connected(
        KafkaConsumer,
        settings,
        isolation_level="read_committed",
        enable_auto_commit=False,
        auto_offset_reset=auto_offset_reset,
        allow_auto_create_topics=False,
        fetch_max_bytes=_FETCH_BYTES,
        metrics_enabled=False,
        **options,
    )
    try:
        yield client
    finally:
        client.close(autocommit=False, timeout_ms=_BOOTSTRAP_MS)


@contextmanager
def producer(settings: KafkaSettings, **options: Any) -> Iterator[KafkaProducer]:
    client = _connected(
        KafkaProducer, settings, allow_auto_create_topics=False, metrics_enabled=False, **options
    )
    try:
        yield client
    finally:
        # `close` flushes first, and gives up on closing if that fails, which leaves the sender retrying.
        client._sender.force_close()
        client._sender.join(1)
        with suppress(KafkaError):
            client.close(timeout=0)


def positions(client: KafkaConsumer, polled: Polled) -> Offsets:
    """The offset to read next, for every partition that was polled or has a known one."""
    found = {partition: records[-1].offset + 1 for partition, records in polled.items()}
    for partition in client.assignment():
        # Markers and aborted records use up offsets, so the last record's offset may never reach the end.
        if (position := client.position(partition, timeout_ms=POLL_MS)) is not None:
            found[partition] = max(position, found.get(partition, 0))
    return found


def _connected(kind: Callable[..., Any], settings: KafkaSettings, **options: Any) -> Any:
    # A constructor that fails leaves its thread and sockets behind, which a long outage would pile up.
    networks: list[KafkaNetClient] = []

    def network(**config: Any) -> KafkaNetClient:
        networks.append(KafkaNetClient(**config))
        return networks[-1]

    _complaint.cause = None
    try:
        return kind(
            bootstrap_servers=settings.brokers.split(","),
            client_id="newsift",
            bootstrap_timeout_ms=_BOOTSTRAP_MS,
            reconnect_backoff_max_ms=2000,
            kafka_client=network,
            **_security(settings),
            **options,
        )
    except KafkaError as error:
        for each in networks:
            each.close()
        if isinstance(_complaint.cause, KafkaError):
            raise _complaint.cause from error
        raise


def _security(settings: KafkaSettings) -> dict[str, Any]:
    options: dict[str, Any] = {"security_protocol": settings.security_protocol}
    if settings.security_protocol.startswith("SASL"):
        if not (settings.username and settings.password):
            raise ConfigError("SASL needs kafka.username, and the password in NEWSIFT_KAFKA__PASSWORD")
        options["sasl_mechanism"] = settings.sasl_mechanism
        options["sasl_plain_username"] = settings.username
        options["sasl_plain_password"] = settings.password.get_secret_value()
    if settings.security_protocol.endswith("SSL"):
        options["ssl_context"] = _tls(settings)
    return options


def _tls(settings: KafkaSettings) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=settings.ca_file)
    except OSError as error:
        raise ConfigError(f"cannot read kafka.ca_file {settings.ca_file}: {error}") from error
    if settings.cert_file:
        password = settings.key_password.get_secret_value() if settings.key_password else ""
        try:
            context.load_cert_chain(settings.cert_file, settings.key_file, password)
        except OSError as error:
            raise ConfigError(
                f"cannot read kafka.cert_file {settings.cert_file} or its key: {error}"
            ) from error
    return context
