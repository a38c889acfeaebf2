"""`newsift run`: follows feeds, and passes on what is new."""

from collections import Counter
from typing import TYPE_CHECKING, Any

import click

from newsift.cli.following import feed_options, watch_settings
from newsift.cli.options import DEFAULT_STATE, shared_options, show_all
from newsift.cli.summary import Refusals, for_stderr, judged, quiet_when_unread, say

if TYPE_CHECKING:
    from newsift.config import Settings

_CHANNELS_NAMED = 10


@click.command("run")
@feed_options
@click.option("--once", is_flag=True, help="Poll every feed one time, serve nothing, and stop.")
@show_all
@click.option(
    "--listen", metavar="HOST:PORT", help="Where to serve pages and feeds.  [default: 127.0.0.1:8377]"
)
@shared_options
def command(once: bool, show_all: bool, listen: str | None, **shared: Any) -> None:
    """Follow feeds, and print and serve the articles that are new.

    It follows the feeds in the settings file together with those given here.
    """
    from newsift.config.load import DEFAULT_CONFIG

    if once and listen:
        raise click.UsageError("--once serves nothing, so it takes no --listen")
    refusals = Refusals()
    watcher = watch_settings(shared, refusals)
    if not watcher.current.feeds:
        advice = "give --feed URL or --opml FILE, or use `newsift feeds add URL`"
        if once or not (listen or shared["config"] or DEFAULT_CONFIG.exists()):
            raise click.UsageError(f"there are no feeds to follow; {advice}")
        say(f"There are no feeds to follow yet; {advice}.")

    from newsift.cli.output import Printer
    from newsift.filter import NoveltyFilter
    from newsift.stream import logs
    from newsift.stream.polling import keep_polling
    from newsift.stream.sending.sender import sending
    from newsift.stream.stop import Stop

    logs.configure(among_news=for_stderr)
    state = watcher.current.state or DEFAULT_STATE
    missed: list[str] = []
    with quiet_when_unread(), NoveltyFilter(state, config=watcher.current) as novelty_filter:
        printer, stop = Printer(show_all=show_all), Stop.on_signals()
        _say_channels(watcher.current)
        if once:
            with sending(lambda: novelty_filter.settings, state, once=True) as missed:
                counts = keep_polling(novelty_filter, watcher, printer, stop, once=True)
        else:
            from newsift.web import serve

            with serve(lambda: novelty_filter.settings, state, listen, lambda: watcher.refusal) as url:
                say(f"Following {len(watcher.current.feeds):,} feeds. Read the news at {url}")
                counts = keep_polling(
                    novelty_filter, watcher, printer, stop, once=False, on_change=_say_channels
                )
    for sentence in (_summary(counts), *missed):
        say(sentence)
    if once and (refusals.count or missed or counts["failed"] or stop.requested):
        raise SystemExit(1)


def _say_channels(settings: "Settings") -> None:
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
