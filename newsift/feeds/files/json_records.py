"""Records from JSON Lines, and from JSON arrays and indented JSON of any length."""

import json
import re
from collections.abc import Iterator
from typing import Any

from newsift.errors import InputError
from newsift.feeds.files.source import OnError, Record, check_decoded, whole_lines
from newsift.feeds.lenient_json import LENIENT_JSON, decode_json, storable
from newsift.feeds.limits import MAX_DOCUMENT_BYTES, TOO_LARGE

_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD]")


def json_lines(name: str, lines: Iterator[str], on_error: OnError) -> Iterator[Record]:
    for number, line in enumerate(whole_lines(name, lines, 1, on_error), 1):
        try:
            # Files joined with `cat` have byte-order marks in the middle.
            if line := line.strip().strip("\ufeff\x1a\x1e,"):
                check_decoded(line)
                yield Record(f"{name}:{number}", _object(decode_json(line)))
        except InputError as error:
            on_error(InputError(f"{name}:{number}: {error}"))


def json_values(name: str, lines: Iterator[str], on_error: OnError) -> Iterator[Record]:
    """Only one element of an array is in memory at a time."""
    window = _Window(lines)
    in_array = False
    while first := window.next_character():
        place = f"{name}:{window.line}"
        if first == ("]" if in_array else "["):
            in_array = not in_array
            window.advance(window.at + 1)
            continue
        try:
            yield Record(place, _object(window.value()))
        except InputError as error:
            on_error(InputError(f"{place}: {error}"))
    if in_array and not window.abandoned:
        on_error(InputError(f"{name}:{window.line}: the JSON array is not closed; is the file cut short?"))


def _object(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError('expected a JSON object, such as {"title": ..., "text": ...}')
    return value


class _Window:
    """The part of a text that is being decoded."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines = lines
        self._text = ""
        self._indent: str | None = ""
        self.at = 0
        self.line = 1
        self.abandoned = False

    def next_character(self) -> str:
        while not self.abandoned:
            gap = _BETWEEN_VALUES.match(self._text, self.at)
            assert gap
            _, newline, indent = gap[0].rpartition("\n")
            if newline:
                self._indent = indent
            elif self._indent is not None:
                self._indent += indent[:80] if len(self._indent) < 80 else ""
            self.advance(gap.end())
            if self.at < len(self._text):
                return self._text[self.at]
            if not self._extend():
                break
        return ""

    def advance(self, to: int) -> None:
        self.line += self._text.count("\n", self.at, to)
        self.at = to

    def value(self) -> Any:
        indent, self._indent = self._indent, None
        while True:
            try:
                value, end = LENIENT_JSON.raw_decode(self._text, self.at)
                source = self._text[self.at : end]
                value = storable(value) if _SURROGATE_ESCAPE.search(source) else value
                break
            except (ValueError, RecursionError) as error:
                unfinished = isinstance(error, json.JSONDecodeError) and (
                    error.pos >= len(self._text) - 8 or error.msg.startswith("Unterminated")
                )
                too_large = unfinished and len(self._text) - self.at > MAX_DOCUMENT_BYTES
                if unfinished and not too_large and self._extend():
                    continue
                cause = (
                    f"the record is {TOO_LARGE}"
                    if too_large
                    else f"not JSON ({getattr(error, 'msg', error)})"
                )
                self.abandoned = not self._skip_to_sibling(indent)
                raise InputError(cause + ("; nothing after it was read" if self.abandoned else "")) from error
        self.advance(end)
        check_decoded(source)
        return value

    def _skip_to_sibling(self, indent: str | None) -> bool:
        """Finds the next value that starts a line as the broken one did."""
        if indent is None:
            return False
        start = re.compile(rf"\n{re.escape(indent)}[{{\[]")
        while not (found := start.search(self._text, self.at)):
            self.advance(max(self.at, len(self._text) - len(indent) - 1))
            if not self._extend():
                return False
        self.advance(found.start())
        return True

    def _extend(self) -> bool:
        """At least doubles what is left, so that trying again costs linear time in all."""
        parts, wanted = [self._text[self.at :]], len(self._text) - self.at
        for line in self._lines:
            parts.append(line)
            wanted -= len(line)
            if wanted < 0:
                break
        self._text, self.at = "".join(parts), 0
        return len(parts) > 1
