"""Verdicts on standard output: JSON Lines when piped, a readable view on a terminal."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import get_args

import click

from newsift.cli.terminal import hanging
from newsift.records import Article, Kind, Verdict

_COLOURS = {"new": "green", "update": "yellow"}
_INDENT = " " * 11
_SENTENCES_SHOWN = 3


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
