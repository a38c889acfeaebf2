"""Lists of feeds, with their folders, as OPML."""

import re
from collections.abc import Iterable
from pathlib import Path
from xml.etree import ElementTree

import listparser

from newsift.config.feeds import FeedSettings, without_credentials
from newsift.errors import InputError
from newsift.feeds.files.source import OnError, open_bytes
from newsift.feeds.limits import MAX_DOCUMENT_BYTES
from newsift.feeds.markup import decode, one_line


def read_opml(path: str | Path, on_error: OnError) -> list[FeedSettings]:
    """An entry with an unusable address goes to `on_error`; a file that is not OPML raises."""
    try:
        with open_bytes(path) as stream:
            text = decode(stream.read(MAX_DOCUMENT_BYTES + 1))
    except (OSError, EOFError, InputError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
    root = re.search(r"<opml[\s>]", text, re.IGNORECASE)
    if root is None:
        raise InputError(f"{path}: it is not an OPML file")
    # In ASCII, because listparser takes bytes for Latin-1; and from the root, which leaves out any DTD.
    listed = listparser.parse(text[root.start() :].encode("ascii", "xmlcharrefreplace"))
    feeds = []
    for number, entry in enumerate(listed["feeds"], 1):
        title = one_line(entry["title"], 300)
        folders = entry.get("categories") or [[]]
        try:
            feed = FeedSettings(
                url=entry["url"],
                title="" if title == entry["url"] else title,
                folder="/".join(filter(None, map(one_line, folders[-1]))),
                imported=True,
            )
            feeds.append(feed)
        except ValueError:
            on_error(InputError(f"{path}: feed {number} has no http:// or https:// address"))
    return feeds


def write_opml(feeds: Iterable[FeedSettings], *, with_credentials: bool = False) -> str:
    """Without credentials, a feed with an alias is left out: its whole address may be the secret."""
    root = ElementTree.Element("opml", version="2.0")
    ElementTree.SubElement(ElementTree.SubElement(root, "head"), "title").text = "newsift feeds"
    folders: dict[tuple[str, ...], ElementTree.Element] = {(): ElementTree.SubElement(root, "body")}
    for feed in feeds:
        if feed.alias and not with_credentials:
            continue
        path = tuple(filter(None, one_line(feed.folder).split("/")))
        for depth, name in enumerate(path, 1):
            if path[:depth] not in folders:
                folders[path[:depth]] = ElementTree.SubElement(
                    folders[path[: depth - 1]], "outline", text=name
                )
        url = feed.url if with_credentials else without_credentials(feed.url)
        title = one_line(feed.title) or url
        ElementTree.SubElement(folders[path], "outline", type="rss", text=title, title=title, xmlUrl=url)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'
