"""A channel's delivered articles, held-back articles and daily digests, as Atom and as JSON Feed 1.1."""

import hashlib
import time
from datetime import UTC, datetime, timedelta
from functools import partial
from threading import Lock

import msgspec
from aiohttp import ETag, web
from cachetools import LRUCache, cached
from msgspec.json import encode

from newsift.records import DAY, stable_id
from newsift.store.verdicts import ATOM_ID_PREFIX
from newsift.stream.presentation import display
from newsift.stream.presentation.digest import digest_of, title_of, written
from newsift.web.visit import Visit, render

MAX_FEED_BYTES = 12_000_000
"""Under the 15 MB at which some readers give up."""
_FEWEST_ENTRIES = 100
_DIGEST_DAYS = 7
_TITLES = {"channel": "", "held-back": " (held back)", "digest": " (daily digest)"}
_MEDIA_TYPES = {"atom": "application/atom+xml", "json": "application/feed+json"}

_first_served: LRUCache[str, tuple[str, int]] = LRUCache(10_000)
_first_served_lock = Lock()


class _FeedEntry(msgspec.Struct, omit_defaults=True):
    """With the names of a JSON Feed's item."""

    id: str
    url: str
    title: str
    content_html: str
    date_published: str
    date_modified: str
    tags: list[str]
    authors: list[dict[str, str]] = []
    attachments: list[display.Enclosure] = []
    image: str | None = None


def articles(visit: Visit, *, delivered: bool) -> web.Response:
    name, options, stories = visit.channel(), visit.settings.web, visit.stories
    most = options.feed_entries
    stored = stories.in_channel(name, delivered=delivered, count=most + 1, before=visit.before())
    recent = stories.stored_since(stored, time.time() - options.feed_days * DAY)
    seqs = stored[: most if visit.number("before") else min(most, max(recent, _FEWEST_ENTRIES))]
    titles = (feed.title for feed in visit.settings.feeds)
    edition = stable_id(visit.format, visit.site_url(), str(options.feed_text_characters), *titles)
    entries: list[bytes] = []
    room = MAX_FEED_BYTES
    for seq in seqs:
        if (room := room - len(entry := _article(visit, seq, edition))) < 0 and entries:
            break
        entries.append(entry)
    updated = stories.at(seqs[:1])[0].arrived if seqs else time.time()
    older = seqs[len(entries) - 1] if len(entries) < len(stored) else None
    return _feed(visit, "channel" if delivered else "held-back", entries, updated, older)


def digests(visit: Visit) -> web.Response:
    """One entry for each finished day, in the server's time zone."""
    name, now, today = visit.channel(), time.time(), datetime.now(UTC).astimezone().date()
    days = [today - timedelta(back) for back in range(_DIGEST_DAYS + 1)]
    starts = [datetime.combine(day, datetime.min.time()).timestamp() for day in days]
    finished = list(zip(map(str, days[1:]), starts[1:], starts, strict=False))
    arrivals = partial(visit.stories.count_arrivals, name)
    counts = {span: count for span in finished if (count := arrivals(*span[1:]))}
    if not counts and (count := arrivals(starts[0], now)):  # so that a new subscriber has something to see
        counts = {(f"{today}-so-far", starts[0], now): count}  # today's finished entry will have another id
    # A finished day can still change, as when a Kafka copy catches up.
    edition = (name, visit.format, visit.site_url(), *visit.stories.muted)
    entries = [_digest(visit, span, (span[0], count, edition)) for span, count in counts.items()]
    return _feed(visit, "digest", entries, max((until for _, _, until in counts), default=now), None)


@cached(LRUCache(96_000_000, len), key=lambda visit, seq, edition: (seq, edition), lock=Lock())
def _article(visit: Visit, seq: int, edition: str) -> bytes:
    """`edition` stands for all else that the entry depends on."""
    (stored,), site = visit.stories.at([seq]), visit.site_url()
    verdict, article = stored.verdict, stored.verdict.article
    page, outlet = f"{site}/verdicts/{display.segment(verdict.id)}", display.showable(visit.names.of(article))
    entry = _FeedEntry(
        ATOM_ID_PREFIX + verdict.id,
        display.link(article.url) or page,
        display.showable(display.headline(article)),
        render("feed_entry.html", verdict=verdict, site=site, page=page, settings=visit.settings),
        display.rfc3339(display.dated(stored)),
        display.rfc3339(stored.arrived),
        tags=[verdict.kind],
        authors=[{"name": outlet}] if outlet else [],
        attachments=display.enclosures(article),
        image=display.link(article.image),
    )
    return _written(visit, entry)


@cached(LRUCache(1000), key=lambda visit, span, edition: edition, lock=Lock())
def _digest(visit: Visit, span: tuple[str, float, float], edition: object) -> bytes:
    (day, since, until), site, channel = span, visit.site_url(), display.segment(visit.channel())
    digest = digest_of(visit.database, visit.settings, visit.channel(), since, until)
    entry = _FeedEntry(
        f"urn:newsift:digest:{channel}:{day}",
        f"{site}/channels/{channel}?digest={day}",  # some readers drop an entry whose link they have seen
        display.showable(title_of(digest)),
        written(digest, "fragment", site),
        display.rfc3339(until),
        display.rfc3339(until),
        tags=["digest"],
    )
    return _written(visit, entry)


def _written(visit: Visit, entry: _FeedEntry) -> bytes:
    return encode(entry) if visit.format == "json" else render("atom_entry.xml", entry=entry).encode()


def _feed(visit: Visit, kind: str, entries: list[bytes], updated: float, older: int | None) -> web.Response:
    channel = display.segment(visit.channel())
    head = {
        "version": "https://jsonfeed.org/version/1.1",
        "title": f"newsift: {visit.channel()}{_TITLES[kind]}",
        "home_page_url": f"{visit.site_url()}/channels/{channel}" + "/held-back" * (kind == "held-back"),
        "feed_url": _own_url(visit, visit.number("before")),
    } | ({"next_url": _own_url(visit, older)} if older else {})
    etag = hashlib.sha256(b"".join([*entries, str(older).encode()])).hexdigest()[:20]
    response = web.Response(content_type=_MEDIA_TYPES[visit.format], charset="utf-8")
    response.etag = ETag(etag, is_weak=True)
    response.last_modified = modified = _last_modified(head["feed_url"], etag)
    tags, since = visit.request.if_none_match or (), visit.request.if_modified_since
    is_as_recent = not tags and since and modified and since.timestamp() >= modified
    if is_as_recent or any(tag.value in (etag, "*") for tag in tags):
        response.set_status(304)
    elif visit.format == "json":
        response.body = encode({**head, "items": list(map(msgspec.Raw, entries))})
    else:
        opening = render("atom_head.xml", id=f"urn:newsift:{kind}:{channel}", head=head, updated=updated)
        response.body = b"".join([opening.encode(), *entries, b"</feed>\n"])
    return response


def _last_modified(feed: str, etag: str) -> int | None:
    """When this content was first served. A second change within a second gets no date of its own."""
    with _first_served_lock:
        last_etag, modified = _first_served.get(feed, ("", 0))
        if etag != last_etag:
            if int(time.time()) <= modified:
                return None
            _first_served[feed] = (etag, modified := int(time.time()))
        return modified


def _own_url(visit: Visit, before: int | None) -> str:
    """A reader that sends the token in the address needs it in this one too."""
    kept = {"before": before, "token": visit.request.query.get("token") or None, "since": None}
    return visit.site_url() + visit.address(visit.request.rel_url.raw_path, **kept)
