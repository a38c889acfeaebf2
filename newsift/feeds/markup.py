"""From bytes to text, and from HTML to plain paragraphs."""

import re

import charset_normalizer
from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

from newsift.errors import InputError
from newsift.feeds.limits import MAX_DOCUMENT_BYTES, MAX_TAGS, TOO_LARGE

_UNSEEN = ["script", "style", "template", "noscript", "iframe", "svg", "object", "video", "audio", "select"]
_BLOCKS = (
    "p,div,br,hr,li,dt,dd,tr,h1,h2,h3,h4,h5,h6,blockquote,pre,section,article,header,footer,aside,"
    "figure,figcaption,table,ul,ol,address"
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
    return html_to_unicode(content_type, body, auto_detect_fun=_undeclared)[1]


def _undeclared(body: bytes) -> str | None:
    best = charset_normalizer.from_bytes(body, cp_isolation=["utf_8", "cp1252"], threshold=1).best()
    return best.encoding if best else None


def paragraphs(text: str) -> str:
    """Paragraphs with their white space collapsed, separated by blank lines."""
    parts = (" ".join(part.split()) for part in _BLANK_LINE.split(_CONTROLS.sub(" ", text)))
    return "\n\n".join(filter(None, parts))


def html_to_text(html: str) -> str:
    if "<" not in html and "&" not in html:
        return paragraphs(html)
    tree = LexborHTMLParser(_ESCAPED_TWICE.sub("&", _CONTROLS.sub(" ", html)))
    tree.strip_tags(_UNSEEN, recursive=True)
    if tree.body is None:
        return ""
    blocks = tree.body.css(_BLOCKS)
    for block in blocks:
        block.insert_before(_BREAK)
        block.insert_after(_BREAK)
    for cell in tree.body.css("td,th"):
        cell.insert_after(" ")
    text = tree.body.text()
    # With no block in it, this is plain text that happens to hold an entity, and its blank lines count.
    return paragraphs(text.replace("\n", " ") if blocks else text)


def headline(written: object) -> str:
    """Publishers put HTML in titles whatever the format says, but `a <b` in a title is no tag."""
    title = one_line(written)
    return one_line(html_to_text(_LONE_ANGLE.sub("&lt;", title))) if _MARKUP_IN_TITLE.search(title) else title


def one_line(text: object, limit: int | None = None) -> str:
    return " ".join(_CONTROLS.sub(" ", text[:limit]).split()) if isinstance(text, str) else ""
