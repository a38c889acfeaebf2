"""`newsift run`: follows feeds, and passes on what is new."""

from collections import Counter
from typing import TYPE_CHECKING, Any

import click

from newsift.cli.following import feed_options, watch_settings
from newsift.cli.options import DEFAULT_STATE, shared_options, show_all
from newsift.cli.summary import judged, quiet_when_unread, say

if TYPE_CHECKING:
    pass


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
    refused: list[Exception] = []

    def refuse(error: Exception) -> None:
        refused.append(error)
        say(error)

    watcher = watch_settings(shared, refuse)
    if not watcher.current.feeds:
        advice = "give --feed URL or --opml FILE, or use `newsift feeds add URL`"
        if once or not (listen or shared["config"] or DEFAULT_CONFIG.exists()):
            raise click.UsageError(f"there are no feeds to follow; {advice}")
        say(f"There are no feeds to follow yet; {advice}.")

    from newsift.cli.output import Printer
    from newsift.filter import NoveltyFilter
    from newsift.stream import logs
    from newsift.stream.polling import keep_polling
    from newsift.stream.stop import Stop
    from newsift.stream.webhooks import sending_webhooks

    logs.configure()
    state = watcher.current.state or DEFAULT_STATE
    with quiet_when_unread(), NoveltyFilter(state, config=watcher.current) as novelty_filter:
        printer, stop = Printer(show_all=show_all), Stop.on_signals()
        if once:
            with sending_webhooks(lambda: novelty_filter.settings, state, finish_seconds=60):
                counts = keep_polling(novelty_filter, watcher, printer, stop, once=True)
        else:
            from newsift.web import serve

            with serve(lambda: novelty_filter.settings, state, listen) as url:
                say(f"Following {len(watcher.current.feeds):,} feeds. Read the news at {url}")
                counts = keep_polling(novelty_filter, watcher, printer, stop, once=False)
    say(_summary(counts))
    if once and (refused or counts["failed"] or stop.requested):
        raise SystemExit(1)


def _summary(counts: Counter[str]) -> str:
    polls = f"Polls: {counts['polled']:,} succeeded, {counts['failed']:,} failed"
    polls += f", {counts['waiting']:,} put off at the server's wish." if counts["waiting"] else "."
    skipped = f" Skipped {counts['skipped']:,} old items; --first-poll all takes a new feed's whole backlog."
    return f"{polls} {judged(counts)}{skipped if counts['skipped'] else ''}"
