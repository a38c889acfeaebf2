"""Lists of feeds, with their folders, as OPML."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from newsift.config.feeds import FeedSettings, without_credentials
from newsift.errors import InputError, OnError, reading
from newsift.feeds.files.lines import open_bytes
from newsift.feeds.markup import decode, html_events, one_line
from newsift.limits import MAX_DOCUMENT_BYTES

_DEEPEST_FOLDER = 10
_STEERS_TERMINAL = re.compile("[\x7f-\x9f\u200e\u200f\u202a-\u202e\u2066-\u2069]")


def read_opml(path: str | Path, on_error: OnError) -> list[FeedSettings]:
    """An entry with an unusable address goes to `on_error`; a file that is not OPML raises."""
    with reading(path), open_bytes(path) as stream:
        text = decode(stream.read(MAX_DOCUMENT_BYTES + 1))
        if not re.search(r"<opml[\s>]", text, re.IGNORECASE):
            raise InputError("it is not an OPML file")
    feeds: dict[str, FeedSettings] = {}
    number = 0
    for number, (url, title, folders) in enumerate(_outlines(text), 1):
        try:
            feed = FeedSettings(url=url, title="" if title == url else title, imported=True)
            feeds[feed.url] = feeds.get(feed.url, feed).also_in(filter(None, folders))
        except ValueError:
            on_error(InputError(f"{path}: feed {number} has no http:// or https:// address"))
    if not re.search(r"</(body|opml)\s*>", text, re.IGNORECASE) and number:
        on_error(InputError(f"{path}: the list is cut short"))
    return list(feeds.values())


def _outlines(text: str) -> Iterator[tuple[str, str, list[str]]]:
    """Each feed's address, title and folders. Read as HTML, which forgives a bare & and knows no DTD."""
    body, folders = re.search(r"<body[\s>]", text, re.IGNORECASE), list[str]()
    for step, tag, attributes in html_events(text[body.start() if body else 0 :]):
        if (step, tag) == (-1, "outline"):
            folders.pop()
        elif (step, tag) == (1, "outline"):
            title = one_line(attributes.get("text") or attributes.get("title"), 300)
            if url := attributes.get("xmlurl", "").strip():
                # A flat list may name the folders in `category`, as "/World/Ports,/Other".
                categories = [each.split("/") for each in attributes.get("category", "").split(",")]
                paths = [folders[:_DEEPEST_FOLDER]] if folders else categories
                yield url, title, ["/".join(filter(None, map(one_line, names))) for names in paths]
            folders.append("" if url else title)


def write_opml(feeds: Iterable[FeedSettings], *, with_credentials: bool = False) -> str:
    """Without credentials, a feed with an alias is left out: its whole address may be the secret."""
    root = Element("opml", version="2.0")
    SubElement(SubElement(root, "head"), "title").text = "newsift feeds"
    folders: dict[tuple[str, ...], Element] = {(): SubElement(root, "body")}
    for feed, folder in ((each, folder) for each in feeds for folder in each.folders or [""]):
        if feed.alias and not with_credentials:
            continue
        path = tuple(filter(None, one_line(folder).split("/")))
        for depth, name in enumerate(path, 1):
            if path[:depth] not in folders:
                folders[path[:depth]] = SubElement(folders[path[: depth - 1]], "outline", text=name)
        url = feed.url if with_credentials else without_credentials(feed.url)
        title = one_line(feed.title) or url
        SubElement(folders[path], "outline", type="rss", text=title, title=title, xmlUrl=url)
    indent(root)
    # As references, they mean the same to a reader of XML and nothing to a terminal.
    text = _STEERS_TERMINAL.sub(lambda found: f"&#{ord(found[0])};", tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'
