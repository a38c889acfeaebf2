"""The top stories of a span of time, as text, Markdown, HTML and JSON Lines. Articles' words stay words."""

import re
from datetime import UTC, datetime
from typing import NamedTuple
from urllib.parse import quote

import msgspec

from newsift.config import Settings
from newsift.records import DEFAULT_CHANNEL, Verdict
from newsift.store.database import Database
from newsift.store.mutes import unmuted_stories
from newsift.stream.presentation import display
from newsift.stream.presentation.cards import Card, Names, card_of

_TEMPLATES = {
    "text": "digest.txt", "markdown": "digest.md", "html": "digest_document.html", "fragment": "digest.html",
}  # fmt: skip
_OUTLETS_NAMED = 4
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>&~|$#!]|(?<=:)/|(?<=www)\.|@", re.IGNORECASE)


class Digest(NamedTuple):
    channel: str
    since: float
    until: float
    cards: list[Card]


def digest_of(
    database: Database, settings: Settings, channel: str, since: float, until: float, top: int = 10
) -> Digest:
    """Times are in seconds since the epoch, and `until` is left out. Muted stories are too."""
    with database.snapshot():
        stories, names = unmuted_stories(database), Names(settings, database)
        ranked = stories.most_reported(channel, since, until, top)
        cards = [card_of(stories, names, each, (since, until)) for each in ranked]
    return Digest(channel, since, until, cards)


def title_of(digest: Digest) -> str:
    since, until = (datetime.fromtimestamp(at, UTC).astimezone() for at in (digest.since, digest.until))
    where = "" if digest.channel == DEFAULT_CHANNEL else f" in {display.shortened(digest.channel, 80)}"
    if f"{since:%H%M}{until:%H%M}" == "00000000" and (until.date() - since.date()).days == 1:
        return f"Top stories{where}, {since:%A} {since.day} {since:%B %Y}"
    return f"Top stories{where}, {since.day} {since:%b %H:%M} to {until.day} {until:%b %H:%M}"


def written(digest: Digest, form: str, site: str = "") -> str:
    """`html` is a whole document. With the `site` of the pages, each story links to its timeline."""
    if form == "json":
        lines = [_fields(card, digest.channel) for card in digest.cards]
        return msgspec.json.Encoder().encode_lines(lines).decode()
    template = _templates.get_template(_TEMPLATES[form])
    return display.showable(template.render(digest=digest, title=title_of(digest), site=site))


def _fields(card: Card, channel: str) -> dict[str, object]:
    return {
        "story": card.story,
        "title": card.title,
        "url": card.lead.verdict.article.url,
        "outlets": card.outlets,
        "updates": [_update(each.verdict) for each in card.developments],
        "channel": channel,
    }


def _update(verdict: Verdict) -> dict[str, object]:
    return {
        "verdict": verdict.id,
        "title": display.headline(verdict.article),
        "url": verdict.article.url,
        "new_sentences": verdict.new_sentences,
        "changes": verdict.changes,
    }


def reported_by(card: Card) -> str:
    names = [display.shortened(name, 30) for name, _ in card.named[:_OUTLETS_NAMED]]
    if len(card.outlets) < 2:
        return "".join(names)
    more = len(card.outlets) - len(names)
    return f"{len(card.outlets):,} outlets: {', '.join(names)}" + (f" and {more:,} more" if more else "")


def _markdown(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", text)


def _markdown_link(verdict: Verdict) -> str:
    title, url = _markdown(display.headline(verdict.article)), display.link(verdict.article.url)
    return f"[{title}]({quote(url, '%/:?#@!$&*+,;=')})" if url else title


_templates = display.templates_of("newsift.stream.presentation")
_templates.filters.update(reported_by=reported_by, markdown=_markdown, markdown_link=_markdown_link)
