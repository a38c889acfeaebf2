"""`newsift filter`: judges the articles in files."""

import codecs
import time
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from newsift.cli.options import settings_from, shared_options, show_all
from newsift.cli.summary import judged, quiet_when_unread, say

if TYPE_CHECKING:
    from newsift.dates import DateOrder
    from newsift.intake import Clock
    from newsift.records import Article

_LOOK_AHEAD = 10_000


def _known_encoding(ctx: click.Context, option: click.Parameter, name: str | None) -> str | None:
    try:
        return name and "".encode(name).decode() + codecs.lookup(name).name
    except LookupError as error:
        raise click.BadParameter(f"there is no encoding named {name!r}") from error


@click.command("filter")
@click.argument(
    "files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, allow_dash=True)
)
@show_all
@click.option("--channel", help="Judge everything in this channel, whatever its feed.")
@click.option(
    "--clock",
    type=click.Choice(["arrival", "published"]),
    default="arrival",
    show_default=True,
    help="What the memory's window runs on; `published` replays an archive.",
)
@click.option("--encoding", callback=_known_encoding, help="Of JSON and CSV files.  [default: UTF-8]")
@click.option(
    "--date-order", type=click.Choice(["day-first", "month-first"]), help="For dates like 01/02/2024."
)
@shared_options
def command(
    files: tuple[str, ...],
    show_all: bool,
    channel: str | None,
    clock: str,
    encoding: str | None,
    date_order: "DateOrder | None",
    **shared: Any,
) -> None:
    """Judge the articles in FILES, and print the new ones.

    FILES are JSON Lines, JSON, CSV or saved feeds, gzipped or not; - is standard input.
    Nothing is remembered afterwards unless you give --state.
    """
    from newsift.cli.output import Printer
    from newsift.feeds.files import read_articles
    from newsift.feeds.files.batches import prompt_batches
    from newsift.filter.novelty_filter import BATCH_SIZE, NoveltyFilter, in_batches
    from newsift.intake import PublishedClock, wall_clock
    from newsift.stream.embedded import Pipeline

    settings = settings_from(shared)
    counts = Counter[str]()

    def refuse(error: Exception) -> None:
        counts["refused"] += 1
        say(error)

    articles: Iterator[Article] = chain.from_iterable(
        read_articles(file, refuse, encoding=encoding, date_order=date_order, on_warning=say)
        for file in files
    )
    stamp: Clock = wall_clock
    if clock == "published":
        stamp = PublishedClock()
        articles = _starting(stamp, articles)
    may_pause = not all(file != "-" and Path(file).is_file() for file in files)
    # The `state` setting belongs to `run`, whose news a trial of `filter` must not mark as delivered.
    with quiet_when_unread(), NoveltyFilter(shared["state"], config=settings, clock=stamp) as novelty_filter:
        pipeline = Pipeline(novelty_filter, Printer(show_all=show_all))
        for batch in (prompt_batches if may_pause else in_batches)(articles, BATCH_SIZE):
            counts.update(verdict.kind for verdict in pipeline.process(batch, channel=channel))
    say(judged(counts) + (f" Refused {counts['refused']:,}." if counts["refused"] else ""))
    if counts["refused"]:
        raise SystemExit(1)


def _starting(clock: "Clock", articles: Iterator["Article"]) -> Iterator["Article"]:
    """Sets the clock to the first date, so that undated articles before it do not expire when it comes."""
    from newsift.records import Article

    leading = []
    for article in islice(articles, _LOOK_AHEAD):
        leading.append(article)
        if article.published and article.published.timestamp() <= time.time():
            clock(article)
            break
    else:
        say(f"None of the first {len(leading):,} articles has a date, so the clock stands at the present.")
        clock(Article(title="now", published=datetime.now(UTC)))
    yield from chain(leading, articles)
