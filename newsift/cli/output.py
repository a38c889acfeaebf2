"""What commands print: JSON when piped, and on a terminal text that fits it and cannot steer it."""

import json
import re
import shutil
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TextIO, get_args

import click
import wcwidth

from newsift.records import Article, Kind, Verdict

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_COLOURS = {"new": "green", "update": "yellow"}
_INDENT = " " * 11
_SENTENCES_SHOWN = 3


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
    width = max(shutil.get_terminal_size().columns - indent, 20)
    lines: list[str] = []
    for word in plain(text).split():
        if lines and wcwidth.width(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:
            lines += [word] if "://" in word else wcwidth.wrap(word, width)
    return lines or [""]


class Printer:
    def __init__(self, *, show_all: bool, readable: bool = False) -> None:
        self._show_all, self._readable = show_all, readable or sys.stdout.isatty()

    def __call__(self, verdicts: Sequence[Verdict]) -> None:
        # Each is flushed by itself, so that a kill leaves no half line for the reader to choke on.
        for verdict in verdicts:
            if verdict.deliver or self._show_all:
                click.echo(describe(verdict) if self._readable else verdict.to_json())


def title_of(article: Article) -> str:
    return article.title or article.text[:100] or article.enclosure or article.image or "(a link)"


def describe(verdict: Verdict) -> str:
    label = click.style(f"{verdict.kind:<10}", fg=_COLOURS.get(verdict.kind), dim=not verdict.deliver)
    heading = hanging(f"{label} ", title_of(verdict.article), bold=verdict.deliver)
    evidence = (hanging(f"{_INDENT}{mark} ", text) for mark, text in _evidence(verdict))
    where = " ".join(filter(None, [verdict.channel, verdict.id, verdict.article.url]))
    return "\n".join([heading, *evidence, hanging(_INDENT, where, dim=True)])


def judged(counts: Counter[str]) -> str:
    kinds = ", ".join(f"{counts[kind]:,} {kind}" for kind in get_args(Kind) if counts[kind])
    return f"Judged {sum(counts[kind] for kind in get_args(Kind)):,}{': ' if kinds else ''}{kinds}."


def _evidence(verdict: Verdict) -> Iterator[tuple[str, str]]:
    if verdict.kind == "update":
        changes = [change for change in verdict.changes if change.was]
        for change in changes[:_SENTENCES_SHOWN]:
            yield from (("was:", change.was), ("now:", change.now))
        changed = {change.now for change in changes}
        added = [sentence for sentence in verdict.new_sentences if sentence not in changed]
        yield from (("+", sentence) for sentence in added[:_SENTENCES_SHOWN])
    elif not verdict.deliver and verdict.sources:
        yield "repeats:", verdict.sources[0].title or verdict.sources[0].id
