"""What the records of each topic hold. newsift's own carry a format version."""

import base64
from collections.abc import Iterable, Iterator
from typing import TypeVar
from urllib.parse import urlsplit

import msgspec
from msgspec.json import encode

from newsift.config.feeds import FeedSettings
from newsift.errors import InputError, StateError
from newsift.records import Arrival, Verdict, Versioned, decode_versioned
from newsift.store.changes import Change, Delivered, Fingerprint, Forgotten, Joined, Lapsed, Revision
from newsift.stream import metrics
from newsift.stream.kafka import topics
from newsift.stream.kafka.clients import Outgoing, Record, RecordHeader
from newsift.stream.kafka.cluster import Cluster
from newsift.stream.kafka.fitting import fitted
from newsift.stream.logs import log

FORMAT = 1
POLL_PREFIX = "poll/"
_CHANGELOG_OVERHEAD = 1024
_LONGEST_CHANNEL = 64
_LONGEST_CAUSE = 300
_NAMED_BY = {Revision: "article_id", Fingerprint: "digest", Joined: "story", Delivered: "verdict_id"}

T = TypeVar("T")


class Scored(Versioned):
    """An article with its channel, its arrival time and its relevance."""

    arrival: Arrival


class Remembered(Versioned):
    """One thing in a channel's memory. The record's key is the JSON array [type, channel, name]."""

    change: Revision | Fingerprint | Delivered | Joined


class DeadLetter(Versioned):
    """A record that could not be used. The original stays at its offset for its topic's retention."""

    cause: str
    topic: str
    partition: int
    offset: int
    size: int
    value: str
    base64: bool
    truncated: bool


def decode(record: Record, kind: type[T]) -> T:
    """A later format raises `StateError`, not `InputError`: it is good data, and must wait for an upgrade."""
    try:
        return decode_versioned(record.value or b"", kind, FORMAT, _place(record))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{_place(record)} cannot be read: {error}") from error


def header(record: Record, name: str) -> str:
    return bytes(dict(record.headers).get(name) or b"").decode(errors="replace")


def folders(record: Record) -> list[str]:
    return [
        bytes(value).decode(errors="replace") for name, value in record.headers if name == "folder" and value
    ]


def origin(record: Record, cluster: Cluster) -> RecordHeader:
    """For what is written because of `record`. With it, the output shows how far the input was read."""
    return "origin", f"{cluster.address(record)}/{record.offset}".encode()


def home(key: str, cluster: Cluster) -> int:
    """The partition of a channel or a site, in each of the topics of fixed width."""
    return topics.partition_for(key, cluster.shapes[topics.CHANGELOG].partitions)


def scored_record(arrival: Arrival, cluster: Cluster, *headers: RecordHeader) -> Outgoing:
    key, value = arrival.channel.encode(), encode(Scored(FORMAT, arrival))
    _check_size(arrival, len(value), cluster)
    return Outgoing(topics.SCORED, key, value, home(arrival.channel, cluster), [("channel", key), *headers])


def read_scored(record: Record, cluster: Cluster) -> Arrival:
    arrival = decode(record, Scored).arrival
    _check_size(arrival, len(record.value), cluster)
    if len(arrival.channel) > _LONGEST_CHANNEL:
        raise InputError(f"its channel's name has over {_LONGEST_CHANNEL} characters")
    if (own := home(arrival.channel, cluster)) != record.partition:
        raise InputError(f"its channel's memory is in partition {own}")
    return arrival


def verdict_records(verdict: Verdict, arrived: float, scored: Record, cluster: Cluster) -> Iterator[Outgoing]:
    if verdict.kind != "seen":
        key, value = verdict.channel.encode(), verdict.to_json()
        headers = [("channel", key), ("kind", verdict.kind.encode()), ("arrived", b"%r" % arrived)]
        headers.append(origin(scored, cluster))
        for topic in (topics.VERDICTS, topics.NOVEL) if verdict.deliver else (topics.VERDICTS,):
            yield fitted(Outgoing(topic, key, value, None, headers), verdict, cluster.room(topic))


