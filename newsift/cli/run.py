"""`newsift run`."""

from collections import Counter
from contextlib import nullcontext
from typing import Any

import click

from newsift.cli import main, options
from newsift.cli.output import Printer, for_stderr, judged, refusals, say
from newsift.config import Settings
from newsift.filter import NoveltyFilter
from newsift.stream import logs
from newsift.stream.polling import keep_polling
from newsift.stream.sending.sender import sending
from newsift.stream.stop import Stop
from newsift.web.server import serve

_CHANNELS_NAMED = 10


@main.command()
@options.feed_options
@click.option("--once", is_flag=True, help="Poll every feed one time, serve nothing, and stop.")
@options.show_all
@options.pages_address
def run(once: bool, show_all: bool, listen: str | None, **given: Any) -> None:
    """Follow the feeds in the settings and those given here, and print and serve what is new."""
    if once and listen:
        raise click.UsageError("--once serves nothing, so it takes no --listen")
    watcher = options.watch_feeds(given, refusals() if once else say)
    if not watcher.current.feeds:
        advice = "give --feed URL or --opml FILE, or use `newsift feeds add URL`"
        if once or not (listen or options.config_file(given).exists()):
            raise click.UsageError(f"there are no feeds to follow; {advice}")
        say(f"There are no feeds to follow yet; {advice}.")
    logs.configure(among_news=for_stderr)
    state = watcher.current.state_folder
    with (
        NoveltyFilter(state, config=watcher.current) as judge,
        nullcontext() if once else serve(watcher, state, listen) as url,
        sending(watcher, state, once=once) as missed,
    ):
        printer, stop = Printer(show_all=show_all), Stop.on_signals()
        _say_channels(watcher.current)
        if url:
            say(f"Following {len(watcher.current.feeds):,} feeds. Read the news at {url}")
        counts = keep_polling(judge, watcher, printer, stop, once=once, on_change=_say_channels)
    for sentence in (_summary(counts), *missed):
        say(sentence)
    if once and (missed or counts["failed"] or stop.requested):
        raise SystemExit(1)


def _say_channels(settings: Settings) -> None:
    fed = settings.fed_channels
    say(f"Channels judged: {_some(fed)}.")
    unfed = sorted(name for name, channel in settings.channels.items() if channel.enabled and name not in fed)
    if settings.feeds and unfed:
        say(f"No feed goes to: {_some(unfed)}. Check `feeds` and `folders` in their settings.")


def _some(names: list[str]) -> str:
    more = len(names) - _CHANNELS_NAMED
    return ", ".join(names[:_CHANNELS_NAMED]) + (f" and {more:,} more" if more > 0 else "")


def _summary(counts: Counter[str]) -> str:
    polls = f"Polls: {counts['polled']:,} succeeded, {counts['failed']:,} failed"
    polls += f", {counts['waiting']:,} put off at the server's wish." if counts["waiting"] else "."
    skipped = (
        f" Skipped {counts['skipped']:,} old items. This state folder will not take them later;"
        " to judge them, run with --first-poll all and a new --state folder."
    )
    return f"{polls} {judged(counts)}{skipped if counts['skipped'] else ''}"
