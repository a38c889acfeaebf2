"""`newsift filter`."""

import time
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice, tee
from pathlib import Path
from typing import Any

import click

from newsift.cli import main, options
from newsift.cli.output import Printer, judged, refusals, say
from newsift.feeds.files import prompt_batches, read_articles
from newsift.filter.novelty_filter import BATCH_SIZE, NoveltyFilter, in_batches
from newsift.intake import Clock, PublishedClock, wall_clock
from newsift.records import Article
from newsift.stream.embedded import Pipeline

_LOOK_AHEAD = 10_000


@main.command("filter")
@click.argument("files", nargs=-1, required=True, type=options.input_file)
@options.show_all
@click.option("--channel", help="Judge everything in this channel, whatever its feed.")
@click.option("--clock", type=click.Choice(["arrival", "published"]), help="`published` replays an archive.")
@click.option("--encoding", default="utf-8-sig", help="Of JSON and CSV files.  [default: UTF-8]")
@click.option("--date-order", type=click.Choice(["day-first", "month-first"]), help="For 01/02/2024.")
def filter_(files: tuple[str, ...], show_all: bool, channel: str | None, encoding: str, **given: Any) -> None:
    """Judge the articles in FILES, and print the new ones.

    FILES are JSON Lines, JSON, CSV or saved feeds, gzipped or not; - is standard input.
    Nothing is remembered afterwards unless you give --state.
    """
    try:
        "".encode(encoding)
    except LookupError as error:
        raise click.UsageError(f"there is no encoding named {encoding!r}") from error
    read = partial(read_articles, on_error=refusals(), encoding=encoding, on_warning=say)
    articles: Iterator[Article] = (each for f in files for each in read(f, date_order=given["date_order"]))
    clock: Clock = wall_clock
    if given["clock"] == "published":
        clock, articles = _published_clock(articles)
    may_pause = not all(file != "-" and Path(file).is_file() for file in files)
    counts = Counter[str]()
    # The `state` setting belongs to `run`, whose news a trial of `filter` must not mark as delivered.
    with NoveltyFilter(given["state"], config=options.settings_from(given), clock=clock) as judge:
        pipeline = Pipeline(judge, Printer(show_all=show_all))
        for batch in (prompt_batches if may_pause else in_batches)(articles, BATCH_SIZE):
            counts.update(verdict.kind for verdict in pipeline.process(batch, channel=channel))
    say(judged(counts))


def _published_clock(articles: Iterator[Article]) -> tuple[Clock, Iterator[Article]]:
    """It starts at the first date, so that undated articles before it do not expire when it comes."""
    ahead, articles = tee(articles)
    dates = (each.published.timestamp() for each in islice(ahead, _LOOK_AHEAD) if each.published)
    if (first := next((date for date in dates if date <= time.time()), None)) is None:
        say(f"No article has a date within the first {_LOOK_AHEAD:,}, so the clock stands at the present.")
    return PublishedClock(time.time() if first is None else first), articles
