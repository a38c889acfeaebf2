"""Articles from the fields of a JSON object or a CSV row."""

from collections.abc import Mapping
from typing import Any

import msgspec

from newsift.errors import InputError
from newsift.records import Article

MAX_TEXT_BYTES = 1_000_000


def article_from_fields(fields: Mapping[str, Any]) -> Article:
    """Fields that an article does not have travel on, untouched, in `extra`."""
    known = {name: value for name, value in fields.items() if name in Article.__struct_fields__}
    unknown = {name: value for name, value in fields.items() if name not in known}
    known = {name: value for name, value in known.items() if value is not None}
    try:
        article = msgspec.convert(known | {"extra": known.get("extra", {}) | unknown}, Article)
    except msgspec.ValidationError as error:
        raise InputError(str(error)) from error
    if len(article.title.encode()) + len(article.text.encode()) > MAX_TEXT_BYTES:
        raise InputError("the article holds over 1 MB of text")
    return article
