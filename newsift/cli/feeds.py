"""`newsift feeds`: edits the list of feeds, and shows their health."""

import os
import sys
from collections import Counter
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from newsift.cli.options import DEFAULT_STATE, settings_from, shared_options
from newsift.cli.summary import going_on_past_refusals, say
from newsift.cli.terminal import columns, hanging
from newsift.errors import InputError

if TYPE_CHECKING:
    from newsift.config.feeds import CrawlSettings, FeedSettings
    from newsift.feeds.health import FeedHealth


@click.group("feeds")
def command() -> None:
    """Add, remove, list, import and export feeds."""


@command.command()
@click.argument("urls", nargs=-1, required=True, metavar="URL...")
@click.option("--folder", default="", help="Channels can select folders. Nest them with /.")
@click.option("--title", default="", help="In place of the feed's own.")
@click.option("--alias", default="", help="Shown in place of an address that is itself a secret.")
@click.option(
    "--full-text", is_flag=True, default=None, help="Fetch the pages of items that are only teasers."
)
@click.option("--always-deliver", is_flag=True, help="Hold back none of its items.")
@click.option("--no-check", is_flag=True, help="Add the address as it is, without fetching it.")
@shared_options
def add(urls: tuple[str, ...], no_check: bool, **options: Any) -> None:
    """Add feeds, each by its own address or that of its site's page."""
    from newsift.config.edit import editing_feeds
    from newsift.config.feeds import FeedSettings
    from newsift.config.load import load_settings, settings_in

    for url in filter(os.path.isfile, urls):
        raise click.UsageError(
            f"{url} is a file, not an address; add an OPML list with `newsift feeds import FILE`,"
            " or judge a saved feed with `newsift filter FILE`"
        )
    file = _config_file(options)
    settings = load_settings(file) if file.exists() else settings_in("", file)
    chosen = {name: value for name, value in options.items() if name in FeedSettings.model_fields}
    try:
        typed = [FeedSettings(url=url, **chosen) for url in urls]
    except ValueError as error:
        raise click.UsageError("a feed needs an http:// or https:// address") from error
    feeds = typed if no_check else [found for feed in typed if (found := _checked(feed, settings.crawl))]
    with editing_feeds(file) as feed_list:
        added = feed_list.add(feeds)
    names = {feed.url: feed.name for feed in added}
    for feed in feeds:
        name = names.pop(feed.url, None)
        say(f"Added {name} to {file}." if name else f"{feed.name} is already in {file}.")
    if len(feeds) < len(typed):
        raise SystemExit(1)


@command.command()
@click.argument("names", nargs=-1, required=True, metavar="FEED...")
@shared_options
def remove(names: tuple[str, ...], **shared: Any) -> None:
    """Remove feeds, each by its address, alias or title."""
    from newsift.config.edit import editing_feeds
    from newsift.config.feeds import told_apart

    file = _config_file(shared)
    removed = []
    with editing_feeds(file) as feed_list:
        for number, name in enumerate(names, 1):
            named = zip(feed_list.feeds, told_apart(feed_list.feeds), strict=True)
            matches = [feed for feed, shown in named if name in (feed.url, shown.name, feed.title)]
            if len({feed.url for feed in matches}) != 1:
                # The name may be an address with a password in it.
                shown = f"argument {number}" if "@" in name or "?" in name else repr(name)
                count = "more than one feed" if matches else "no feed"
                raise InputError(
                    f"{shown} names {count} in {file}; `newsift feeds list` shows their addresses"
                )
            for feed in matches:
                feed_list.remove(feed)
            removed.append(matches[0])
    for feed in removed:
        say(f"Removed {feed.name} from {file}.")


@command.command("import")
@click.argument(
    "lists", nargs=-1, required=True, metavar="OPML...", type=click.Path(exists=True, allow_dash=True)
)
@shared_options
def import_(lists: tuple[str, ...], **shared: Any) -> None:
    """Add the feeds in OPML files, with their folders."""
    from newsift.config.edit import editing_feeds
    from newsift.feeds.opml import read_opml

    with going_on_past_refusals() as refusals:
        feeds = [feed for path in lists for feed in read_opml(path, refusals)]
        with editing_feeds(file := _config_file(shared)) as feed_list:
            added = feed_list.add(feeds)
        say(f"Added {len(added):,} feeds to {file}; {len(feeds) - len(added):,} were already there.")
        if added:
            _warn_of_private(added, settings_from(shared).crawl)


