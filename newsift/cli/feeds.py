"""`newsift feeds`."""

import asyncio
import sys
from collections import Counter
from datetime import datetime
from pathlib import Path
from typing import Any

import click
import msgspec

from newsift.cli import WithSettings, a_file, main
from newsift.cli.options import config_file, full_text, input_file, settings_from, typed_feeds
from newsift.cli.output import hanging, refusals, say
from newsift.config.edit import editing_feeds
from newsift.config.feeds import CrawlSettings, FeedSettings, told_apart
from newsift.config.load import load_settings, settings_in
from newsift.disk import replace_file
from newsift.errors import InputError
from newsift.feeds.discover import checked
from newsift.feeds.health import FeedHealth, feed_health
from newsift.feeds.http.addresses import refused_host
from newsift.feeds.http.client import open_client
from newsift.feeds.http.pacing import Deferred
from newsift.feeds.http.transport import FetchError
from newsift.feeds.opml import read_opml, write_opml
from newsift.stream.presentation.display import ago


@main.group("feeds", cls=WithSettings)
def command() -> None:
    """Add, remove, list, import and export feeds."""


@command.command()
@click.argument("urls", nargs=-1, required=True, metavar="URL...")
@click.option("--folder", default="", help="Channels can select folders. Nest them with /.")
@click.option("--title", default="", help="In place of the feed's own.")
@click.option("--alias", default="", help="Shown in place of an address that is itself a secret.")
@full_text
@click.option("--always-deliver", is_flag=True, help="Hold back none of its items.")
@click.option("--no-check", is_flag=True, help="Add the address as it is, without fetching it.")
def add(urls: tuple[str, ...], no_check: bool, **given: Any) -> None:
    """Add feeds, each by its own address or that of its site's page."""
    feeds = typed_feeds(urls, **{name: given[name] for name in given.keys() & FeedSettings.model_fields})
    settings = load_settings(file) if (file := config_file(given)).exists() else settings_in("", file)
    feeds = feeds if no_check else asyncio.run(_checked(feeds, settings.crawl))
    with editing_feeds(file) as feed_list:
        names = {feed.url: feed.name for feed in feed_list.add(feeds)}
    for feed in feeds:
        name = names.pop(feed.url, None)
        filed = f", and is now in the folder {feed.folder}" if feed.folder else ""
        say(f"Added {name} to {file}." if name else f"{feed.name} is already in {file}{filed}.")


@command.command()
@click.argument("names", nargs=-1, required=True, metavar="FEED...")
def remove(names: tuple[str, ...], **given: Any) -> None:
    """Remove feeds, each by its address, alias or title."""
    removed = []
    with editing_feeds(file := config_file(given)) as feed_list:
        for number, name in enumerate(names, 1):
            named = zip(feed_list.feeds, told_apart(feed_list.feeds), strict=True)
            matches = [feed for feed, shown in named if name and name in (feed.url, shown.name, feed.title)]
            if len({feed.url for feed in matches}) != 1:
                shown = f"argument {number}" if "@" in name or "?" in name else repr(name)  # a password?
                count = "more than one feed" if matches else "no feed"
                raise InputError(f"{shown} names {count} in {file}; see `newsift feeds list`")
            for feed in matches:
                feed_list.remove(feed)
            removed.append(matches[0].name)
    say(f"Removed {', '.join(removed)} from {file}.")


@command.command("import")
@click.argument("lists", nargs=-1, required=True, metavar="OPML...", type=input_file)
def import_(lists: tuple[str, ...], **given: Any) -> None:
    """Add the feeds in OPML files, with their folders."""
    feeds = [feed for path in lists for feed in read_opml(path, refusals())]
    with editing_feeds(file := config_file(given)) as feed_list:
        added = feed_list.add(feeds)
    say(f"Added {len(added):,} feeds to {file}; {len(feeds) - len(added):,} were already there.")
    allowed = settings_from(given).crawl.allow_private if added else []
    for host, count in Counter(filter(None, (refused_host(feed.url, allowed) for feed in added))).items():
        advice = f'to allow it, add "{host}" to the setting crawl.allow_private'
        say(f"{host} looks like a private host, so its feeds ({count:,}) will be refused; {advice}.")


@command.command()
@click.argument("file", default="-", type=a_file)
@click.option("--with-credentials", is_flag=True, help="Keep passwords and tokens in the addresses.")
def export(file: Path, with_credentials: bool, **given: Any) -> None:
    """Write the feeds as OPML, to FILE or standard output."""
    feeds = settings_from(given).feeds
    opml = write_opml(feeds, with_credentials=with_credentials).encode()
    if str(file) == "-":
        click.echo(opml, nl=False)
    else:
        try:
            replace_file(file, opml, 0o600 if with_credentials else 0o666)
        except OSError as error:
            raise click.FileError(str(file), error.strerror) from error
    if not with_credentials and (private := sum(feed.name != feed.url for feed in feeds)):
        say(f"Left out the secrets of {private:,} feeds; --with-credentials keeps them.")


@command.command("list")
@click.option("--all", "everything", is_flag=True, help="Also polled feeds that are not in the settings.")
def list_(everything: bool, **given: Any) -> None:
    """Show each feed's health: readable on a terminal, JSON Lines when piped."""
    settings = settings_from(given)
    # With no settings file, the feeds are those that `run` was given.
    unconfigured = everything or not (settings.feeds or config_file(given).exists())
    if not (feeds := feed_health(settings.feeds, settings.state_folder, unconfigured=unconfigured)):
        say("There are no feeds; add one with `newsift feeds add URL`.")
    for feed in feeds:
        click.echo(_health(feed) if sys.stdout.isatty() else msgspec.json.encode(vars(feed)))


async def _checked(feeds: list[FeedSettings], crawl: CrawlSettings) -> list[FeedSettings]:
    """A server may be down for the moment, but a page with no feed will stay one."""
    kept = []
    async with open_client(crawl, full=lambda: False) as client:
        for feed in feeds:
            try:
                kept.append(await checked(client, feed))
            except (FetchError, Deferred) as error:
                say(f"{feed.name} cannot be fetched at present: {error}.")
                kept.append(feed)
            except InputError as error:
                refusals()(InputError(f"{feed.name} was not added: {error}. --no-check adds it anyway."))
    return kept


def _health(feed: FeedHealth) -> str:
    label = click.style(f"{feed.status:<8}", fg="red" if feed.failures else None)
    title = " / ".join(filter(None, [", ".join(feed.folders), feed.title]))
    share = "" if feed.held_back is None else f", {feed.held_back:.0%} held back"
    details = [
        f"last success {_ago(feed.last_success)}, last new item {_ago(feed.last_new_item)}{share}",
        feed.address not in (None, feed.feed) and f"polled at {feed.address}",
        feed.paused_until and f"paused at its server's wish until {feed.paused_until:%Y-%m-%d %H:%M} UTC",
        feed.last_error and f"last error {_ago(feed.last_error_at)}: {feed.last_error}",
    ]
    lines = (hanging(" " * 8, line) for line in details if line)
    return "\n".join([hanging(label, f"{title} {feed.feed}", bold=True), *lines])


def _ago(moment: datetime | None) -> str:
    return ago(moment.timestamp()) if moment else "never"
