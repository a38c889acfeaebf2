"""The commands that read stored verdicts. They work while another process judges on the folder."""

import json
import math
import sys
import time
from collections import Counter
from contextlib import closing
from typing import Any

import click
from pytimeparse2 import parse as parse_duration

from newsift.cli import main
from newsift.cli.options import settings_from
from newsift.cli.output import hanging, plain, say, title_of
from newsift.config import Settings
from newsift.errors import InputError
from newsift.records import DEFAULT_CHANNEL, Verdict
from newsift.store.database import Database
from newsift.store.verdicts import VerdictLog
from newsift.stream.presentation.digest import digest_of, written
from newsift.training.cases import FEEDBACK
from newsift.training.feedback import store
from newsift.training.replay import is_news, replayed

_FORMS = click.Choice(["text", "markdown", "html", "json"])


def _opened(given: dict[str, Any]) -> tuple[Settings, Database]:
    settings = settings_from(given)
    database = Database(settings.state_folder, judging=False)
    return settings, click.get_current_context().with_resource(closing(database))


@main.command()
@click.option("--since", default="24h", show_default=True, metavar="DURATION", help="Such as 90m, 24h or 7d.")
@click.option("--top", type=click.IntRange(1, 10**6), default=10, show_default=True, help="How many stories.")
@click.option("--channel", metavar="NAME", help="[default: default, or the only one with articles]")
@click.option("--format", "form", type=_FORMS, help="[default: text on a terminal, JSON Lines when piped]")
def digest(since: str, top: int, channel: str | None, form: str | None, **given: Any) -> None:
    """Show the top stories that arrived lately, those with most outlets first."""
    # Without a unit, 24 or 1:30 could mean several things.
    seconds, now = parse_duration(since) if since.rstrip()[-1:].isalpha() else None, time.time()
    if not seconds or seconds < 0:
        raise click.BadParameter(f"{since!r} is not a duration such as 90m, 24h or 7d", param_hint="--since")
    settings, database = _opened(given)
    judged = database.channels_in("verdicts") or [DEFAULT_CHANNEL]
    if channel is None and len(judged) > 1 and DEFAULT_CHANNEL not in judged:
        raise InputError(f"there are several channels: {', '.join(judged)}; name one with --channel")
    channel = channel or (DEFAULT_CHANNEL if DEFAULT_CHANNEL in judged else judged[0])
    if channel not in (known := sorted({*judged, *settings.channels})):
        raise InputError(f"there is no channel {channel!r}; there are: {', '.join(known)}")
    stories = digest_of(database, settings, channel, now - min(seconds, now), now, top)
    form = form or ("text" if sys.stdout.isatty() else "json")
    if form == "json" and not stories.cards:
        say(f"Nothing arrived in the channel {channel} in that time.")
    click.echo(written(stories, form).encode(), nl=False)


@main.command()
@click.argument("wanted", metavar="ID")
def explain(wanted: str, **given: Any) -> None:
    """Show why a stored verdict came out as it did.

    ID is a verdict's id, an Atom entry's id, an article's id or URL, or a story's id.
    """
    settings, database = _opened(given)
    log = VerdictLog(database)
    if not (verdicts := log.find(wanted) or log.whole_story(wanted)):
        raise InputError(f"{settings.state_folder} holds no story, verdict or article known as {wanted!r}")
    for verdict in verdicts:
        click.echo(_explanation(verdict) if sys.stdout.isatty() else verdict.to_json())
    for earlier in dict.fromkeys(verdict.story for verdict in verdicts):
        if earlier != (story := log.present_id(earlier)):
            say(f"The story {earlier} has since been joined to {story}.")


