"""Verdicts on standard output: JSON Lines when piped, a readable view on a terminal."""

import sys
from collections.abc import Sequence

import click

from newsift.cli.terminal import plain
from newsift.records import Verdict

_COLOURS = {"new": "green", "update": "yellow"}
_INDENT = " " * 11
_SENTENCES_SHOWN = 3


class Printer:
    def __init__(self, *, show_all: bool, readable: bool | None = None) -> None:
        self._show_all = show_all
        self._readable = sys.stdout.isatty() if readable is None else readable

    def __call__(self, verdicts: Sequence[Verdict]) -> None:
        shown = [verdict for verdict in verdicts if verdict.deliver or self._show_all]
        if self._readable:
            for verdict in shown:
                click.echo(describe(verdict))
        else:
            # A line at a time, so that a kill leaves no half line for the reader to choke on.
            for verdict in shown:
                sys.stdout.buffer.write(verdict.to_json() + b"\n")
                sys.stdout.buffer.flush()


def describe(verdict: Verdict) -> str:
    article = verdict.article
    label = click.style(f"{verdict.kind:<10}", fg=_COLOURS.get(verdict.kind), dim=not verdict.deliver)
    lines = [f"{label} {click.style(plain(article.title or article.text[:100]), bold=verdict.deliver)}"]
    if verdict.kind == "update":
        changed = {change.now for change in verdict.changes if change.was}
        for change in [change for change in verdict.changes if change.was][:_SENTENCES_SHOWN]:
            lines += [f"{_INDENT}was: {plain(change.was)}", f"{_INDENT}now: {plain(change.now)}"]
        added = [sentence for sentence in verdict.new_sentences if sentence not in changed]
        lines += [f"{_INDENT}+ {plain(sentence)}" for sentence in added[:_SENTENCES_SHOWN]]
    elif not verdict.deliver and verdict.sources:
        lines.append(f"{_INDENT}repeats: {plain(verdict.sources[0].title or verdict.sources[0].id)}")
    where = "  ".join(filter(None, [verdict.channel, verdict.id, article.url]))
    return "\n".join([*lines, click.style(_INDENT + plain(where), dim=True)])
