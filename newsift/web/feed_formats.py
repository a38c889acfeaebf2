"""Atom (RFC 4287) and JSON Feed 1.1. Entries are written apart from their feed, to be cached."""

from collections.abc import Callable, Sequence
from typing import NamedTuple
from urllib.parse import urlencode

import msgspec

from newsift.store.stories import Stored
from newsift.store.verdicts import ATOM_ID_PREFIX
from newsift.stream.presentation import display
from newsift.web.visit import Visit, render, templates


class FeedEntry(NamedTuple):
    id: str
    title: str
    url: str
    outlet: str
    kind: str
    published: str
    updated: str
    html: str
    enclosures: Sequence[display.Enclosure] = ()
    image: str | None = None


class Head(NamedTuple):
    id: str
    title: str
    page_url: str
    url: str
    next_url: str | None
    updated: str


class Format(NamedTuple):
    media_type: str
    entry: Callable[[FeedEntry], bytes]
    feed: Callable[[Head, Sequence[bytes]], bytes]


def entry_of(stored: Stored, visit: Visit) -> FeedEntry:
    site = visit.site_url()
    verdict, article = stored.verdict, stored.verdict.article
    page, enclosures = f"{site}/verdicts/{display.segment(verdict.id)}", display.enclosures(article)
    content = templates.get_template("feed_entry.html").module.content  # type: ignore[attr-defined]
    return FeedEntry(
        id=ATOM_ID_PREFIX + verdict.id,
        title=display.showable(display.headline(article)),
        url=display.link(article.url) or page,
        outlet=display.showable(visit.names.of(article)),
        kind=verdict.kind,
        published=display.rfc3339(display.dated(stored)),
        updated=display.rfc3339(stored.arrived),
        html=display.showable(str(content(verdict, site, page, visit.settings.web.feed_text_characters))),
        enclosures=enclosures,
        image=display.link(article.image),
    )


def feed_url(visit: Visit, before: int | None = None) -> str:
    """The feed's own address. A reader that sends the token in the address needs it in this one too."""
    query = {"before": before, "token": visit.request.query.get("token")}
    encoded = urlencode({name: value for name, value in query.items() if value})
    return visit.site_url() + visit.request.rel_url.raw_path + (f"?{encoded}" if encoded else "")


def _atom_entry(entry: FeedEntry) -> bytes:
    return str(templates.get_template("atom_entry.xml").module.element(entry)).encode()  # type: ignore[attr-defined]


def _atom_feed(head: Head, entries: Sequence[bytes]) -> bytes:
    return b"".join([render("atom_head.xml", head=head).encode(), *entries, b"</feed>\n"])


def _json_entry(entry: FeedEntry) -> bytes:
    attachments = [
        _without_blanks(url=each.url, mime_type=each.type, size_in_bytes=each.length)
        for each in entry.enclosures
    ]
    fields = _without_blanks(
        id=entry.id,
        url=entry.url,
        title=entry.title,
        content_html=entry.html,
        image=entry.image,
        date_published=entry.published,
        date_modified=entry.updated,
        authors=entry.outlet and [{"name": entry.outlet}],
        tags=[entry.kind],
        attachments=attachments,
    )
    return msgspec.json.encode(fields)


def _json_feed(head: Head, entries: Sequence[bytes]) -> bytes:
    fields = _without_blanks(
        version="https://jsonfeed.org/version/1.1",
        title=head.title,
        home_page_url=head.page_url,
        feed_url=head.url,
        next_url=head.next_url,
    )
    return msgspec.json.encode(fields | {"items": list(map(msgspec.Raw, entries))})


def _without_blanks(**fields: object) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value}


FORMATS = {
    "atom": Format("application/atom+xml", _atom_entry, _atom_feed),
    "json": Format("application/feed+json", _json_entry, _json_feed),
}
