"""`newsift kafka`."""

import math
from contextlib import closing, nullcontext
from typing import Any

import click

from newsift.cli import WithSettings, main, options
from newsift.cli.output import Printer, say
from newsift.config.watch import SettingsWatcher
from newsift.store.database import Database
from newsift.stream import logs
from newsift.stream.kafka import topics
from newsift.stream.kafka.cluster import Cluster, connected
from newsift.stream.kafka.crawl import CrawlWorker
from newsift.stream.kafka.layout import initialise
from newsift.stream.kafka.local_copy import with_local_copy
from newsift.stream.kafka.mirror import MIRRORED, Mirror
from newsift.stream.kafka.novelty import NoveltyWorker, without_topics
from newsift.stream.kafka.relevance import RelevanceWorker
from newsift.stream.kafka.tail import tail as follow
from newsift.stream.kafka.worker import GroupWorker
from newsift.stream.sending.sender import sending
from newsift.stream.stop import Stop
from newsift.text.language import load_detector_meanwhile
from newsift.web import server

_brokers = click.option("--brokers", metavar="HOST:PORT", help="Joined by commas  [default: 127.0.0.1:9092]")
_metrics_port = click.option("--listen", metavar="HOST:PORT", help="Serve /metrics and /healthz here.")
_worker = options.together(_metrics_port, _brokers)


@main.group("kafka", cls=WithSettings, context_settings={"show_default": True})
def command() -> None:
    """Run as workers on Kafka."""


@command.command()
@click.option("--wait", type=click.FloatRange(0), default=30, help="Seconds to wait for the broker.")
@_brokers
def init(wait: float, **given: Any) -> None:
    """Make the topics. Safe to repeat."""
    watcher, stop = _start(given)

    def make_topics(cluster: Cluster) -> None:
        made = initialise(cluster)
        say(f"Made the topics {', '.join(made)}." if made else "The topics already exist.")

    connected(watcher.current.kafka, [], make_topics, stop, wait)
    if stop.requested:
        raise click.Abort


@command.command()
@options.feed_options
@_worker
def crawl(listen: str | None, **given: Any) -> None:
    """Poll the feeds. Several crawlers share the list between them."""
    watcher, stop = _start(given)
    _work(CrawlWorker(watcher.current), watcher, listen, stop)


@command.command()
@_worker
def relevance(listen: str | None, **given: Any) -> None:
    """Send each article to its channels, scored by topic."""
    watcher, stop = _start(given)
    _work(RelevanceWorker(watcher.current), watcher, listen, stop)


@command.command()
@_worker
def novelty(listen: str | None, **given: Any) -> None:
    """Give each scored article its verdict.

    With --state, a folder of its own, the worker restarts without reading the whole changelog.
    """
    watcher, stop = _start(given)
    load_detector_meanwhile()
    with_local_copy(
        watcher.current.state,
        lambda: without_topics(watcher.current),
        lambda novelty_filter: _work(NoveltyWorker(novelty_filter), watcher, listen, stop),
    )


@command.command()
@options.pages_address
@_brokers
def serve(listen: str | None, **given: Any) -> None:
    """Serve the pages and Atom feeds from the verdicts."""
    watcher, stop = _start(given)
    with closing(Database(state := watcher.current.state_folder, judging=True)) as database:
        mirror = Mirror(watcher, database)
        with server.serve(watcher, state, listen) as url, sending(watcher, state):
            say(f"Serving {url}")
            connected(watcher.current.kafka, MIRRORED, mirror.follow, stop)


@command.command()
@options.show_all
@click.option("--channel", "channels", multiple=True, help="Only this channel. Repeatable.")
@click.option("--since", type=click.FloatRange(0), default=60, help="Start this many minutes ago.")
@click.option("--from-start", is_flag=True, help="Start at the oldest verdict kept.")
@click.option("--once", is_flag=True, help="Stop at the present end.")
@_brokers
def tail(show_all: bool, channels: tuple[str, ...], since: float, once: bool, **given: Any) -> None:
    """Print delivered verdicts as they come."""
    watcher, stop = _start(given)
    topic, printer = topics.VERDICTS if show_all else topics.NOVEL, Printer(show_all=show_all)
    seconds = math.inf if given["from_start"] else since * 60
    work = follow(topic, printer, channels, seconds, once)
    connected(watcher.current.kafka, [topic], work, stop, patience=10 if once else math.inf)


def _start(given: dict[str, Any]) -> tuple[SettingsWatcher, Stop]:
    stop = Stop.on_signals()
    logs.configure()
    if "feed" in given:
        return options.watch_feeds(given, say), stop
    return SettingsWatcher(lambda: options.settings_from(given), [options.config_file(given)]), stop


def _work(worker: GroupWorker, watcher: SettingsWatcher, listen: str | None, stop: Stop) -> None:
    with server.serve(watcher, None, listen) if listen else nullcontext():
        worker.run(watcher, stop)
