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
    """feedparser keeps the text of an element that it does not know, if that has no attributes."""
    media_prefixes = {"media", "itunes", *_MEDIA_PREFIX.findall(document)}
    in_author, guid = False, "permalink"

    def renamed(found: re.Match[str]) -> str:
        nonlocal in_author, guid
        if found["image"] is not None:
            url = _ADDRESS_IN_IMAGE.search(found["image"])
            address = (url[2] or f"<![CDATA[{url[1]}]]>") if url else ""
            return f"<media_thumbnail>{address}</media_thumbnail>"
        closing, empty = found["end"], "/" * (found["rest"] or "").endswith("/")
        opening = not (closing or empty)
        match (found["name"] or "").lower():
            case "description" | "summary" if found["prefix"] in media_prefixes:
                name = f'content type="html" xml:lang="{ASIDE}"' if opening else "content"
            case "guid" | "id" if found["prefix"] in (None, "atom", "a10"):
                # Under its own name it would be resolved as a relative address, which `post-7` is not.
                if opening:
                    guid = "opaque_id" if "false" in found["rest"].lower() else "permalink"
                name = guid
            case "author" | "creator":
                name, in_author = "byline", opening
            case "name" if in_author:
                name = "byline_name"
            case "description" | "summary" | "guid" | "id" | "name" | "":
                return found[0]
            case _:
                name = "unused"
        return f"<{closing}{name}{empty}>"

    return _MARKUP.sub(renamed, document)
