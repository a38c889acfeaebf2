"""A file or standard input as lines of bounded length."""

import codecs
import gzip
import io
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from newsift.errors import InputError
from newsift.feeds.limits import MAX_DOCUMENT_BYTES, TOO_LARGE

OnError = Callable[[InputError], None]

STDIN = "-"
_UNDECODED = re.compile("[\udc80-\udcff]")


class Record(NamedTuple):
    place: str
    """`FILE:LINE`, for messages."""
    fields: dict[str, Any]


@contextmanager
def open_bytes(path: str | Path) -> Iterator[io.BufferedReader | gzip.GzipFile]:
    with ExitStack() as stack:
        source = 0 if str(path) == STDIN else path
        stream = stack.enter_context(open(source, "rb", closefd=source != 0))
        yield stack.enter_context(gzip.GzipFile(fileobj=stream)) if stream.peek(1)[:1] == b"\x1f" else stream


def as_text(stream: io.BufferedReader | gzip.GzipFile, encoding: str | None) -> io.TextIOWrapper:
    """Bytes that do not decode are kept, so that only the record that holds them is refused."""
    if stream.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    return io.TextIOWrapper(stream, encoding or "utf-8-sig", errors="surrogateescape")


def pieces(text: io.TextIOWrapper) -> Iterator[str]:
    """Lines. One that is over the limit comes in several pieces, of which only the last has a line end."""
    while piece := text.readline(MAX_DOCUMENT_BYTES + 1):
        yield piece


def whole_lines(name: str, lines: Iterator[str], first: int, on_error: OnError) -> Iterator[str]:
    """From `pieces`. A line over the limit is reported, and an empty one keeps its place."""
    for number, line in enumerate(lines, first):
        if len(line) > MAX_DOCUMENT_BYTES:
            on_error(
                InputError(f"{name}:{number}: the line is {TOO_LARGE}; an article may hold 1 MB of text")
            )
            while line and not line.endswith("\n"):
                line = next(lines, "")
            line = "\n"
        yield line


def check_decoded(text: str) -> None:
    if not text.isascii() and _UNDECODED.search(text):
        raise InputError("the text is not UTF-8; save the file as UTF-8, or give --encoding (such as cp1252)")


def refuse(error: InputError) -> None:
    """The `OnError` that stops at the first bad input."""
    raise error
