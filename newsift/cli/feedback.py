"""`newsift feedback`: records what should have happened to an article."""

from typing import Any

import click

from newsift.cli.options import DEFAULT_STATE, reading_state, shared_options
from newsift.cli.summary import say


@click.command("feedback")
@click.argument("wanted", metavar="ID")
@click.argument("answer", type=click.Choice(["deliver", "hold"], case_sensitive=False))
@click.option("--channel", help="Needed for an article's id, if several channels judged it.")
@shared_options
def command(wanted: str, answer: str, channel: str | None, **shared: Any) -> None:
    """Store an article and its sources as a case for `train`. ID is a verdict's id or an article's."""
    from newsift.training.case_files import FEEDBACK
    from newsift.training.feedback import case_of, find_verdict, store

    with reading_state(shared) as (settings, database):
        state = settings.state or DEFAULT_STATE
        verdict = find_verdict(database, wanted, channel)
        count = store(case_of(database, verdict, deliver=answer == "deliver"), state)
    say(f"{answer}: {verdict.article.title or verdict.article.text[:100]} (it was judged {verdict.kind})")
    if not verdict.sources:
        say("It was compared with no article, so `evaluate` counts it but `train` cannot learn from it.")
    say(f"Cases in {state / FEEDBACK}: {count:,}")
