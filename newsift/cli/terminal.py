"""Fits text to the terminal, and keeps other people's text from steering it."""

import re
import shutil
from typing import Any, TextIO

import click

_NARROWEST = 20
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    """One line, with no escape sequence or direction override."""
    return _CONTROLS.sub("", " ".join(text.split()))


def wrapped(text: str, width: int | None) -> list[str]:
    """Plain lines, broken between words. An address stays whole, so that it can be clicked and copied."""
    if width is None:
        return [plain(text)]
    import wcwidth

    width = max(width, _NARROWEST)
    lines: list[str] = []
    for word in plain(text).split():
        if lines and wcwidth.width(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:
            lines += [word] if "://" in word else wcwidth.wrap(word, width)
    return lines or [""]


def hanging(label: str, text: str, width: int | None, **style: Any) -> str:
    """The text beside its label, with its further lines under its first."""
    indent = len(click.unstyle(label))
    lines = wrapped(text, width and width - indent)
    return label + f"\n{' ' * indent}".join(click.style(line, **style) if style else line for line in lines)


def columns(stream: TextIO) -> int | None:
    """None if it is no terminal, where lines stay whole."""
    return shutil.get_terminal_size().columns if stream.isatty() else None
