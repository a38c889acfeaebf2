"""`newsift digest`: the top stories of the last hours or days."""

import sys
import time
from typing import Any

import click

from newsift.cli.options import reading_state, shared_options
from newsift.cli.summary import quiet_when_unread, say
from newsift.errors import InputError


def _seconds(context: click.Context, parameter: click.Parameter, given: str) -> float:
    from pytimeparse2 import parse

    # Without a unit, 24 or 1:30 could mean several things.
    seconds = parse(given) if given.rstrip()[-1:].isalpha() else None
    if not seconds or seconds < 0:
        raise click.BadParameter(f"{given!r} is not a duration such as 90m, 24h or 7d")
    return float(min(seconds, time.time()))


@click.command("digest")
@click.option(
    "--since",
    default="24h",
    show_default=True,
    metavar="DURATION",
    callback=_seconds,
    help="Such as 90m, 24h or 7d.",
)
@click.option(
    "--top",
    type=click.IntRange(1, 1_000_000),
    default=10,
    show_default=True,
    metavar="N",
    help="How many stories.",
)
@click.option("--channel", metavar="NAME", help="[default: default, or the only one with articles]")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "markdown", "html", "json"]),
    help="[default: text on a terminal, JSON Lines when piped]",
)
@shared_options
def command(since: float, top: int, channel: str | None, form: str | None, **shared: Any) -> None:
    """Show the top stories that arrived lately, those with most outlets first."""
    from newsift.stream.presentation.digest import digest_of, written

    now = time.time()
    with reading_state(shared) as (settings, database):
        name = _chosen(channel, database.channels_in("verdicts"), list(settings.channels))
        digest = digest_of(database, settings, name, now - since, now, top)
    form = form or ("text" if sys.stdout.isatty() else "json")
    if form == "json" and not digest.cards:
        say(f"Nothing arrived in the channel {name} in that time.")
    with quiet_when_unread():
        click.echo(written(digest, form).encode(), nl=False)


def _chosen(asked: str | None, judged: list[str], configured: list[str]) -> str:
    from newsift.records import DEFAULT_CHANNEL

    known = sorted({*judged, *configured}) or [DEFAULT_CHANNEL]
    if asked is not None:
        if asked not in {*known, DEFAULT_CHANNEL}:
            raise InputError(f"there is no channel {asked!r}; there are: {', '.join(known)}")
        return asked
    if DEFAULT_CHANNEL in judged or not judged:
        return DEFAULT_CHANNEL
    if len(judged) > 1:
        raise InputError(f"there are several channels: {', '.join(judged)}; name one with --channel")
    return judged[0]
