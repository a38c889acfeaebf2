"""Records that cannot be used, set aside with their cause and origin."""

import base64
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
from kafka.consumer.fetcher import ConsumerRecord

from newsift.stream import metrics
from newsift.stream.kafka import topics, wire
from newsift.stream.kafka.wire import Outgoing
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


def dead_letter(record: ConsumerRecord | Unsent, cause: object, room: int) -> Outgoing:
    whole = record.value or b""
    length = min(len(whole), room)
    while True:
        letter = _letter(record, str(cause)[:_CAUSE_LENGTH], whole, length)
        if letter.size <= room:
            return letter
        length //= 2


def report_dead_letters(committed: Sequence[Outgoing]) -> None:
    for record in committed:
        if record.topic == topics.DEAD_LETTERS and record.value:
            letter = msgspec.json.decode(record.value, type=DeadLetter)
            where = {"topic": letter.topic, "partition": letter.partition, "offset": letter.offset}
            _log.warning("dead letter", cause=letter.cause, **where)
            metrics.dead_letters()


def _letter(record: ConsumerRecord | Unsent, cause: str, whole: bytes, length: int) -> Outgoing:
    is_text = whole.decode(errors="replace").encode() == whole
    kept = whole[:length]
    letter = DeadLetter(
        v=wire.FORMAT,
        cause=cause,
        topic=record.topic,
        partition=record.partition,
        offset=record.offset,
        size=len(whole),
        value=kept.decode(errors="ignore") if is_text else base64.b64encode(kept).decode(),
        base64=not is_text,
        truncated=length < len(whole),
    )
    return Outgoing(topics.DEAD_LETTERS, record.topic.encode(), msgspec.json.encode(letter))
