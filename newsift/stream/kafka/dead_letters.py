"""Records that cannot be used, set aside with their cause and origin."""

import base64
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from newsift.stream import metrics
from newsift.stream.kafka import topics, wire
from newsift.stream.kafka.cluster import Cluster
from newsift.stream.kafka.wire import Outgoing, Record
from newsift.stream.logs import get_logger

_CAUSE_LENGTH = 300

_log = get_logger(__name__)


class DeadLetter(msgspec.Struct, kw_only=True):
    """A record that could not be used. The original stays at its offset for its topic's retention."""

    v: int
    cause: str
    topic: str
    partition: int
    offset: int
    size: int
    value: str
    base64: bool
    truncated: bool


class Unsent(NamedTuple):
    """A record that its topic has no room for, and that therefore has no place in it."""

    topic: str
    value: bytes | None
    partition: int = -1
    offset: int = -1


def dead_letter(record: Record | Unsent, cause: object, cluster: Cluster) -> Outgoing:
    whole, room = record.value or b"", cluster.room(topics.DEAD_LETTERS)
    is_text, kept = whole.decode(errors="replace").encode() == whole, whole[:room]
    while True:
        letter = DeadLetter(
            v=wire.FORMAT,
            cause=str(cause)[:_CAUSE_LENGTH],
            topic=record.topic,
            partition=record.partition,
            offset=record.offset,
            size=len(whole),
            value=kept.decode(errors="ignore") if is_text else base64.b64encode(kept).decode(),
            base64=not is_text,
            truncated=kept != whole,
        )
        outgoing = Outgoing(topics.DEAD_LETTERS, record.topic.encode(), msgspec.json.encode(letter))
        if outgoing.size <= room:
            return outgoing
        kept = kept[: len(kept) // 2]


def report_dead_letters(committed: Sequence[Outgoing]) -> None:
    for record in committed:
        if record.topic == topics.DEAD_LETTERS and record.value:
            letter = msgspec.json.decode(record.value, type=DeadLetter)
            where = {"topic": letter.topic, "partition": letter.partition, "offset": letter.offset}
            _log.warning("dead letter", cause=letter.cause, **where)
            metrics.dead_letters.inc()
