"""The records of `memory-changelog`. A key names one thing in a channel's memory; a tombstone removes it."""

import msgspec

from newsift.errors import InputError, StateError
from newsift.store.changes import Change, Delivered, Fingerprint, Forgotten, Joined, Lapsed, Revision
from newsift.stream.kafka import topics, wire
from newsift.stream.kafka.wire import Outgoing, Record


class Remembered(msgspec.Struct, kw_only=True):
    """One thing in a channel's memory. The record's key is the JSON array [type, channel, name]."""

    v: int
    change: Revision | Fingerprint | Delivered | Joined


def changelog_record(change: Change, partition: int) -> Outgoing:
    removes = isinstance(change, Forgotten | Lapsed)
    value = None if removes else msgspec.json.encode({"v": wire.FORMAT, "change": change})
    return Outgoing(topics.CHANGELOG, msgspec.json.encode(_key(change)), value, partition)


def nudge(partition: int) -> Outgoing:
    """Removes nothing. The broker compacts a partition's last segment only once a later write closes it."""
    return changelog_record(Forgotten("", ""), partition)


def read_change(record: Record) -> Change:
    try:
        if record.value is not None:
            return wire.decode(record, Remembered).change
        kind, channel, name = msgspec.json.decode(record.key or b"", type=tuple[str, str, str])
        if kind == "delivered":
            return Forgotten(channel, name)
        return msgspec.convert({"kind": kind, "channel": channel, "name": name}, Lapsed)
    except (InputError, msgspec.DecodeError) as error:
        # Going on without it would give verdicts from a memory that is not the channel's.
        raise StateError(f"the changelog is damaged at {wire.place(record)}: {error}") from error


def _key(change: Change) -> tuple[str, str, str]:
    match change:
        case Revision():
            return "revision", change.channel, change.article_id
        case Fingerprint():
            return "fingerprint", change.channel, change.digest
        case Joined():
            return "joined", change.channel, change.story
        case Lapsed():
            return change.kind, change.channel, change.name
        case _:
            return "delivered", change.channel, change.verdict_id
