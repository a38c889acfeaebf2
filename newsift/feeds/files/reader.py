"""Tells a file's format from its content, and reads it as a stream."""

import zlib
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from newsift.dates import DateOrder
from newsift.errors import InputError
from newsift.feeds.files.csv_records import csv_rows, heading_in
from newsift.feeds.files.json_records import json_lines, json_values
from newsift.feeds.files.source import (
    STDIN,
    OnError,
    Record,
    as_text,
    check_decoded,
    open_bytes,
    pieces,
    refuse,
)
from newsift.feeds.limits import MAX_DOCUMENT_BYTES
from newsift.fields import article_from_fields, field_named
from newsift.records import Article

if TYPE_CHECKING:
    from newsift.feeds.item import Feed

_LINES_BEFORE_HEADING = 30
_WRAPPERS = ("articles", "items", "results", "data", "entries")
_NOT_TEXT = {
    b"PK\x03\x04": "a ZIP archive or a workbook; unpack it, or save it as CSV",
    b"\xd0\xcf\x11\xe0": "an Office file; save it as CSV",
    b"PAR1": "a Parquet file; export it as JSON Lines",
    b"%PDF": "a PDF file",
}


def read_articles(
    path: str | Path,
    on_error: OnError = refuse,
    *,
    encoding: str | None = None,
    date_order: DateOrder | None = None,
    on_warning: Callable[[str], None] = lambda message: None,
) -> Iterator[Article]:
    """`-` is standard input. `on_error` gets each refusal, with its file and line, and the rest is read."""
    warnings: list[str] = []
    for place, fields in read_records(path, on_error, encoding=encoding):
        try:
            article = article_from_fields(fields, date_order, warnings.append)
        except InputError as error:
            on_error(InputError(f"{place}: {error}"))
        else:
            for warning in warnings:
                on_warning(f"{place}: {warning}")
            yield article
        warnings.clear()


def read_records(
    path: str | Path, on_error: OnError = refuse, *, encoding: str | None = None
) -> Iterator[Record]:
    """Each JSON object, CSV row or feed item as it is written, for readers of other things than articles."""
    name = "stdin" if str(path) == STDIN else str(path)
    reported = None

    def report(error: InputError) -> None:
        nonlocal reported
        on_error(reported := error)

    try:
        for record in _records(path, name, encoding, report):
            yield from _unwrapped(record, name, report)
    except (InputError, OSError, EOFError, zlib.error, UnicodeError) as error:
        if error is reported:  # `on_error` raised it
            raise
        on_error(InputError(f"{name}: {getattr(error, 'strerror', None) or error}"))


def _records(path: str | Path, name: str, encoding: str | None, on_error: OnError) -> Iterator[Record]:
    with open_bytes(path) as stream:
        start = stream.peek(4096)[:4096]
        if kind := _NOT_TEXT.get(start[:4]):
            raise InputError(f"this is {kind}")
        if start.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<"):
            from newsift.feeds.parse import parse_feed

            yield from _saved_feed(parse_feed(stream.read(MAX_DOCUMENT_BYTES + 1)), name, on_error)
            return
        lines = pieces(as_text(stream, encoding))
        suffix = Path(name.lower().removesuffix(".gz")).suffix
        table, by_line = suffix in (".csv", ".tsv"), suffix in (".jsonl", ".ndjson")
        head: list[str] = []
        filled = 0
        for line in lines:
            head.append(line)
            opening = line.lstrip()[:1]
            if opening in ("{", "[") and not table:
                whole = _is_json_line(line, by_line)
                yield from (json_lines if whole else json_values)(name, chain(head, lines), on_error)
                return
            if heading := heading_in(line):
                yield from csv_rows(name, heading, len(head), lines, on_error)
                return
            filled += bool(opening)
            if filled > _LINES_BEFORE_HEADING or len(line) > MAX_DOCUMENT_BYTES or len(head) > 100_000:
                break
        if by_line or suffix == ".json":
            yield from json_lines(name, chain(head, lines), on_error)
        elif filled:
            number, first = next((at, line) for at, line in enumerate(head, 1) if line.strip())
            check_decoded(first)
            on_error(
                InputError(
                    f"{name}:{number}: not JSON, a feed, or a table with a column named title or text;"
                    f" it starts {first.strip()[:60]!r}"
                )
            )


def _is_json_line(first: str, named_so: bool) -> bool:
    """The other reader takes any layout, but is slower and recovers less well from a bad line."""
    first = first.strip()
    return first.startswith("{") and first != "{" and (named_so or first.endswith("}"))


def _unwrapped(record: Record, name: str, on_error: OnError) -> Iterator[Record]:
    """A JSON Feed, or a news API's `{"articles": [...]}`, stands for the records in it."""
    fields = record.fields
    inner = next((fields[key] for key in _WRAPPERS if isinstance(fields.get(key), list)), None)
    if inner is None:
        yield record
    elif _is_json_feed(fields):
        from newsift.feeds.json_feed import json_feed

        yield from _saved_feed(json_feed(fields, ""), name, on_error)
    elif {"title", "text"}.isdisjoint(map(field_named, fields)) and all(isinstance(x, dict) for x in inner):
        yield from (Record(f"{record.place}, item {at}", each) for at, each in enumerate(inner, 1))
    else:
        yield record


def _is_json_feed(fields: dict[str, Any]) -> bool:
    """Publishers write all sorts in `version`, so the format's other names count too."""
    items = fields.get("items")
    if not isinstance(items, list) or "text" in map(field_named, fields.keys() - {"description"}):
        return False
    names = {name for item in items if isinstance(item, dict) for name in item}
    marks = {"version", "home_page_url", "feed_url", "content_text", "date_published"}
    return (
        "jsonfeed" in str(fields.get("version")).lower()
        or "content_html" in names
        or ("title" in fields and not marks.isdisjoint(names | fields.keys()))
    )


def _saved_feed(feed: "Feed", name: str, on_error: OnError) -> Iterator[Record]:
    from newsift.feeds.news import every_article

    for problem in feed.problems + ["the feed is cut short"] * feed.cut_short:
        on_error(InputError(f"{name}: {problem}"))
    for article in every_article(feed, name):
        yield Record(name, msgspec.structs.asdict(article))
