"""The records of `verdicts` and `novel-documents`."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from newsift.records import Verdict
from newsift.stream.kafka import topics, wire
from newsift.stream.kafka.cluster import Cluster
from newsift.stream.kafka.wire import Outgoing, Record
from newsift.stream.logs import get_logger

_CUT_CLAUSE = "; its text was cut to fit the broker's limit."

_log = get_logger(__name__)

T = TypeVar("T")


def verdict_records(
    verdict: Verdict, arrived: float, origin: wire.Header, cluster: Cluster
) -> list[Outgoing]:
    if verdict.kind == "seen":
        return []
    key = verdict.channel.encode()
    headers = [("channel", key), ("kind", verdict.kind.encode()), ("arrived", repr(arrived).encode())]
    whole = Outgoing(topics.VERDICTS, key, verdict.to_json(), None, [*headers, origin])
    records = [whole, whole._replace(topic=topics.NOVEL)] if verdict.deliver else [whole]
    return [fitted(record, verdict, cluster.room(record.topic)) for record in records]


def read_verdicts(records: Iterable[Record]) -> Iterator[tuple[Verdict, float]]:
    """Each verdict with its arrival time. What another program has written there is passed over."""
    for record in records:
        try:
            arrived = float(wire.header(record, "arrived") or record.timestamp / 1000)
            yield wire.decode(record, Verdict), arrived
        except ValueError as error:
            _log.warning("not a verdict", origin=wire.place(record), cause=str(error))


def fitted(record: Outgoing, verdict: Verdict, room: int) -> Outgoing:
    length = min(room, record.size)
    while record.size > room:
        record = record._replace(value=_cut(verdict, length).to_json())
        length = length * 3 // 4
    return record


def _cut(verdict: Verdict, length: int) -> Verdict:
    """The text gets `length` characters, and each of the other parts that can grow a small share of that."""
    article, share = verdict.article, max(length // 8, 1)
    return replace(
        verdict,
        article=replace(
            article,
            id=article.id[:length],
            title=article.title.lstrip()[:share] if article.has_words else "…",  # its links may all be cut
            text=article.text.lstrip()[:length],
            url=_whole_or_none(article.url, share),
            feed=_whole_or_none(article.feed, share),
            language=_whole_or_none(article.language, share),
            image=_whole_or_none(article.image, share),
            enclosure=_whole_or_none(article.enclosure, share),
            extra=_whole_or_none(article.extra, length) or {},
        ),
        sources=_leading(verdict.sources, share),
        new_sentences=_leading(verdict.new_sentences, share),
        changes=_leading(verdict.changes, share),
        relevance=verdict.relevance and replace(verdict.relevance, words=[], sentences=[]),
        reason=verdict.reason.removesuffix(".")[:length] + _CUT_CLAUSE,
        truncated=True,
    )


def _whole_or_none(part: T, room: int) -> T | None:
    return part if len(msgspec.json.encode(part)) <= room else None


def _leading(items: list[T], room: int) -> list[T]:
    for count, item in enumerate(items):
        room -= len(msgspec.json.encode(item))
        if room < 0:
            return items[:count]
    return items
