"""Reads the files that people have, as streams: JSON Lines, JSON, CSV and saved feeds, gzipped or not."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from queue import Queue
from typing import Any, TypeVar

import msgspec

from newsift.dates import DateOrder
from newsift.errors import InputError, OnError, reading, refuse
from newsift.feeds.files.csv_records import csv_rows, heading_in
from newsift.feeds.files.json_records import json_lines, json_values
from newsift.feeds.files.lines import AtLine, check_readable, open_bytes, pieces
from newsift.fields import article_from_fields, field_named
from newsift.limits import MAX_DOCUMENT_BYTES
from newsift.records import Article

T = TypeVar("T")

_LINES_BEFORE_HEADING = 30
_WRAPPERS = ("articles", "items", "results", "data", "entries")
_NOT_TEXT = {
    b"PK\x03\x04": "a ZIP archive or a workbook; unpack it, or save it as CSV",
    b"\xd0\xcf\x11\xe0": "an Office file; save it as CSV",
    b"PAR1": "a Parquet file; export it as JSON Lines",
    b"%PDF": "a PDF file",
}
_LINGER_SECONDS = 0.05


def read_articles(
    path: str | Path,
    on_error: OnError = refuse,
    *,
    encoding: str | None = None,
    date_order: DateOrder = None,
    on_warning: Callable[[str], None] = lambda message: None,
) -> Iterator[Article]:
    """`-` is standard input. `on_error` gets each refusal, with its file and line, and the rest is read."""

    def article(fields: dict[str, Any], place: str) -> Article:
        return article_from_fields(fields, date_order or "ask", lambda text: on_warning(f"{place}: {text}"))

    return read_records(path, article, on_error, encoding)


def read_records(
    path: str | Path, make: Callable[[dict[str, Any], str], T], on_error: OnError, encoding: str | None = None
) -> Iterator[T]:
    """What `make` makes of each JSON object, CSV row or feed item, and its place. It may refuse one."""
    name = "stdin" if str(path) == "-" else str(path)
    for line, found in _records(path, name, encoding):
        with reading(place := f"{name}:{line}" if line else name, on_error):
            if isinstance(found, InputError):
                raise found
            if not isinstance(found, dict):
                raise InputError('expected a JSON object, such as {"title": ..., "text": ...}')
            yield make(found, place)


def _records(path: str | Path, name: str, encoding: str | None) -> Iterator[AtLine]:
    """The content tells the format. The file's name only settles a doubt."""
    faults: list[InputError] = []
    with reading(None, faults.append), open_bytes(path) as stream:
        start = stream.peek(4096)[:4096]
        if kind := _NOT_TEXT.get(start[:4]):
            raise InputError(f"this is {kind}")
        if start.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<"):
            yield from _saved_feed(stream.read(MAX_DOCUMENT_BYTES + 1), name)
            return
        suffix = Path(name.lower().removesuffix(".gz")).suffix
        for line, found in _reader(pieces(stream, encoding), suffix):
            yield from _unwrapped(line, found, name) if isinstance(found, dict) else [(line, found)]
    yield from (("", fault) for fault in faults)


def _reader(lines: Iterator[str], suffix: str) -> Iterator[AtLine]:
    head: list[str] = []
    filled, by_line = [], suffix in (".jsonl", ".ndjson")
    for line in lines:
        head.append(line)
        bare = line.strip()
        if bare.startswith(("{", "[")) and suffix not in (".csv", ".tsv"):
            # `json_values` takes any layout, but is slower and recovers less well from a bad line.
            whole = bare.startswith("{") and bare != "{" and (by_line or bare.endswith("}"))
            return (json_lines if whole else json_values)(chain(head, lines))
        if heading := heading_in(line):
            return csv_rows(*heading, len(head), lines)
        filled += [len(head)] if bare else []
        if len(filled) > _LINES_BEFORE_HEADING or len(line) > MAX_DOCUMENT_BYTES or len(head) > 100_000:
            break
    if by_line or suffix == ".json" or not filled:
        return json_lines(chain(head, lines))
    start = check_readable(head[filled[0] - 1].strip()[:60])
    cause = f"not JSON, a feed, or a table with a column named title or text; it starts {start!r}"
    return iter([(filled[0], InputError(cause))])


def _unwrapped(line: object, fields: dict[str, Any], name: str) -> Iterator[AtLine]:
    """A JSON Feed, or a news API's `{"articles": [...]}`, stands for the records in it."""
    inner = next((fields[key] for key in _WRAPPERS if isinstance(fields.get(key), list)), None)
    if inner is None:
        yield line, fields
    elif _is_json_feed(fields):
        yield from _saved_feed(msgspec.json.encode(fields), name)
    elif {"title", "text"}.isdisjoint(map(field_named, fields)) and all(isinstance(x, dict) for x in inner):
        yield from ((f"{line}, item {at}", each) for at, each in enumerate(inner, 1))
    else:
        yield line, fields


def _is_json_feed(fields: dict[str, Any]) -> bool:
    """Publishers write all sorts in `version`, so the format's other names count too."""
    items = fields.get("items")
    if not isinstance(items, list) or "text" in map(field_named, fields.keys() - {"description"}):
        return False
    names = {name for item in items if isinstance(item, dict) for name in item}
    marks = {"version", "home_page_url", "feed_url", "content_text", "date_published"}
    certain = "jsonfeed" in str(fields.get("version")).lower() or "content_html" in names
    return certain or ("title" in fields and not marks.isdisjoint(names | fields.keys()))


def _saved_feed(document: bytes, name: str) -> Iterator[AtLine]:
    from newsift.feeds.news import every_article  # the parsers load slowly, and most files need none
    from newsift.feeds.parse import parse_feed

    feed = parse_feed(document)
    yield from (("", InputError(each)) for each in feed.problems + ["the feed is cut short"] * feed.cut_short)
    yield from (("", msgspec.structs.asdict(article)) for article in every_article(feed, name))


def prompt_batches(articles: Iterable[Article], size: int) -> Iterator[list[Article]]:
    """Full batches while input is plentiful; when it pauses, whatever has arrived."""
    arrived: Queue[Article | Exception | None] = Queue(2 * size)

    def read() -> None:
        try:
            for article in articles:
                arrived.put(article)
            arrived.put(None)
        except Exception as error:
            arrived.put(error)

    threading.Thread(target=read, daemon=True).start()
    while True:
        taken = [arrived.get()]
        time.sleep(_LINGER_SECONDS if arrived.qsize() < size else 0)
        taken += [arrived.get() for _ in range(min(arrived.qsize(), size - 1))]
        if batch := [each for each in taken if isinstance(each, Article)]:
            yield batch
        if isinstance(taken[-1], Exception):
            raise taken[-1]
        if taken[-1] is None:
            return
