"""`newsift demo`: sample feeds of invented news, through the real pipeline."""

import time
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from newsift.cli.options import settings_from, shared_options

SAMPLES = Path(__file__).with_name("samples")


@click.command("demo")
@click.option("--listen", metavar="HOST:PORT", help="Also serve the pages, until interrupted.")
@shared_options
def command(listen: str | None, **shared: Any) -> None:
    """Show newsift at work on three feeds of invented news."""
    from msgspec.structs import replace

    from newsift.cli.output import Printer
    from newsift.config.feeds import FeedSettings
    from newsift.feeds.files import read_articles
    from newsift.filter import NoveltyFilter
    from newsift.stream import metrics
    from newsift.stream.embedded import Pipeline

    own = settings_from(shared)
    feeds = {
        path: FeedSettings(url=f"https://{path.stem}.example/feed", title=path.stem.replace("-", " ").title())
        for path in sorted(SAMPLES.glob("*.xml"))
    }
    # Invented news must reach neither the user's state nor their webhooks.
    settings = own.replace(
        feeds=list(feeds.values()), channels={}, web=own.web.model_copy(update={"webhooks": {}})
    )
    articles = [replace(each, feed=feed.name) for path, feed in feeds.items() for each in read_articles(path)]
    # As if the last one had just been published.
    shift = datetime.now(UTC) - max(each.published for each in articles if each.published)
    articles = [replace(each, published=each.published and each.published + shift) for each in articles]
    with TemporaryDirectory() as state, NoveltyFilter(state, config=settings) as novelty_filter:
        pipeline = Pipeline(novelty_filter, Printer(show_all=True, readable=True))
        verdicts = pipeline.process(sorted(articles, key=lambda article: str(article.published)))
        delivered = sum(verdict.deliver for verdict in verdicts)
        click.echo(f"\n{len(verdicts)} articles came in; {delivered} said something new.")
        if not listen:
            click.echo("To see them as pages: newsift demo --listen 127.0.0.1:8377", err=True)
            return
        from newsift.store.requests import Deliver, Requests
        from newsift.web import serve

        with serve(lambda: settings, Path(state), listen) as url:
            click.echo(f"The pages are at {url} (Ctrl-C stops).", err=True)
            while True:
                metrics.heartbeat()
                with Requests(Path(state)).taken() as taken:
                    if wanted := [each.arrival for each in taken if isinstance(each, Deliver)]:
                        pipeline.judge(wanted)
                time.sleep(0.3)
