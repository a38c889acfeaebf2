"""Verdicts on standard output: JSON Lines when piped, a readable view on a terminal."""

import sys
from collections.abc import Iterator, Sequence

import click

from newsift.cli.terminal import columns, hanging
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
                click.echo(describe(verdict, columns(sys.stdout)))
        else:
            # A line at a time, so that a kill leaves no half line for the reader to choke on.
            for verdict in shown:
                sys.stdout.buffer.write(verdict.to_json() + b"\n")
                sys.stdout.buffer.flush()


def describe(verdict: Verdict, width: int | None = None) -> str:
    article = verdict.article
    label = click.style(f"{verdict.kind:<10}", fg=_COLOURS.get(verdict.kind), dim=not verdict.deliver)
    where = " ".join(filter(None, [verdict.channel, verdict.id, article.url]))
    return "\n".join(
        [
            hanging(
                f"{label} ",
                article.title or article.text[:100] or article.enclosure or article.image or "(a link)",
                width,
                bold=verdict.deliver,
            ),
            *(hanging(f"{_INDENT}{mark} ", text, width) for mark, text in _evidence(verdict)),
            hanging(_INDENT, where, width, dim=True),
        ]
    )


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
