"""The options that commands share, and the settings that they lead to."""

from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any, TypeVar

import click

from newsift.config import Settings, load_settings
from newsift.config.feeds import CrawlSettings, FeedSettings
from newsift.config.load import DEFAULT_CONFIG
from newsift.config.watch import SettingsWatcher
from newsift.errors import OnError

Command = TypeVar("Command", bound=Callable[..., Any])


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


existing = click.Path(exists=True, path_type=Path)
input_file = click.Path(exists=True, dir_okay=False, allow_dash=True)
show_all = click.option("--all", "show_all", is_flag=True, help="Print held-back verdicts too.")
pages_address = click.option("--listen", metavar="HOST:PORT", help="For the pages  [default: 127.0.0.1:8377]")
full_text = click.option("--full-text", is_flag=True, default=None, help="Fetch pages for short summaries.")
feed_options = together(
    click.option("--feed", multiple=True, metavar="URL", help="A feed, or its site's page. Repeatable."),
    click.option("--opml", multiple=True, type=existing, help="An OPML list of feeds. Repeatable."),
    click.option("--first-poll", type=click.Choice(["recent", "all"]), help="What to take from a new feed."),
    full_text,
    click.option("--allow-private", multiple=True, metavar="HOST", help="Let lists and links name it."),
)


def config_file(given: dict[str, Any]) -> Path:
    return given["config"] or DEFAULT_CONFIG


def settings_from(given: dict[str, Any]) -> Settings:
    overrides = {name: given[name] for name in ("state", "device", "model")}
    kafka = None if given.get("brokers") is None else {"brokers": given["brokers"]}
    return load_settings(given["config"], **overrides, kafka=kafka)


def watch_feeds(given: dict[str, Any], on_error: OnError) -> SettingsWatcher:
    """The settings with the `feed_options` added. `on_error` gets each unusable entry of a list."""
    from newsift.feeds.opml import read_opml  # only a crawler loads the parsers

    typed = typed_feeds(given["feed"])
    try:
        allowed = CrawlSettings(allow_private=given["allow_private"]).allow_private
    except ValueError as error:
        raise click.UsageError("--allow-private takes a host, such as bridge.lan or 10.0.0.5:3000") from error

    def load() -> Settings:
        settings = settings_from(given)
        listed = [feed for path in given["opml"] for feed in read_opml(path, on_error)]
        chosen = {name: given[name] for name in ("first_poll", "full_text") if given[name]}
        crawl = dict(settings.crawl) | chosen | {"allow_private": settings.crawl.allow_private + allowed}
        return settings.replace(feeds=[*settings.feeds, *typed, *listed], crawl=crawl)

    return SettingsWatcher(load, [config_file(given), *given["opml"]])


def typed_feeds(urls: tuple[str, ...], **settings: Any) -> list[FeedSettings]:
    advice = "use `newsift feeds import FILE` for an OPML list, and `newsift filter FILE` for a saved feed"
    try:
        if not any(Path(url).is_file() for url in urls if "://" not in url):  # `my.opml` looks like a host
            return [FeedSettings(url=url, **settings) for url in urls]
    except (ValueError, OSError):
        pass
    raise click.UsageError(f"a feed needs an http:// or https:// address; {advice}")
