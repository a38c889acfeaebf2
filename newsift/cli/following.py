"""The options that say which feeds to follow and how, for `run` and `kafka crawl`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from newsift.cli.options import existing, settings_from, together
from newsift.cli.summary import say

if TYPE_CHECKING:
    from newsift.config import Settings
    from newsift.config.watch import SettingsWatcher

feed_options = together(
    click.option("--feed", multiple=True, metavar="URL", help="A feed, or its site's page. Repeatable."),
    click.option("--opml", multiple=True, type=existing, help="An OPML list of feeds. Repeatable."),
    click.option(
        "--first-poll",
        type=click.Choice(["recent", "all"]),
        help="How much to take from a feed not seen before.  [default: recent]",
    ),
    click.option("--full-text", is_flag=True, help="Fetch the pages of items that are only teasers."),
    click.option(
        "--allow-private", multiple=True, metavar="HOST", help="Let lists and links name this private host."
    ),
)
"""Hand these, with the shared options, to `watch_settings`."""


def watch_settings(options: dict[str, Any], on_error: Callable[[Exception], None] = say) -> "SettingsWatcher":
    """The settings, with the command line's feeds added. `on_error` gets each unusable entry of a list."""
    from newsift.config.feeds import CrawlSettings, FeedSettings, told_apart
    from newsift.config.load import DEFAULT_CONFIG
    from newsift.config.watch import SettingsWatcher
    from newsift.feeds.opml import read_opml

    try:
        typed = [FeedSettings(url=url) for url in options["feed"]]
    except ValueError as error:
        advice = "for a saved feed, use `newsift filter FILE`"
        raise click.UsageError(f"--feed takes an http:// or https:// address; {advice}") from error
    try:
        allowed = CrawlSettings(allow_private=options["allow_private"]).allow_private
    except ValueError as error:
        raise click.UsageError("--allow-private takes a host, such as bridge.lan or 10.0.0.5:3000") from error

    def load() -> "Settings":
        settings = settings_from(options)
        listed = [feed for path in options["opml"] for feed in read_opml(path, on_error)]
        feeds: dict[str, FeedSettings] = {}
        for feed in told_apart([*settings.feeds, *typed, *listed]):
            feeds.setdefault(feed.name, feed)
        chosen = {name: options[name] for name in ("first_poll", "full_text") if options[name]}
        crawl = dict(settings.crawl) | chosen | {"allow_private": settings.crawl.allow_private + allowed}
        return settings.replace(feeds=list(feeds.values()), crawl=crawl)

    return SettingsWatcher(load, [options["config"] or DEFAULT_CONFIG, *options["opml"]])
