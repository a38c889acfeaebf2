"""A digest as text, Markdown, HTML and JSON Lines. In each of them, an article's words stay words."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from urllib.parse import quote

import jinja2
import msgspec

from newsift.reading import display
from newsift.reading.cards import Card
from newsift.reading.digest import Digest
from newsift.records import DEFAULT_CHANNEL, Verdict

_OUTLETS_NAMED = 4
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>&~|$#!]|(?<=:)/|(?<=www)\.|@", re.IGNORECASE)


def title_of(digest: Digest) -> str:
    since, until = (datetime.fromtimestamp(at, UTC).astimezone() for at in (digest.since, digest.until))
    where = "" if digest.channel == DEFAULT_CHANNEL else f" in {display.shortened(digest.channel, 80)}"
    if f"{since:%H%M}{until:%H%M}" == "00000000" and (until.date() - since.date()).days == 1:
        return f"Top stories{where}, {since:%A} {since.day} {since:%B %Y}"
    return f"Top stories{where}, {since.day} {since:%b %H:%M} to {until.day} {until:%b %H:%M}"


def as_text(digest: Digest) -> str:
    return _render("digest.txt", digest)


def as_markdown(digest: Digest) -> str:
    return _render("digest.md", digest)


def as_html(digest: Digest) -> str:
    """A whole document, with no style sheet or picture to load."""
    return _render("digest_document.html", digest)


def as_html_fragment(digest: Digest, site: str = "") -> str:
    """With the `site` where the pages are served, each story links to its timeline."""
    return _render("digest.html", digest, site)


def as_json_lines(digest: Digest) -> str:
    return (
        msgspec.json.Encoder().encode_lines([_fields(card, digest.channel) for card in digest.cards]).decode()
    )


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


def _render(template: str, digest: Digest, site: str = "") -> str:
    values = {"digest": digest, "title": title_of(digest), "site": site}
    return display.showable(_templates.get_template(template).render(values))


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


_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("newsift.reading"),
    autoescape=jinja2.select_autoescape(),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(
    display.FILTERS, reported_by=reported_by, markdown=_markdown, markdown_link=_markdown_link
)

FORMATS: dict[str, Callable[[Digest], str]] = {
    "text": as_text,
    "markdown": as_markdown,
    "html": as_html,
    "json": as_json_lines,
}
