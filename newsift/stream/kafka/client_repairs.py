"""Faults in kafka-python that would block a partition for ever, or hide why a sign-in failed."""

from collections.abc import Callable
from typing import Any

import cramjam
from kafka import codec
from kafka.consumer.fetcher import Fetcher
from kafka.net.transport import KafkaSSLTransport, KafkaTCPTransport
from kafka.record import default_records
from kafka.record.default_records import DefaultRecordBatch

Received = tuple[bytes, Exception | None]

_read_strictly = DefaultRecordBatch._read_msg


def repair_client() -> None:
    # Snappy's library reads zstd too, which saves the 24 MB of the one that the client asks for.
    codec.has_zstd = lambda: True
    default_records.zstd_decode = lambda data: bytes(cramjam.zstd.decompress(data))
    Fetcher.PartitionRecords._contains_abort_marker = _is_abort_marker
    DefaultRecordBatch._read_msg = _read_record
    for transport in (KafkaTCPTransport, KafkaSSLTransport):
        transport._sock_recv = _keeping_last_words(transport._sock_recv)


def _keeping_last_words(receive: Callable[[Any], Received]) -> Callable[[Any], Received]:
    """A broker refuses a password and hangs up. Read in one go, the refusal would be dropped."""

    def received(transport: Any) -> Received:
        data, error = receive(transport)
        return data, None if data else error  # the next read meets the closed socket again

    return received


def _is_abort_marker(self: object, batch: Any) -> bool:
    """Compaction can leave a control batch with no record, as it does after a worker was killed."""
    marker = next(batch, None) if batch.is_control_batch else None
    return bool(marker and marker.abort)


def _read_record(batch: Any) -> Any:
    """The broker accepts a header name that is not UTF-8."""
    try:
        return _read_strictly(batch)
    except UnicodeDecodeError:
        batch._buffer = _Forgiving(batch._buffer)
        return _read_strictly(batch)


class _Forgiving(bytes):
    def __getitem__(self, where: Any) -> Any:
        part = super().__getitem__(where)
        return _Forgiving(part) if isinstance(where, slice) else part

    def decode(self, encoding: str = "utf-8", errors: str = "replace") -> str:
        return super().decode(encoding, errors)