@main.command()
@click.argument("wanted", metavar="ID")
@click.argument("answer", type=click.Choice(["deliver", "hold"], case_sensitive=False))
@click.option("--channel", help="Needed for an article's id, if several channels judged it.")
def feedback(wanted: str, answer: str, channel: str | None, **given: Any) -> None:
    """Store an article and its sources as a case for `train`. ID is a verdict's id or an article's."""
    settings, database = _opened(given)
    state, where = settings.state_folder, f" in the channel {channel}" if channel else ""
    if not (found := [each for each in VerdictLog(database).find(wanted) if channel in (None, each.channel)]):
        raise InputError(f"{state} holds no verdict and no article with the id {wanted!r}{where}")
    if len(channels := sorted({each.channel for each in found})) > 1:
        raise InputError(f"{wanted!r} was judged in {', '.join(channels)}; name one with --channel")
    latest = found[-1]
    count = store(database, latest, state, deliver=answer == "deliver")
    say(f"{answer}: {title_of(latest.article)} (it was judged {latest.kind})")
    if not latest.sources:
        say("It was compared with no article, so `evaluate` counts it but `train` cannot learn from it.")
    say(f"Cases in {state / FEEDBACK}: {count:,}")


@main.command()
@click.option("--threshold", type=click.FloatRange(0, 1), help="In place of each channel's own.")
@click.option("--channel", help="Only this channel.")
def replay(threshold: float | None, channel: str | None, **given: Any) -> None:
    """Show which stored verdicts another --threshold or --model would change. Nothing is stored."""
    if threshold and math.isnan(threshold):
        raise click.BadParameter("it must be a number from 0 to 1", param_hint="--threshold")
    settings, database = _opened(given)
    if channel and channel not in database.channels_in("verdicts"):
        raise InputError(f"{database.folder} holds no verdict in the channel {channel!r}")
    counts, flips = Counter[str](), Counter[bool]()
    for was, now in replayed(database, settings, threshold, channel):
        counts["replayed" if now else "gone"] += 1
        if now and is_news(was) != is_news(now):
            flips[is_news(now)] += 1
            click.echo(_flip(was, now))
    each_way = f"{flips[True]:,} to delivered and {flips[False]:,} to held back"
    say(f"Of {counts['replayed']:,} verdicts, {flips.total():,} would change: {each_way}.")
    if gone := counts["gone"]:
        say(f"{gone:,} more were left as they are, because a text that they rest on is no longer stored.")


def _explanation(verdict: Verdict) -> str:
    article, topic, sources = verdict.article, verdict.relevance, verdict.sources
    fate = "delivered" if verdict.deliver else "held back"
    sections = {
        title_of(article): [
            article.url or article.id,
            f"{verdict.kind}, {fate} in {verdict.channel}; novelty {verdict.novelty:.2f}",
            verdict.reason,
            f"verdict {verdict.id}, story {verdict.story}",
        ],
        "Topic": [f"level {topic.level} of 5: {', '.join(topic.words)}", *topic.sentences] if topic else [],
        "Compared with": [f"{s.similarity:.2f} {s.title or s.id} ({s.url or s.verdict})" for s in sources],
        "Changed": [line for c in verdict.changes if c.was for line in (f"was: {c.was}", f"now: {c.now}")],
        "New": verdict.new_sentences,
    }
    return "".join(
        click.style(plain(heading), bold=True) + "".join(f"\n  {plain(line)}" for line in lines) + "\n"
        for heading, lines in sections.items()
        if lines
    )


def _flip(was: Verdict, now: Verdict) -> str:
    if sys.stdout.isatty():
        heading = hanging(f"{was.kind + ' -> ' + now.kind:<22}", title_of(was.article), bold=True)
        details = f"novelty {was.novelty:.2f} -> {now.novelty:.2f}, {was.channel}, {was.id}"
        return f"{heading}\n{hanging(' ' * 22, details, dim=True)}"
    article = {name: getattr(was.article, name) for name in ("id", "title", "url")}
    old, new = ({k: getattr(v, k) for k in ("kind", "deliver", "novelty", "reason")} for v in (was, now))
    return json.dumps({"id": was.id, "channel": was.channel, "article": article, "was": old, "now": new})
