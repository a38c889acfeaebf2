"""Articles from the fields of a JSON object or a CSV row, under the names and spellings that people use."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from newsift.dates import DateOrder, parse_date
from newsift.errors import InputError
from newsift.limits import too_much_text
from newsift.records import Article, is_web_address

MAX_NESTING = 64

# In order of preference, without case, spaces or punctuation. The first is the article's own name.
_SPELLINGS = {
    "id": "id guid articleid uuid uid docid",
    "title": "title headline heading articletitle",
    "text": "text body content fulltext contenttext articlebody articletext bodytext maintext article"
    " description summary abstract",
    "url": "url link permalink articleurl weburl href",
    "feed": "feed feedurl",
    "published": "published publishedat publisheddate datepublished publishdate publicationdate pubdate"
    " date datetime timestamp createdat",
    "language": "language lang",
    "image": "image imageurl urltoimage picture thumbnail",
    "enclosure": "enclosure enclosureurl audiourl",
}
_MEANINGS = {
    spelling: (rank, field)
    for field, spellings in _SPELLINGS.items()
    for rank, spelling in enumerate(spellings.split())
}


def field_named(name: str) -> str | None:
    """The article field that a key or a column heading stands for."""
    return _MEANINGS.get(_bare(name), (0, None))[1]


def article_from_fields(
    fields: Mapping[str, Any], date_order: DateOrder = "ask", warn: Callable[[str], None] | None = None
) -> Article:
    """Fields that an article does not have travel on, untouched, in `extra`.

    So does an unreadable date, which is no reason to lose the article; `warn` is told.
    """
    known: dict[str, Any] = {}
    extra = dict(fields)
    for field, name in _candidates(tuple(fields)):
        value = fields[name]
        if field in known:
            continue
        if value is None or (isinstance(value, str) and (not value or value.isspace())):
            if name == field:
                del extra[name]
        elif field == "published":
            if moment := parse_date(value, date_order):
                known[field] = moment
                del extra[name]
            elif warn:
                warn(f"cannot read the date {str(value)[:40]!r}, so the article is judged as undated")
        elif field in ("image", "enclosure"):
            if is_web_address(value):
                known[field] = value.strip()
                if name == field:
                    del extra[name]
        elif (text := _as_text(field, value)) is not None:
            known[field] = text
            del extra[name]
        elif name == field:
            raise InputError(f"{field} must be text, not {type(value).__name__}")
    if isinstance(extra.get("extra", 0), dict | None):
        extra = (extra.pop("extra") or {}) | extra
    _check_size(known.get("title", ""), known.get("text", ""), extra)
    return Article(**known, extra=extra)


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", str(name)).lower()


@lru_cache(maxsize=64)
def _candidates(names: tuple[str, ...]) -> list[tuple[str, str]]:
    """The names that may stand for an article field, each with that field, best first."""
    meant = [(_MEANINGS[_bare(name)], name) for name in names if _bare(name) in _MEANINGS]
    ranked = sorted((rank, name != field, field, name) for (rank, field), name in meant)
    return [(field, name) for _, _, field, name in ranked]


def _as_text(field: str, value: object) -> str | None:
    if isinstance(value, str):
        if field == "id" and value.endswith(".0") and value[:-2].isdigit():
            return value[:-2]  # a whole number, after a trip through a spreadsheet or pandas
        return value if field in ("title", "text") else value.strip()
    if field in ("id", "feed", "title") and type(value) in (int, float):
        return str(value).removesuffix(".0")
    if field == "text" and isinstance(value, list) and all(isinstance(part, str) for part in value):
        return "\n\n".join(value)
    return None


def _check_size(title: str, text: str, extra: dict[str, Any]) -> None:
    if too_much_text(title, text):
        raise InputError("the article holds over 1 MB of text")
    level: list[Any] = [extra]
    for _ in range(MAX_NESTING):
        inner = (each.values() if isinstance(each, dict) else each for each in level)
        level = [value for values in inner for value in values if isinstance(value, dict | list)]
        if not level:
            return
    raise InputError(f"the article's fields are nested over {MAX_NESTING} deep")


def as_article(item: object) -> Article:
    """From an article, its fields, or its text alone."""
    if isinstance(item, Article):
        _check_size(item.title, item.text, item.extra)
        return item
    if isinstance(item, str | Mapping):
        return article_from_fields({"text": item} if isinstance(item, str) else item)
    raise InputError(f"expected an article, not {type(item).__name__}")
