"""`newsift kafka`: the workers, and the commands around them."""

import math
from contextlib import closing, nullcontext
from typing import TYPE_CHECKING, Any

import click

from newsift.cli.following import feed_options, watch_settings
from newsift.cli.options import DEFAULT_STATE, Command, settings_from, shared_options, show_all
from newsift.cli.summary import quiet_when_unread

if TYPE_CHECKING:
    from newsift.config import Settings
    from newsift.config.watch import SettingsWatcher
    from newsift.stream.kafka.worker import Role
    from newsift.stream.stop import Stop

_metrics_port = click.option("--listen", metavar="HOST:PORT", help="Serve /metrics and /healthz here.")


def _kafka_options(function: Command) -> Command:
    brokers = click.option(
        "--brokers", metavar="HOST:PORT", help="One, or several joined by commas.  [default: 127.0.0.1:9092]"
    )
    return brokers(shared_options(function))


@click.group("kafka", context_settings={"show_default": True})
def command() -> None:
    """Run as workers on Kafka."""


@command.command()
@click.option("--wait", type=click.FloatRange(0), default=30, help="Seconds to wait for the broker.")
@_kafka_options
def init(wait: float, **shared: Any) -> None:
    """Make the topics. Safe to repeat."""
    settings, stop = _start(shared)
    from newsift.stream.kafka.layout import initialise
    from newsift.stream.kafka.outages import outlasting_outages

    def make_topics() -> None:
        made = initialise(settings.kafka)
        click.echo(f"Made the topics {', '.join(made)}." if made else "The topics already exist.", err=True)

    outlasting_outages(make_topics, settings.kafka, stop, wait)
    if stop.requested:
        raise click.Abort


@command.command()
@feed_options
@_metrics_port
@_kafka_options
def crawl(listen: str | None, **shared: Any) -> None:
    """Poll the feeds. Several crawlers share the list between them."""
    settings, stop = _start(shared)
    from newsift.stream.kafka.crawl import Crawl

    watcher = watch_settings(shared)
    _work(Crawl(watcher.current), settings, watcher, listen, stop)


@command.command()
@_metrics_port
@_kafka_options
def relevance(listen: str | None, **shared: Any) -> None:
    """Send each article to its channels, scored by topic."""
    settings, stop = _start(shared)
    from newsift.stream.kafka.relevance import Relevance

    _work(Relevance(settings), settings, _watcher(shared), listen, stop)


@command.command()
@_metrics_port
@_kafka_options
def novelty(listen: str | None, **shared: Any) -> None:
    """Give each scored article its verdict.

    With --state, a folder of its own, the worker restarts without reading the whole changelog.
    """
    settings, stop = _start(shared)
    from newsift.stream import metrics
    from newsift.stream.kafka.local_copy import with_local_copy
    from newsift.stream.kafka.novelty import Novelty, without_topics

    metrics.expect_channels(settings.channels)
    watcher = _watcher(shared)
    with_local_copy(
        settings.state,
        lambda: without_topics(watcher.current),
        lambda novelty_filter: _work(Novelty(novelty_filter), settings, watcher, listen, stop),
    )


@command.command()
@click.option("--listen", metavar="HOST:PORT", help="[default: 127.0.0.1:8377]")
@_kafka_options
def serve(listen: str | None, **shared: Any) -> None:
    """Serve the pages and Atom feeds from the verdicts."""
    settings, stop = _start(shared)
    from newsift import web
    from newsift.store.database import Database
    from newsift.stream.kafka.mirror import Mirror

    state, watcher = settings.state or DEFAULT_STATE, _watcher(shared)
    with closing(Database(state, judging=True)) as database:
        mirror = Mirror(settings.kafka, watcher, database)
        with web.serve(lambda: watcher.current, state, listen, lambda: watcher.refusal) as url:
            click.echo(f"Serving {url}", err=True)
            mirror.run(stop)


@command.command()
@show_all
@click.option("--channel", "channels", multiple=True, help="Only this channel. Repeatable.")
@click.option("--since", type=click.FloatRange(0), default=60, help="Start this many minutes ago.")
@click.option("--from-start", is_flag=True, help="Start at the oldest verdict kept.")
@click.option("--once", is_flag=True, help="Stop at the present end.")
@_kafka_options
def tail(
    show_all: bool, channels: tuple[str, ...], since: float, from_start: bool, once: bool, **shared: Any
) -> None:
    """Print delivered verdicts as they come."""
    settings, stop = _start(shared)
    from newsift.cli.output import Printer
    from newsift.stream.kafka import topics
    from newsift.stream.kafka.tail import tail as follow

    topic = topics.VERDICTS if show_all else topics.NOVEL
    seconds = math.inf if from_start else since * 60
    printer = Printer(show_all=show_all)
    with quiet_when_unread():
        follow(settings.kafka, topic, printer, stop, channels=channels, last_seconds=seconds, once=once)


def _start(shared: dict[str, Any]) -> tuple["Settings", "Stop"]:
    from newsift.config.kafka import with_brokers
    from newsift.stream import logs
    from newsift.stream.stop import Stop

    stop = Stop.on_signals()
    logs.configure()
    settings = settings_from(shared)
    if shared["brokers"] is not None:
        settings = settings.replace(kafka=with_brokers(settings.kafka, shared["brokers"]))
    return settings, stop


def _watcher(shared: dict[str, Any]) -> "SettingsWatcher":
    from newsift.config.load import DEFAULT_CONFIG
    from newsift.config.watch import SettingsWatcher

    return SettingsWatcher(lambda: settings_from(shared), [shared["config"] or DEFAULT_CONFIG])


def _work(
    role: "Role", settings: "Settings", watcher: "SettingsWatcher", listen: str | None, stop: "Stop"
) -> None:
    from newsift import web
    from newsift.stream.kafka.worker import run_worker

    with web.serve_metrics(settings, listen) if listen else nullcontext():
        run_worker(role, settings.kafka, watcher, stop)
