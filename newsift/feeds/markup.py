"""From bytes to text, and from HTML to plain paragraphs."""

import re
from collections.abc import Mapping

from lxml import etree
from w3lib.encoding import html_to_unicode

from newsift.errors import InputError
from newsift.feeds.limits import MAX_DOCUMENT_BYTES, MAX_TAGS, TOO_LARGE

_UNSEEN = re.compile(r"script|style|template|noscript|iframe|svg|object|video|audio|select|title")
_BLOCKS = re.compile(
    r"p|div|br|hr|li|d[td]|tr|h[1-6]|blockquote|pre|section|article|header|footer|aside|figure|figcaption"
    r"|table|[uo]l|address"
)
_BREAK = "\u2029"
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n|\u2029")
_MARKUP_IN_TITLE = re.compile(r"</\w+>|<br ?/?>|&#?\w+;")
_LONE_ANGLE = re.compile(r"<(?!/?(?:a|b|i|u|em|strong|span|code|sup|sub|br|p|font|cite|small|img)\b)", re.I)
_ESCAPED_TWICE = re.compile(r"&amp;(?=#\d{2,6};|#x[0-9a-fA-F]{2,5};|nbsp;|quot;)")
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def decode(body: bytes, content_type: str = "") -> str:
    """By the byte-order mark, the header or the document's own declaration, as a browser would."""
    if len(body) > MAX_DOCUMENT_BYTES:
        raise InputError(f"it is {TOO_LARGE}")
    if body.count(b"<") > MAX_TAGS:
        raise InputError(f"it has over {MAX_TAGS:,} tags")
    return html_to_unicode(content_type, body.lstrip())[1]


def paragraphs(text: str) -> str:
    """Paragraphs with their white space collapsed, separated by blank lines."""
    parts = (" ".join(part.split()) for part in _BLANK_LINE.split(_CONTROLS.sub(" ", text)))
    return "\n\n".join(filter(None, parts))


def html_to_text(html: str) -> str:
    if "<" not in html and "&" not in html:
        return paragraphs(html)
    reader = _Text()
    scan_html(_ESCAPED_TWICE.sub("&", html), reader)
    text = "".join(reader.parts)
    # With no block in it, this is plain text that happens to hold an entity, and its blank lines count.
    return paragraphs(text.replace("\n", " ") if _BREAK in text else text)


def scan_html(html: str, target: object) -> None:
    """Tells an lxml parser target of each tag. Building a tree could take quadratic time and memory."""
    parser = etree.HTMLParser(target=target, encoding="utf-8", huge_tree=True)
    etree.fromstring(b"<body>" + _CONTROLS.sub(" ", html).encode(), parser)


class _Text:
    def __init__(self) -> None:
        self.parts: list[str] = []
        self._hidden = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._edge(tag, 1)

    def end(self, tag: str) -> None:
        self._edge(tag, -1)

    def data(self, text: str) -> None:
        if not self._hidden:
            self.parts.append(text)

    def close(self) -> None:
        pass

    def _edge(self, tag: str, step: int) -> None:
        if _BLOCKS.fullmatch(tag):
            self.parts.append(_BREAK)
        elif _UNSEEN.fullmatch(tag):
            self._hidden += step
        elif tag in ("td", "th"):
            self.parts.append(" ")


def headline(written: object) -> str:
    """Publishers put HTML in titles whatever the format says, but `a <b` in a title is no tag."""
    title = one_line(written)
    return one_line(html_to_text(_LONE_ANGLE.sub("&lt;", title))) if _MARKUP_IN_TITLE.search(title) else title


def one_line(text: object, limit: int | None = None) -> str:
    return " ".join(_CONTROLS.sub(" ", text[:limit]).split()) if isinstance(text, str) else ""