def read_verdicts(records: Iterable[Record]) -> Iterator[tuple[Verdict, float]]:
    """Each verdict with its arrival time. What another program has written there is passed over."""
    for record in records:
        try:
            yield decode(record, Verdict), float(header(record, "arrived") or record.timestamp / 1000)
        except ValueError as error:
            log.warning("not a verdict", origin=_place(record), cause=str(error))


def changelog_record(change: Change, cluster: Cluster) -> Outgoing:
    """The key names one thing in a channel's memory, and a tombstone removes it."""
    if isinstance(change, Lapsed):
        key, value = [change.kind, change.channel, change.name], None
    elif isinstance(change, Forgotten):
        key, value = ["delivered", change.channel, change.verdict_id], None
    else:
        key = [str(change.__struct_config__.tag), change.channel, getattr(change, _NAMED_BY[type(change)])]
        value = encode(Remembered(FORMAT, change))
    return Outgoing(topics.CHANGELOG, encode(key), value, home(change.channel, cluster))


def read_change(record: Record) -> Change:
    try:
        if record.value is not None:
            return decode(record, Remembered).change
        kind, channel, name = msgspec.json.decode(record.key or b"", type=tuple[str, str, str])
        if kind == "delivered":
            return Forgotten(channel, name)
        return msgspec.convert({"kind": kind, "channel": channel, "name": name}, Lapsed)
    except ValueError as error:
        # Going on without it would give verdicts from a memory that is not the channel's.
        raise StateError(f"the changelog is damaged at {_place(record)}: {error}") from error


def feed_home(feed: FeedSettings, cluster: Cluster) -> int:
    """By host name, so that one crawler spaces all the requests to a host."""
    return home(urlsplit(feed.url).netloc.rpartition("@")[2].lower(), cluster)


def poll_request(feed: FeedSettings, cluster: Cluster) -> Outgoing:
    key = (POLL_PREFIX + feed.name).encode()
    return Outgoing(topics.FEED_STATUS, key, encode(Versioned(FORMAT)), feed_home(feed, cluster))


def latest_under(prefix: str, records: Iterable[Record]) -> dict[str, bytes | None]:
    """By key. None for one that was removed."""
    named = (((record.key or b"").decode(errors="replace"), record.value) for record in records)
    return {name: value for name, value in named if name.startswith(prefix)}


def dead_letter(record: Record | Outgoing, cause: object, cluster: Cluster) -> Outgoing:
    """An `Outgoing` one, which its topic has no room for, has the partition and offset -1."""
    topic = cluster.name(record.topic) if isinstance(record, Outgoing) else record.topic
    partition, offset = (-1, -1) if isinstance(record, Outgoing) else (record.partition, record.offset)
    cause, whole, room = str(cause)[:_LONGEST_CAUSE], record.value or b"", cluster.room(topics.DEAD_LETTERS)
    log.warning("dead letter", cause=cause, topic=topic, partition=partition, offset=offset)
    metrics.dead_letters.inc()
    is_text, kept = whole.decode(errors="replace").encode() == whole, whole[:room]
    letter = DeadLetter(FORMAT, cause, topic, partition, offset, len(whole), "", not is_text, False)
    while True:
        letter.value = kept.decode(errors="ignore") if is_text else base64.b64encode(kept).decode()
        letter.truncated = kept != whole
        if (outgoing := Outgoing(topics.DEAD_LETTERS, topic.encode(), encode(letter))).size <= room:
            return outgoing
        kept = kept[: len(kept) // 2]


def _check_size(arrival: Arrival, size: int, cluster: Cluster) -> None:
    """What is judged must also fit the changelog, whose keys repeat the id and the channel."""
    size += len(encode([arrival.article.id, arrival.channel])) + _CHANGELOG_OVERHEAD
    for topic in (topics.SCORED, topics.CHANGELOG):
        if size > (room := cluster.room(topic)):
            raise InputError(f"the article is too large: it needs {size} bytes, and {topic} takes {room}")


def _place(record: Record) -> str:
    return f"{record.topic} partition {record.partition} offset {record.offset}"
