"""Talks to the user: fits text to the terminal, and keeps other people's text from steering it."""

import json
import re
import shutil
import sys
from collections.abc import Callable, Iterable
from typing import Any, TextIO

import click
import wcwidth

_NARROWEST = 20
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Refusals:
    """Reports each piece of bad input as it is met. The command goes on, and exits with 1."""

    count = 0

    def __call__(self, error: Exception) -> None:
        self.count += 1
        say(error)


def refusals() -> Refusals:
    return click.get_current_context().ensure_object(Refusals)


def say(message: object) -> None:
    click.echo(for_stderr(str(message)), err=True)


def for_stderr(message: str) -> str:
    return "\n".join(_wrapped(message, sys.stderr))


def show(figures: dict[str, Any], readable: Callable[[dict[str, Any]], Iterable[str]]) -> None:
    """As lines on a terminal, and as JSON when piped."""
    click.echo("\n".join(readable(figures)) if sys.stdout.isatty() else json.dumps(figures))


def plain(text: str) -> str:
    """One line, with no escape sequence or direction override."""
    return _CONTROLS.sub("", " ".join(text.split()))


def hanging(label: str, text: str, **style: Any) -> str:
    """For standard output: the text beside its label, with its further lines under its first."""
    indent = len(click.unstyle(label))
    lines = _wrapped(text, sys.stdout, indent)
    return label + f"\n{' ' * indent}".join(click.style(line, **style) if style else line for line in lines)


def _wrapped(text: str, stream: TextIO, indent: int = 0) -> list[str]:
    """Plain lines, broken between words. An address stays whole, so that it can be clicked and copied."""
    if not stream.isatty():
        return [plain(text)]
    width = max(shutil.get_terminal_size().columns - indent, _NARROWEST)
    lines: list[str] = []
    for word in plain(text).split():
        if lines and wcwidth.width(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:
            lines += [word] if "://" in word else wcwidth.wrap(word, width)
    return lines or [""]
