"""Faults in kafka-python that would block a partition for ever, leak, or hide why a connection failed."""

import logging
from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import Any

import cramjam
from kafka import codec
from kafka.consumer.fetcher import Fetcher
from kafka.errors import KafkaError, KafkaTimeoutError, SaslAuthenticationFailedError
from kafka.net.compat import KafkaNetClient
from kafka.net.transport import KafkaSSLTransport, KafkaTCPTransport
from kafka.record import default_records
from kafka.record.default_records import DefaultRecordBatch


class _LastComplaint(logging.Handler):
    """A failed connection raises only a timeout. Its cause, such as a wrong password, is in the log."""

    cause: KafkaError | None = None

    def emit(self, record: logging.LogRecord) -> None:
        is_final = isinstance(self.cause, SaslAuthenticationFailedError)  # the lost connection says less
        for argument in () if is_final else record.args or ():
            if isinstance(argument, KafkaError) and not isinstance(argument, KafkaTimeoutError):
                self.cause = argument


def construct(client: type, **config: Any) -> Any:
    """A constructor that fails leaves its thread and sockets behind, which a long outage would pile up."""
    _complaint.cause = None
    with ExitStack() as leftovers:
        config["kafka_client"] = lambda **c: leftovers.enter_context(closing(KafkaNetClient(**c)))
        try:
            made = client(**config)
        except KafkaError as error:
            raise _complaint.cause or error from None
        leftovers.pop_all()
    return made


def _keeping_last_words(receive: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """A broker refuses a password and hangs up. Read in one go, the refusal would be dropped."""

    def received(transport: Any) -> tuple[bytes, Exception | None]:
        data, error = receive(transport)
        return data, None if data else error  # the next read meets the closed socket again

    return received


def _is_abort_marker(self: object, batch: Any) -> bool:
    """Compaction can leave a control batch with no record, as it does after a worker was killed."""
    marker = next(batch, None) if batch.is_control_batch else None
    return bool(marker and marker.abort)


def _read_record(batch: Any, strictly: Callable[[Any], Any] = DefaultRecordBatch._read_msg) -> Any:
    """The broker accepts a header name that is not UTF-8."""
    try:
        return strictly(batch)
    except UnicodeDecodeError:
        batch._buffer = _Forgiving(batch._buffer)
        return strictly(batch)


class _Forgiving(bytes):
    def __getitem__(self, where: Any) -> Any:
        part = super().__getitem__(where)
        return _Forgiving(part) if isinstance(where, slice) else part

    def decode(self, encoding: str = "utf-8", errors: str = "replace") -> str:
        return super().decode(encoding, errors)


# The library's own log stays out of ours: it repeats itself in an outage, and its debug level has passwords.
_library_log = logging.getLogger("kafka")
_library_log.setLevel(logging.ERROR)
_library_log.propagate = False
_library_log.addHandler(_complaint := _LastComplaint())
# Snappy's library reads zstd too, which saves the 24 MB of the one that the client asks for.
codec.has_zstd = lambda: True
default_records.zstd_decode = lambda data: bytes(cramjam.zstd.decompress(data))
Fetcher.PartitionRecords._contains_abort_marker = _is_abort_marker
DefaultRecordBatch._read_msg = _read_record
for _transport in (KafkaTCPTransport, KafkaSSLTransport):
    _transport._sock_recv = _keeping_last_words(_transport._sock_recv)
