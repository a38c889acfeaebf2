"""JSON Feed 1 and 1.1. A field of the wrong type counts as missing."""

from typing import Any

from newsift.dates import parse_date
from newsift.errors import InputError
from newsift.feeds.item import Feed, FeedItem, check_item_count, enclosure, objects_in
from newsift.feeds.links import web_link
from newsift.feeds.markup import headline, one_line, paragraphs, read_html


def json_feed(document: Any, base: str) -> Feed:
    if not (isinstance(document, dict) and isinstance(document.get("items"), list)):
        raise InputError("it is JSON, but not a JSON Feed")
    check_item_count(len(document["items"]))
    feed = Feed(one_line(document.get("title"), 300), web_link(document.get("feed_url"), base))
    base, language, entries = base or feed.address, document.get("language"), document["items"]
    items = [_item(each, base, language) if isinstance(each, dict) else FeedItem() for each in entries]
    feed.fill(items, [web_link(document.get(name), base) for name in ("icon", "favicon")])
    return feed


def _item(entry: dict[str, Any], base: str, language: object) -> FeedItem:
    def text(name: str) -> str:
        return value if isinstance(value := entry.get(name), str) else ""

    attached = (
        enclosure(each.get("url"), each.get("mime_type"), each.get("size_in_bytes"), base)
        for each in objects_in(entry.get("attachments"))[:100]
    )
    authors = objects_in(entry.get("authors")) or objects_in(entry.get("author"))
    body = read_html(text("content_html"))
    return FeedItem(
        title=headline(text("title")),
        text=body.text or paragraphs(text("content_text") or text("summary")),
        guid="" if entry.get("id") is None else one_line(str(entry["id"])),
        link=web_link(text("url") or text("external_url"), base),
        published=parse_date(text("date_published")),
        updated=parse_date(text("date_modified")),
        language=one_line(text("language") or language, 35) or None,
        author=one_line(authors[0].get("name"), 300) if authors else "",
        enclosures=[each for each in attached if each],
        pictures=[web_link(url, base) for url in (text("image"), *body.pictures, text("banner_image"))],
    )
