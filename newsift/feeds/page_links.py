"""The feeds that a web page names."""

import re
from collections.abc import Mapping

from newsift.feeds.links import web_link
from newsift.feeds.markup import decode, scan_html

_FEED_TYPE = re.compile(r"(rss|atom|rdf)\+xml|feed\+json|application/json|text/xml", re.IGNORECASE)
_FEED_PATH = re.compile(r"((^|/)(feed|rss|atom)(/|\.xml|\.json)?|\.(rss|atom))$", re.IGNORECASE)
_MOST_LINKS = 3


def feed_links(body: bytes, base: str, content_type: str = "") -> list[str]:
    """Those that it declares, with feeds of comments last; or else its links that look like feeds."""
    page = _Links()
    scan_html(decode(body, content_type), page)
    base = web_link(page.base, base) or base
    links = (web_link(link, base) for link in page.declared or page.likely)
    return sorted(dict.fromkeys(filter(None, links)), key=lambda link: "comment" in link)[:_MOST_LINKS]


class _Links:
    def __init__(self) -> None:
        self.base = ""
        self.declared: list[str] = []
        self.likely: list[str] = []

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        link = attributes.get("href", "")
        if tag == "base":
            self.base = link
        elif tag == "a" and _FEED_PATH.search(link):
            self.likely.append(link)
        elif (
            tag == "link"
            and {"alternate", "feed"} & set(attributes.get("rel", "").lower().split())
            and _FEED_TYPE.search(attributes.get("type", ""))
            and "/wp-json/" not in link
        ):
            self.declared.append(link)

    def close(self) -> None:
        pass
