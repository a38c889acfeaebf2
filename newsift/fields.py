"""Articles from the fields of a JSON object or a CSV row, under the names and spellings that people use."""

import json
import re
from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from datetime import UTC, datetime, timedelta
from functools import cache, lru_cache
from typing import Any, Literal

import msgspec

from newsift.errors import InputError
from newsift.records import Article, is_web_address

MAX_TEXT_BYTES = 1_000_000
MAX_NESTING = 64

DateOrder = Literal["day-first", "month-first"]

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
_YEAR_LAST = re.compile(r"(?<![\d:/.-])(\d\d?)([/.-])(\d\d?)\2(?:\d{4}|\d\d)(?!\d)")
_CJK_DATE = re.compile(r"(\d{4})\s*[年년]\s*(\d\d?)\s*[月월]\s*(\d\d?)\s*[日일]")
_NAMED_OFFSET = re.compile(r"\b(?:GMT|UTC)\s?(?=[+-]\d)|\([^()]*\)$")
_ZONE_NAME = re.compile(r"\d\s*(?![AP]M$)[A-Z]{2,5}$|[AP]M [A-Z]{2,5}$")
_INDIA = 19_800
# Many feeds write an RFC 822 date with the names of their own language.
_WEEKDAY = re.compile(r"^[^\W\d]{2,9}\.?,\s*(?=\d\d? \w)")
_MONTHS = {
    foreign: english
    for english, foreigners in {
        "jan": "ene gen janv", "feb": "fev fév févr", "mar": "mär mrz mrt mars", "apr": "abr avr",
        "may": "mai mag mei maj", "jun": "giu juin juni", "jul": "lug juil juli", "aug": "ago août",
        "sep": "set", "oct": "okt ott out", "dec": "dez dic déc des",
    }.items()
    for foreign in foreigners.split()
}  # fmt: skip
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)


class AmbiguousDate(InputError):
    """A date such as 01/02/2024, with nothing to say which number is the day."""


def article_from_json(line: bytes | str) -> Article:
    """For a stream, where nobody can say which way a date is meant: an ambiguous one counts as unreadable."""
    fields = decode_json(line)
    if not isinstance(fields, dict):
        raise InputError("an article must be a JSON object")
    return article_from_fields(fields, refuse_ambiguous=False)


def decode_json(line: bytes | str) -> Any:
    """Also takes what JavaScript and pandas write: half a surrogate pair becomes `?`, and NaN null."""
    try:
        with suppress(ValueError):
            return msgspec.json.decode(line)
        return storable(LENIENT_JSON.decode(line if isinstance(line, str) else line.decode("utf-8-sig")))
    except json.JSONDecodeError as error:
        raise InputError(f"not JSON ({error.msg.removesuffix(' at')} at column {error.colno})") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"not readable JSON ({error})") from error


LENIENT_JSON = json.JSONDecoder(parse_constant=lambda name: None, strict=False)


def storable(value: Any) -> Any:
    """What `LENIENT_JSON` decoded, without the lone surrogates that UTF-8 cannot hold."""
    return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))


def field_named(name: str) -> str | None:
    """The article field that a key or a column heading stands for."""
    return _MEANINGS.get(_bare(name), (0, None))[1]


def article_from_fields(
    fields: Mapping[str, Any],
    date_order: DateOrder | None = None,
    warn: Callable[[str], None] | None = None,
    *,
    refuse_ambiguous: bool = True,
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
            moment = None
            with nullcontext() if refuse_ambiguous else suppress(AmbiguousDate):
                moment = parse_date(value, date_order)
            if moment:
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


def parse_date(value: object, order: DateOrder | None = None) -> datetime | None:
    """None if it is not a whole date. A time with no zone is in UTC."""
    try:
        moment = value if isinstance(value, datetime) else _spelled(str(value).strip(), order)
        moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
        moment.astimezone(UTC)  # refuses offsets and years that cannot be stored
    except AmbiguousDate:
        raise
    except (ValueError, ArithmeticError, OSError):
        return None
    return moment if moment.year > 1000 else None


def _spelled(text: str, order: DateOrder | None) -> datetime:
    if len(text) > 80:
        raise ValueError(text)
    if re.fullmatch(r"\d{5}(\.\d+)?", text):
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(float(text) * 86_400))
    if number := re.fullmatch(r"(\d{9,10})(\d{3}|\d{6}|\d{9}|\.\d+)?", text):
        return datetime.fromtimestamp(float(f"{number[1]}.{(number[2] or '0').lstrip('.')}"), UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    from dateutil import parser

    day_first = False
    if numeric := _YEAR_LAST.search(text):
        first, second = int(numeric[1]), int(numeric[3])
        if not order and numeric[2] != "." and first != second and max(first, second) <= 12:
            raise AmbiguousDate(
                f"the date {text!r} could have the day or the month first;"
                " write it as YYYY-MM-DD, or give --date-order"
            )
        day_first = order != "month-first"
    text = _NAMED_OFFSET.sub("", _CJK_DATE.sub(r"\1-\2-\3 ", text))
    text = " ".join(_MONTHS.get(word.lower().rstrip("."), word) for word in _WEEKDAY.sub("", text).split())
    # The parser fills in what is missing from a default, so a partial date differs between two.
    one, other = (
        parser.parse(
            text, dayfirst=day_first, tzinfos=_zone, default=datetime(year, month, month, tzinfo=UTC)
        )
        for year, month in ((2000, 1), (2004, 3))
    )
    if one != other:
        raise ValueError(text)
    # A zone's name may have several meanings, so it is not passed on as if the offset had been written.
    return one.astimezone(UTC) if _ZONE_NAME.search(text) else one


def _zone(name: str | None, offset: int | None) -> int:
    return offset if offset is not None else _zone_offsets().get(name, 0) if name else 0


@cache
def _zone_offsets() -> dict[str, int]:
    from dateparser.timezones import timezone_info_list

    groups: list[Any] = timezone_info_list
    offsets = {name: offset for group in groups for name, offset in group["timezones"]}
    return offsets | {"IST": _INDIA}  # dateparser means Israel's; far more feeds mean India's


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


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
    if len(title.encode(errors="replace")) + len(text.encode(errors="replace")) > MAX_TEXT_BYTES:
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
    if isinstance(item, str):
        return article_from_fields({"text": item})
    if isinstance(item, Mapping):
        return article_from_fields(item)
    raise InputError(f"expected an article, not {type(item).__name__}")
