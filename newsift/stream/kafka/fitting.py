"""Cuts a verdict that is too large for its topic."""

from bisect import bisect_right
from itertools import accumulate
from typing import Any

from msgspec.json import encode
from msgspec.structs import replace

from newsift.records import Verdict
from newsift.stream.kafka.clients import Outgoing

_WHOLE_OR_NOT_AT_ALL = ("url", "feed", "language", "image", "enclosure")


def fitted(record: Outgoing, verdict: Verdict, room: int) -> Outgoing:
    length = room
    while record.size > room:
        record = record._replace(value=_cut(verdict, length).to_json())
        length = length * 3 // 4
    return record


def _cut(verdict: Verdict, length: int) -> Verdict:
    """The text gets `length` characters, and each of the other parts that can grow a small share of that."""
    article, share = verdict.article, max(length // 8, 1)

    def leading(items: list[Any]) -> list[Any]:
        return items[: bisect_right(list(accumulate(len(encode(each)) for each in items)), share)]

    return replace(
        verdict,
        article=replace(
            article,
            id=article.id[:length],
            title=article.title.lstrip()[:share] if article.has_words else "…",  # its links may all be cut
            text=article.text.lstrip()[:length],
            extra=article.extra if len(encode(article.extra)) <= length else {},
            **{name: None for name in _WHOLE_OR_NOT_AT_ALL if len(encode(getattr(article, name))) > share},
        ),
        sources=leading(verdict.sources),
        new_sentences=leading(verdict.new_sentences),
        changes=leading(verdict.changes),
        relevance=verdict.relevance and replace(verdict.relevance, words=[], sentences=[]),
        reason=verdict.reason.removesuffix(".")[:length] + "; its text was cut to fit the broker's limit.",
        truncated=True,
    )
