"""The records of `memory-changelog`. A key names one thing in a channel's memory; a tombstone removes it."""

import msgspec
from kafka.consumer.fetcher import ConsumerRecord

from newsift.errors import InputError, StateError
from newsift.index.changes import Change, Delivered, Fingerprint, Forgotten, Revision
from newsift.index.eviction import Lapsed
from newsift.stream.kafka import topics, wire
from newsift.stream.kafka.wire import Outgoing

Entry = Change | Lapsed


class Remembered(msgspec.Struct, kw_only=True):
    """One thing in a channel's memory. The record's key is the JSON array [type, channel, name]."""

    v: int
    change: Revision | Fingerprint | Delivered


def changelog_record(entry: Entry, partition: int) -> Outgoing:
    removes = isinstance(entry, Forgotten | Lapsed)
    value = None if removes else msgspec.json.encode({"v": wire.FORMAT, "change": entry})
    return Outgoing(topics.CHANGELOG, msgspec.json.encode(_key(entry)), value, partition)


def nudge(partition: int) -> Outgoing:
    """Removes nothing. The broker compacts a partition's last segment only once a later write closes it."""
    return changelog_record(Forgotten("", ""), partition)


def read_entry(record: ConsumerRecord) -> Entry:
    try:
        if record.value is not None:
            return wire.decode(record, Remembered).change
        kind, channel, name = msgspec.json.decode(record.key or b"", type=tuple[str, str, str])
        if kind == "delivered":
            return Forgotten(channel, name)
        return msgspec.convert({"kind": kind, "channel": channel, "name": name}, Lapsed)
    except (InputError, msgspec.DecodeError) as error:
        # Going on without it would give verdicts from a memory that is not the channel's.
        raise StateError(f"the changelog is damaged at {wire.origin(record)}: {error}") from error


def _key(entry: Entry) -> tuple[str, str, str]:
    match entry:
        case Revision():
            return "revision", entry.channel, entry.article_id
        case Fingerprint():
            return "fingerprint", entry.channel, entry.digest
        case Lapsed():
            return entry.kind, entry.channel, entry.name
        case _:
            return "delivered", entry.channel, entry.verdict_id
