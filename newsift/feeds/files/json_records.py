"""Records from JSON Lines, and from JSON arrays and indented JSON of any length.

Not with ijson, which knows no line numbers, refuses NaN and cannot go on after a broken element.
"""

import json
import re
from collections.abc import Iterator

from newsift.errors import InputError
from newsift.feeds.files.lines import AtLine, check_readable, whole_lines
from newsift.feeds.lenient_json import LENIENT_JSON, decode_json
from newsift.limits import MAX_DOCUMENT_BYTES, TOO_LARGE

_NEXT_VALUE = r"(?P<indent>\n[ \t,]{0,80})?(?P<first>[^\s,\ufeff])"


def json_lines(lines: Iterator[str]) -> Iterator[AtLine]:
    for number, line in enumerate(whole_lines(lines), 1):
        # Files joined with `cat` have byte-order marks in the middle.
        if line := line.strip().strip("\ufeff\x1a\x1e,"):
            yield number, _decoded(line)


def json_values(lines: Iterator[str]) -> Iterator[AtLine]:
    """Only one element of an array is in memory at a time."""
    window, in_array = _Window(lines), False
    while found := window.seek(_NEXT_VALUE):
        window.advance(found.start("first"))
        line = window.line
        if found["first"] == ("]" if in_array else "["):
            in_array = not in_array
            window.advance(found.end())
            continue
        try:
            yield line, _decoded(window.value())
        except InputError as error:
            # Reading goes on at the next value that starts a line as the broken one did.
            if not (found["indent"] and window.seek(re.escape(found["indent"]) + r"[{\[]")):
                yield line, InputError(f"{error}; nothing after it was read")
                return
            yield line, error
    if in_array:
        yield window.line, InputError("the JSON array is not closed; is the file cut short?")


def _decoded(source: str) -> object:
    try:
        return decode_json(check_readable(source))
    except InputError as error:
        return error


class _Window:
    """The part of a text that is being read."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines, self._text, self._at, self.line = lines, "\n", 0, 0

    def advance(self, to: int) -> None:
        self.line += self._text.count("\n", self._at, to)
        self._at = to

    def seek(self, pattern: str) -> re.Match[str] | None:
        while not (found := re.compile(pattern).search(self._text, self._at)):
            self.advance(max(self._at, len(self._text) - 1))
            if not self._extend():
                return None
        self.advance(found.start())
        return found

    def value(self) -> str:
        """The text of the value that starts here."""
        while True:
            try:
                start = self._at
                self.advance(LENIENT_JSON.raw_decode(self._text, start)[1])
                return self._text[start : self._at]
            except (ValueError, RecursionError) as error:
                unfinished = isinstance(error, json.JSONDecodeError) and (
                    error.pos >= len(self._text) - 8 or error.msg.startswith("Unterminated")
                )
                if unfinished and len(self._text) - self._at > MAX_DOCUMENT_BYTES:
                    raise InputError(f"the record is {TOO_LARGE}") from error
                if not (unfinished and self._extend()):
                    raise InputError(f"not JSON ({getattr(error, 'msg', error)})") from error

    def _extend(self) -> bool:
        """At least doubles what is left, so that trying again costs linear time in all."""
        parts, wanted = [self._text[self._at :]], len(self._text) - self._at
        while wanted > 0 or len(parts) == 1:
            parts.append(next(self._lines, ""))
            wanted = wanted - len(parts[-1]) if parts[-1] else 0
        self._text, self._at = "".join(parts), 0
        return bool(parts[1])
