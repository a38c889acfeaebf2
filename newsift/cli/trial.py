"""`newsift demo` and `newsift doctor`: the real pipeline, on sample feeds of invented news."""

import time
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
from msgspec.structs import replace

from newsift.checkup import check_up
from newsift.cli import main
from newsift.cli.options import settings_from
from newsift.cli.output import Printer, plain, say
from newsift.config.feeds import FeedSettings
from newsift.config.watch import SettingsWatcher
from newsift.feeds.files import read_articles
from newsift.filter import NoveltyFilter
from newsift.records import Article
from newsift.stream import metrics
from newsift.stream.embedded import Pipeline

_SAMPLES = {
    path: FeedSettings(url=f"https://{path.stem}.example/feed", title=path.stem.replace("-", " ").title())
    for path in sorted(Path(__file__).with_name("samples").glob("*.xml"))
}


@main.command()
@click.option("--listen", metavar="HOST:PORT", help="Also serve the pages, until interrupted.")
def demo(listen: str | None, **given: Any) -> None:
    """Show newsift at work on three feeds of invented news."""
    own = settings_from(given)
    # Invented news must reach neither the user's state nor their webhooks.
    settings = own.replace(feeds=list(_SAMPLES.values()), channels={}, web=dict(own.web, webhooks={}))
    with TemporaryDirectory() as state, NoveltyFilter(state, config=settings) as judge:
        pipeline = Pipeline(judge, Printer(show_all=True, readable=True))
        verdicts = pipeline.process(_articles())
        delivered = sum(verdict.deliver for verdict in verdicts)
        click.echo(f"\n{len(verdicts)} articles came in; {delivered} said something new.")
        if not listen:
            return say("To see them as pages: newsift demo --listen 127.0.0.1:8377")
        from newsift.web.server import serve  # slow to import, and the plain demo does without

        with serve(SettingsWatcher(lambda: settings, []), Path(state), listen) as url:
            say(f"The pages are at {url} (Ctrl-C stops).")
            while True:
                metrics.heartbeat()
                pipeline.obey_buttons()
                time.sleep(0.3)


@main.command()
def doctor(**given: Any) -> None:
    """Check that every part works on this machine.

    With a GPU, each part's results are compared with the CPU's. Exits with 1 if any part fails.
    It uses your model, and leaves your state folder alone.
    """
    failed = False
    for part, works, detail in check_up(settings_from(given), _articles()):
        click.echo(f"{'ok' if works else 'FAILED':8}{part:18}{plain(detail)}")
        failed |= not works
    raise SystemExit(int(failed))


def _articles() -> list[Article]:
    """Oldest first, and as if the last had just been published."""
    read = [replace(each, feed=feed.name) for path, feed in _SAMPLES.items() for each in read_articles(path)]
    shift = datetime.now(UTC) - max(each.published for each in read if each.published)
    read.sort(key=lambda article: str(article.published))
    return [replace(each, published=each.published and each.published + shift) for each in read]
