"""`newsift explain`: why an article was delivered or held back."""

import sys
from typing import TYPE_CHECKING, Any

import click

from newsift.cli.options import reading_state, shared_options
from newsift.cli.summary import say
from newsift.cli.terminal import plain

if TYPE_CHECKING:
    from newsift.records import Verdict


@click.command("explain")
@click.argument("wanted", metavar="ID")
@shared_options
def command(wanted: str, **shared: Any) -> None:
    """Show why a stored verdict came out as it did.

    ID is a verdict's id, an Atom entry's id, an article's id or URL, or a story's id.
    """
    from newsift.errors import InputError
    from newsift.store.verdicts import VerdictLog

    with reading_state(shared) as (_, database):
        log = VerdictLog(database)
        verdicts = log.find(wanted) or log.in_story(wanted)
        stories = {each.story: log.present_story(each.story) for each in verdicts}
    if not verdicts:
        raise InputError(
            f"{database.folder} holds no story, no verdict and no article with the id or URL {wanted!r}"
        )
    for verdict in verdicts:
        click.echo(_explanation(verdict) if sys.stdout.isatty() else verdict.to_json())
    for earlier, story in stories.items():
        if earlier != story:
            say(f"The story {earlier} has since been joined to {story}.")


def _explanation(verdict: "Verdict") -> str:
    article, relevance = verdict.article, verdict.relevance
    fate = "delivered" if verdict.deliver else "held back"
    sections = {
        article.title or article.text[:100]: [
            article.url or article.id,
            f"{verdict.kind}, {fate} in {verdict.channel}; novelty {verdict.novelty:.2f}",
            verdict.reason,
            f"verdict {verdict.id}, story {verdict.story}",
        ],
        "Topic": [f"level {relevance.level} of 5: {', '.join(relevance.words)}", *relevance.sentences]
        if relevance
        else [],
        "Compared with": [
            f"{s.similarity:.2f} {s.title or s.id} ({s.url or s.verdict})" for s in verdict.sources
        ],
        "Changed": [line for c in verdict.changes if c.was for line in (f"was: {c.was}", f"now: {c.now}")],
        "New": verdict.new_sentences,
    }
    return "".join(
        click.style(plain(heading), bold=True) + "".join(f"\n  {plain(line)}" for line in lines) + "\n"
        for heading, lines in sections.items()
        if lines
    )
