"""From bytes to text, and from HTML to plain paragraphs."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from types import SimpleNamespace
from typing import NamedTuple

from lxml import etree
from w3lib.encoding import html_to_unicode

from newsift.errors import InputError
from newsift.limits import MAX_DOCUMENT_BYTES, TOO_LARGE

MAX_TAGS = 500_000  # parsing time follows the number of tags, not the bytes
_UNSEEN = set("script style template noscript iframe svg object video audio select title".split())
_BLOCKS = set(
    "p div br hr li dt dd tr h1 h2 h3 h4 h5 h6 blockquote pre section article header footer aside figure"
    " figcaption table ul ol address".split()
)
_DECLARATION = re.compile(rb"encoding|charset", re.IGNORECASE)
_BREAK = "\u2029"
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n|\u2029")
_MARKUP_IN_TITLE = re.compile(r"</\w+>|<br ?/?>|&#?\w+;")
_LONE_ANGLE = re.compile(r"<(?!/?(?:a|b|i|u|em|strong|span|code|sup|sub|br|p|font|cite|small|img)\b)", re.I)
# What shows that a body is HTML. Without any of it, `p <q` and `List<T>` are text.
_TAG = re.compile(
    r"</[\w:-]+>|<!--|<[\w:-]+(?:\s+[\w:-]+=[\"']|\s?/>)|<(?:a|img|font)\s+\w+="
    r"|<(?:br|hr|p|li|[uo]l|div|span|strong|em|b|i|u|h[1-6]|blockquote)>",
    re.IGNORECASE,
)
_NO_PICTURE = re.compile(r"emoji|smil(?:ey|ies)|avatar|feedburner\.com/~|\b(?:pixel|beacon|spacer)\b")
_MOST_PICTURES = 10
_ESCAPED_TWICE = re.compile(r"&amp;(?=#\d{2,6};|#x[0-9a-fA-F]{2,5};|nbsp;|quot;)")
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def decode(body: bytes, content_type: str = "") -> str:
    """By the byte-order mark, the header or the document's declaration, unless the bytes say otherwise."""
    if len(body) > MAX_DOCUMENT_BYTES:
        raise InputError(f"it is {TOO_LARGE}")
    if body.count(b"<") > MAX_TAGS:
        raise InputError(f"it has over {MAX_TAGS:,} tags")
    body = body.lstrip()
    if not body.isascii():
        with suppress(UnicodeDecodeError):  # text in another encoding is next to never valid UTF-8
            return body.decode("utf-8-sig")
    text = html_to_unicode(content_type, body)[1]
    for declarations in (body, _DECLARATION.sub(b"", body[:100_000])):
        if 2 * text.count("\ufffd") > len(text) - len(text.encode("ascii", "ignore")):
            text = body.decode(html_to_unicode(None, declarations)[0], "replace")
    return text


def paragraphs(text: str) -> str:
    """Paragraphs with their white space collapsed, separated by blank lines."""
    parts = (" ".join(part.split()) for part in _BLANK_LINE.split(_CONTROLS.sub(" ", text)))
    return "\n\n".join(filter(None, parts))


class Body(NamedTuple):
    text: str
    pictures: Sequence[str] = ()
    """As written, so perhaps relative."""
    captions: int = 0
    """How much of the text is the pictures' captions."""


def read_body(written: str) -> Body:
    """Of a field that may hold HTML or plain text, as an RSS description may."""
    return read_html(written if _TAG.search(written) else written.replace("<", "&lt;"))


def read_html(html: str) -> Body:
    if "<" not in html and "&" not in html:
        return Body(paragraphs(html))
    parts, pictures = [], []
    hidden = in_caption = captions = 0
    for step, name, attributes in html_events(_ESCAPED_TWICE.sub("&", html)):
        if not step:
            parts.append("" if hidden else name)
            captions += len(parts[-1]) if in_caption else 0
        elif name == "img" and step > 0 and _is_picture(attributes):
            pictures.append(attributes.get("data-src") or attributes.get("src", ""))
        else:
            parts.append(_BREAK if name in _BLOCKS else " " if name in ("td", "th") else "")
            hidden += step * (name in _UNSEEN)
            in_caption += step * (name == "figcaption")
    text = "".join(parts)
    # With no block in it, this is plain text that happens to hold an entity, and its blank lines count.
    text = paragraphs(text.replace("\n", " ") if _BREAK in text else text)
    return Body(text, pictures[:_MOST_PICTURES], captions)


def html_events(html: str) -> list[tuple[int, str, Mapping[str, str]]]:
    """1 and a tag as it opens, -1 as it closes, and 0 and text. Building a tree could take quadratic time."""
    events: list[tuple[int, str, Mapping[str, str]]] = []
    target = SimpleNamespace(
        start=lambda tag, attributes: events.append((1, tag, attributes)),
        end=lambda tag: events.append((-1, tag, {})),
        data=lambda text: events.append((0, text, {})),
        close=lambda: None,
    )
    parser = etree.HTMLParser(target=target, encoding="utf-8", huge_tree=True)
    etree.fromstring(b"<body>" + _CONTROLS.sub(" ", html).encode(), parser)
    return events


def _is_picture(image: Mapping[str, str]) -> bool:
    """And not an icon or a counter of readers."""
    tiny = any(re.fullmatch(r"[0-2]?\d(px)?", image.get(side, "")) for side in ("width", "height"))
    return not (tiny or _NO_PICTURE.search(f"{image.get('class')} {image.get('src')}"))


def headline(written: object) -> str:
    """Publishers put HTML in titles whatever the format says, but `a <b` in a title is no tag."""
    if _MARKUP_IN_TITLE.search(title := one_line(written)):
        return one_line(read_html(_LONE_ANGLE.sub("&lt;", title)).text)
    return title


def one_line(text: object, limit: int | None = None) -> str:
    return " ".join(_CONTROLS.sub(" ", text[:limit]).split()) if isinstance(text, str) else ""
