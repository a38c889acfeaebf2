"""What all of newsift's own records share: a format version, and the parts of a Kafka record."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias, TypeVar

import msgspec
from kafka.consumer.fetcher import ConsumerRecord

from newsift.errors import InputError, StateError

FORMAT = 1
BATCH_BYTES = 2 * 2**20
FOLDER_HEADER = "folder"
"""On `articles`: only the crawler knows the folder of a feed from its `--opml`."""

T = TypeVar("T")
Header = tuple[str, bytes]
Record: TypeAlias = ConsumerRecord


class Outgoing(NamedTuple):
    topic: str
    """Without the prefix."""
    key: bytes | None
    value: bytes | None
    """None is a tombstone."""
    partition: int | None = None
    headers: Sequence[Header] = ()

    @property
    def size(self) -> int:
        headers = sum(len(name) + len(value) for name, value in self.headers)
        return len(self.key or b"") + len(self.value or b"") + headers


class _Versioned(msgspec.Struct):
    v: int


def header(record: Record, name: str) -> bytes | None:
    found: bytes | None = dict(record.headers).get(name)
    return found


def place(record: Record) -> str:
    return f"{record.topic} partition {record.partition} offset {record.offset}"


def decode(record: Record, kind: type[T]) -> T:
    """A later format raises `StateError`, not `InputError`: it is good data, and must wait for an upgrade."""
    try:
        version = msgspec.json.decode(record.value or b"", type=_Versioned).v
        if version > FORMAT:
            raise StateError(
                f"{place(record)} has format {version}, from a later newsift; this one reads {FORMAT}"
            )
        return msgspec.json.decode(record.value, type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"{place(record)} cannot be read: {error}") from error
