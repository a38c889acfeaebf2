"""What `filter`, `run` and `feeds` tell the user on standard error."""

import os
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

import click

from newsift.cli.terminal import columns, wrapped

_KINDS = ("new", "update", "redundant", "duplicate", "seen", "off_topic")


def say(message: object) -> None:
    click.echo(for_stderr(str(message)), err=True)


def for_stderr(message: str) -> str:
    return "\n".join(wrapped(message, columns(sys.stderr)))


class Refusals:
    """Reports each piece of bad input as it is met."""

    def __init__(self) -> None:
        self.count = 0

    def __call__(self, error: Exception) -> None:
        self.count += 1
        say(error)


@contextmanager
def going_on_past_refusals() -> Iterator[Refusals]:
    refusals = Refusals()
    yield refusals
    if refusals.count:
        raise click.ClickException(f"the input refused above ({refusals.count:,} in all) was left out")


def judged(counts: Counter[str]) -> str:
    kinds = ", ".join(f"{counts[kind]:,} {kind}" for kind in _KINDS if counts[kind])
    return f"Judged {sum(counts[kind] for kind in _KINDS):,}{': ' if kinds else ''}{kinds}."


@contextmanager
def quiet_when_unread() -> Iterator[None]:
    """A reader such as `head` that has had enough is no error."""
    try:
        yield
    except BrokenPipeError:
        discard_output()
        raise SystemExit(0) from None


def discard_output() -> None:
    """Or Python would try to write what is left as it exits, and complain again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
