"""Renames the elements that feedparser confuses, or takes quadratic time over, before it sees them."""

import re

ASIDE = "x-aside"
"""The language that marks a body as a caption or a blurb, which feedparser files with the article's own."""

_MARKUP = re.compile(
    r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)"
    r"|<image>(?P<image>(?:(?!<image>).){0,3000}?)</image>"
    r"|<(?P<end>/?)(?:(?P<prefix>[\w.-]{1,20}):)?(?P<name>category|subject|keywords|tags|managingeditor"
    r"|webmaster|publisher|owner|author|creator|name|description|summary|guid|id)(?P<rest>(?:[\s/][^<>]*)?)>",
    re.DOTALL | re.IGNORECASE,
)
_MEDIA_PREFIX = re.compile(
    r"xmlns:([\w.-]{1,20})=.https?://(?:search\.yahoo\.com/mrss|www\.itunes\.com)", re.I
)
_ADDRESS_IN_IMAGE = re.compile(r"(?:<url>|^)\s*(?:<!\[CDATA\[\s*([^<>\]\s]+)|([^<>\s]+))")


def retagged(document: str) -> str:
    return _MARKUP.sub(_Renamer({"media", "itunes", *_MEDIA_PREFIX.findall(document)}), document)


class _Renamer:
    """feedparser keeps the text of an element that it does not know, if that has no attributes."""

    def __init__(self, media_prefixes: set[str]) -> None:
        self._media_prefixes = media_prefixes
        self._in_author = False
        self._guid = "permalink"

    def __call__(self, found: re.Match[str]) -> str:
        if found["image"] is not None:
            url = _ADDRESS_IN_IMAGE.search(found["image"])
            address = (url[2] or f"<![CDATA[{url[1]}]]>") if url else ""
            return f"<media_thumbnail>{address}</media_thumbnail>"
        if not found["name"]:
            return found[0]
        closing, empty = found["end"], "/" * found["rest"].endswith("/")
        name = self._new_name(found["prefix"], found["name"].lower(), found["rest"], not (closing or empty))
        return f"<{closing}{name}{empty}>" if name else found[0]

    def _new_name(self, prefix: str | None, name: str, attributes: str, opening: bool) -> str | None:
        match name:
            case "description" | "summary" if prefix in self._media_prefixes:
                return f'content type="html" xml:lang="{ASIDE}"' if opening else "content"
            case "guid" | "id" if prefix in (None, "atom", "a10"):
                # Under its own name it would be resolved as a relative address, which `post-7` is not.
                if opening:
                    self._guid = "opaque_id" if "false" in attributes.lower() else "permalink"
                return self._guid
            case "author" | "creator":
                self._in_author = opening
                return "byline"
            case "name" if self._in_author:
                return "byline_name"
            case "description" | "summary" | "guid" | "id" | "name":
                return None
        return "unused"