@command.command()
@click.argument("file", default="-", type=click.File("wb", atomic=True))
@click.option("--with-credentials", is_flag=True, help="Keep passwords and tokens in the addresses.")
@shared_options
def export(file: Any, with_credentials: bool, **shared: Any) -> None:
    """Write the feeds as OPML, to FILE or standard output."""
    from newsift.feeds.opml import write_opml

    feeds = settings_from(shared).feeds
    file.write(write_opml(feeds, with_credentials=with_credentials).encode())
    if not with_credentials and (private := sum(feed.name != feed.url for feed in feeds)):
        say(f"Left out the secrets of {private:,} feeds; --with-credentials keeps them.")


@command.command("list")
@click.option(
    "--all", "everything", is_flag=True, help="Also feeds that were polled but are not in the settings."
)
@shared_options
def list_(everything: bool, **shared: Any) -> None:
    """Show each feed's health: readable on a terminal, JSON Lines when piped."""
    import msgspec

    from newsift.feeds.health import feed_health

    settings = settings_from(shared)
    # With no settings file, the feeds are those that `run` was given.
    unconfigured = everything or not (settings.feeds or _config_file(shared).exists())
    feeds = feed_health(settings.feeds, settings.state or DEFAULT_STATE, unconfigured=unconfigured)
    if not feeds:
        say("There are no feeds; add one with `newsift feeds add URL`.")
    elif sys.stdout.isatty():
        for feed in feeds:
            click.echo(_health(feed, columns(sys.stdout)))
    else:
        click.echo(msgspec.json.Encoder().encode_lines(feeds), nl=False)


def _config_file(shared: dict[str, Any]) -> Path:
    from newsift.config.load import DEFAULT_CONFIG

    return shared["config"] or DEFAULT_CONFIG


def _checked(feed: "FeedSettings", crawl: "CrawlSettings") -> "FeedSettings | None":
    """A server may be down for the moment, but a page with no feed will stay one."""
    import asyncio

    from newsift.feeds.discover import checked
    from newsift.feeds.http.pacing import Deferred
    from newsift.feeds.http.transport import FetchError

    try:
        return asyncio.run(checked(feed, crawl))
    except (FetchError, Deferred) as error:
        say(f"{feed.name} cannot be fetched at present: {error}.")
        return feed
    except InputError as error:
        say(f"{feed.name} was not added: {error}. --no-check adds it all the same.")
        return None


def _warn_of_private(feeds: list["FeedSettings"], crawl: "CrawlSettings") -> None:
    from yarl import URL

    from newsift.feeds.http.addresses import looks_private, may_be_private

    hosts = Counter[str]()
    for feed in feeds:
        with suppress(ValueError):  # its first poll will report it
            url = URL(feed.url)
            if url.host and looks_private(url.host) and not may_be_private(url, None, crawl.allow_private):
                hosts[url.host] += 1
    for host, count in hosts.items():
        say(
            f"{host} looks like a private host, so its feeds ({count:,}) will be refused;"
            f' to allow it, add "{host}" to the setting crawl.allow_private.'
        )


def _health(feed: "FeedHealth", width: int | None) -> str:
    label = click.style(f"{feed.status:<8}", fg="red" if feed.failures else None)
    title = " / ".join(filter(None, [feed.folder, feed.title]))
    record = f"last success {_ago(feed.last_success)}, last new item {_ago(feed.last_new_item)}"
    details = [record + ("" if feed.held_back is None else f", {feed.held_back:.0%} held back")]
    if feed.address and feed.address != feed.feed:
        details.append(f"polled at {feed.address}")
    if feed.paused_until:
        details.append(f"paused at its server's wish until {feed.paused_until:%Y-%m-%d %H:%M} UTC")
    if feed.last_error:
        details.append(f"last error {_ago(feed.last_error_at)}: {feed.last_error}")
    heading = hanging(label, f"{title} {feed.feed}", width, bold=True)
    return "\n".join([heading, *(hanging(" " * 8, line, width) for line in details)])


def _ago(moment: datetime | None) -> str:
    from newsift.stream.presentation.display import ago

    return ago(moment.timestamp()) if moment else "never"
