"""A file or standard input as lines of bounded length."""

import codecs
import gzip
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from newsift.errors import InputError
from newsift.limits import MAX_DOCUMENT_BYTES, TOO_LARGE

AtLine = tuple[object, object]
"""A line's number, and the value that starts there or the `InputError` that refuses it."""
Stream = io.BufferedReader | gzip.GzipFile

# Damage is marked in the text, with characters that no text holds, so that it costs only its own record.
_LONG_LINE = "\udc00"
_DAMAGE = re.compile("[\udc00-\udcff]")


@contextmanager
def open_bytes(path: str | Path) -> Iterator[Stream]:
    with open(0 if str(path) == "-" else path, "rb", closefd=str(path) != "-") as file:  # noqa: SIM117
        with gzip.GzipFile(fileobj=file) if file.peek(1)[:1] == b"\x1f" else nullcontext(file) as stream:
            yield stream


def pieces(stream: Stream, encoding: str | None) -> Iterator[str]:
    """Lines. One that is over the limit comes in several pieces, of which only the last has a line end."""
    if stream.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    text = io.TextIOWrapper(stream, encoding or "utf-8-sig", errors="surrogateescape")
    return iter(lambda: text.readline(MAX_DOCUMENT_BYTES + 1), "")


def whole_lines(lines: Iterator[str]) -> Iterator[str]:
    """From `pieces`. A mark stands in for a line that is over the limit."""
    for line in lines:
        too_long = len(line) > MAX_DOCUMENT_BYTES
        while too_long and line and not line.endswith("\n"):
            line = next(lines, "")
        yield f"{_LONG_LINE}\n" if too_long else line


def check_readable(text: str) -> str:
    if not text.isascii() and (damage := _DAMAGE.search(text)):
        if damage[0] == _LONG_LINE:
            raise InputError(f"the line is {TOO_LARGE}; an article may hold 1 MB of text")
        raise InputError("the text is not UTF-8; save the file as UTF-8, or give --encoding (such as cp1252)")
    return text
