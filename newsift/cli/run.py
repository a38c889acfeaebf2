"""`newsift run`: follows feeds, and passes on what is new."""

import signal
import threading
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from newsift.cli.options import DEFAULT_STATE, settings_from, shared_options, show_all
from newsift.cli.summary import judged, quiet_when_unread, say

if TYPE_CHECKING:
    from newsift.config import Settings
    from newsift.config.feeds import FeedSettings


@click.command("run")
@click.option("--feed", "urls", multiple=True, metavar="URL", help="A feed, or its site's page. Repeatable.")
@click.option(
    "--opml",
    "lists",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="An OPML list of feeds. Repeatable.",
)
@click.option("--once", is_flag=True, help="Poll every feed one time, serve nothing, and stop.")
@show_all
@click.option(
    "--listen", metavar="HOST:PORT", help="Where to serve pages and feeds.  [default: 127.0.0.1:8377]"
)
@click.option(
    "--first-poll",
    type=click.Choice(["recent", "all"]),
    help="How much to take from a feed not seen before.  [default: recent]",
)
@click.option(
    "--full-text", is_flag=True, default=None, help="Fetch the pages of items that are only teasers."
)
@click.option(
    "--allow-private", multiple=True, metavar="HOST", help="Let lists and links name this private host."
)
@shared_options
def command(
    urls: tuple[str, ...],
    lists: tuple[Path, ...],
    once: bool,
    show_all: bool,
    listen: str | None,
    first_poll: str | None,
    full_text: bool | None,
    allow_private: tuple[str, ...],
    **shared: Any,
) -> None:
    """Follow feeds, and print and serve the articles that are new.

    It follows the feeds in the settings file together with those given here.
    """
    from newsift.config.load import DEFAULT_CONFIG
    from newsift.config.watch import SettingsWatcher

    if once and listen:
        raise click.UsageError("--once serves nothing, so it takes no --listen")
    refused: list[Exception] = []

    def load() -> "Settings":
        settings = settings_from(shared)
        chosen = {"first_poll": first_poll, "full_text": full_text}
        crawl = dict(settings.crawl) | {name: value for name, value in chosen.items() if value}
        crawl["allow_private"] = [*settings.crawl.allow_private, *allow_private]
        feeds: dict[str, FeedSettings] = {}
        for feed in [*settings.feeds, *_given_feeds(urls, lists, refused)]:
            feeds.setdefault(feed.name, feed)
        try:
            return settings.replace(feeds=list(feeds.values()), crawl=crawl)
        except ValueError as error:
            raise click.UsageError(
                "--allow-private takes a host, such as bridge.lan or 127.0.0.1:3000"
            ) from error

    watcher = SettingsWatcher(load, [shared["config"] or DEFAULT_CONFIG, *lists])
    if not watcher.current.feeds:
        advice = "give --feed URL or --opml FILE, or use `newsift feeds add URL`"
        if once or not (listen or shared["config"] or DEFAULT_CONFIG.exists()):
            raise click.UsageError(f"there are no feeds to follow; {advice}")
        say(f"There are no feeds to follow yet; {advice}.")

    from newsift.cli.output import Printer
    from newsift.filter import NoveltyFilter
    from newsift.stream import logs
    from newsift.stream.polling import keep_polling
    from newsift.stream.webhooks import sending_webhooks

    logs.configure()
    state = watcher.current.state or DEFAULT_STATE
    with quiet_when_unread(), NoveltyFilter(state, config=watcher.current) as novelty_filter:
        printer, stop = Printer(show_all=show_all), _stop_on_signal()
        if once:
            with sending_webhooks(lambda: novelty_filter.settings, state, finish_seconds=60):
                counts = keep_polling(novelty_filter, watcher, printer, stop, once=True)
        else:
            from newsift.web import serve

            with serve(lambda: novelty_filter.settings, state, listen) as url:
                say(f"Following {len(watcher.current.feeds):,} feeds. Read the news at {url}")
                counts = keep_polling(novelty_filter, watcher, printer, stop, once=False)
    say(_summary(counts))
    if once and (refused or counts["failed"] or stop.is_set()):
        raise SystemExit(1)


def _given_feeds(
    urls: tuple[str, ...], lists: tuple[Path, ...], refused: list[Exception]
) -> list["FeedSettings"]:
    from newsift.config.feeds import FeedSettings
    from newsift.feeds.opml import read_opml

    def refuse(error: Exception) -> None:
        refused.append(error)
        say(error)

    try:
        typed = [FeedSettings(url=url) for url in urls]
    except ValueError as error:
        raise click.UsageError(
            "--feed takes an http:// or https:// address; for a saved feed, use `newsift filter FILE`"
        ) from error
    return typed + [feed for path in lists for feed in read_opml(path, refuse)]


def _stop_on_signal() -> threading.Event:
    """The first signal lets the batch in hand be committed; a second ends the process at once."""
    stop = threading.Event()

    def handle(number: int, frame: object) -> None:
        stop.set()
        signal.signal(number, signal.SIG_DFL)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handle)
    return stop


def _summary(counts: Counter[str]) -> str:
    polls = f"Polls: {counts['polled']:,} succeeded, {counts['failed']:,} failed"
    polls += f", {counts['waiting']:,} put off at the server's wish." if counts["waiting"] else "."
    skipped = f" Skipped {counts['skipped']:,} old items; --first-poll all takes a new feed's whole backlog."
    return f"{polls} {judged(counts)}{skipped if counts['skipped'] else ''}"
