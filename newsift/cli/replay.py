"""`newsift replay`: what another threshold or model would have decided."""

import json
import math
import sys
from collections import Counter
from typing import TYPE_CHECKING, Any

import click

from newsift.cli.options import reading_state, shared_options
from newsift.cli.summary import quiet_when_unread, say
from newsift.cli.terminal import plain

if TYPE_CHECKING:
    from newsift.records import Verdict


@click.command("replay")
@click.option("--threshold", type=click.FloatRange(0, 1), help="In place of each channel's own.")
@click.option("--channel", help="Only this channel.")
@shared_options
def command(threshold: float | None, channel: str | None, **shared: Any) -> None:
    """Show which stored verdicts another --threshold or --model would change. Nothing is stored."""
    from newsift.errors import InputError
    from newsift.training.replay import Replay, is_news

    if threshold and math.isnan(threshold):
        raise click.BadParameter("it must be a number from 0 to 1", param_hint="--threshold")
    delivered = Counter[bool]()
    with reading_state(shared) as (settings, database), quiet_when_unread():
        if channel and channel not in database.channels_in("verdicts"):
            raise InputError(f"{database.folder} holds no verdict in the channel {channel!r}")
        replay = Replay(database, settings, threshold)
        for was, now in replay.flips(channel):
            delivered[is_news(now)] += 1
            click.echo(_readable(was, now) if sys.stdout.isatty() else _json(was, now))
    say(
        f"Of {replay.counts['replayed']:,} verdicts, {delivered.total():,} would change:"
        f" {delivered[True]:,} to delivered and {delivered[False]:,} to held back."
    )
    if gone := replay.counts["gone"]:
        say(f"{gone:,} more were left as they are, because a text that they rest on is no longer stored.")


def _readable(was: "Verdict", now: "Verdict") -> str:
    title = click.style(plain(was.article.title or was.article.text[:100]), bold=True)
    details = f"novelty {was.novelty:.2f} -> {now.novelty:.2f}  {plain(was.channel)}  {was.id}"
    return f"{was.kind + ' -> ' + now.kind:<22}{title}\n{'':<22}{click.style(details, dim=True)}"


def _json(was: "Verdict", now: "Verdict") -> str:
    def outcome(verdict: "Verdict") -> dict[str, Any]:
        return {name: getattr(verdict, name) for name in ("kind", "deliver", "novelty", "reason")}

    article = {name: getattr(was.article, name) for name in ("id", "title", "url")}
    return json.dumps(
        {"id": was.id, "channel": was.channel, "article": article, "was": outcome(was), "now": outcome(now)}
    )
