"""Dates as publishers, people and spreadsheets write them."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from importlib import import_module
from typing import Any, Literal

from dateutil import parser

from newsift.errors import InputError

DateOrder = Literal["day-first", "month-first", "ask"] | None
"""For a date such as 01/02/2024. `ask` refuses it. With None, as nobody can be asked, it is no date."""

_YEAR_LAST = re.compile(r"(?<![\d:/.-])(\d\d?)([/.-])(\d\d?)\2(?:\d{4}|\d\d)(?!\d)")
_CJK_DATE = re.compile(r"(\d{4})\s*[年년]\s*(\d\d?)\s*[月월]\s*(\d\d?)\s*[日일]")
_NAMED_OFFSET = re.compile(r"\b(?:GMT|UTC)\s?(?=[+-]\d)|\([^()]*\)$")
_ZONE_NAME = re.compile(r"\d\s*(?![AP]M$)[A-Z]{2,5}$|[AP]M [A-Z]{2,5}$")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
# Many feeds write an RFC 822 date with the names of their own language.
_WEEKDAY = re.compile(r"^[^\W\d]{2,9}\.?,\s*(?=\d\d? \w)")
_LANGUAGES = "da de es fr it nb nl pl pt ru sv".split()
_MONTHS = "january february march april may june july august september october november december".split()


def parse_date(value: object, order: DateOrder = None) -> datetime | None:
    """None if it is not a whole date. A time with no zone is in UTC."""
    try:
        moment = value if isinstance(value, datetime) else _spelled(str(value).strip(), order)
        moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
        moment.astimezone(UTC)  # refuses offsets and years that cannot be stored
    except InputError:
        raise
    except (ValueError, ArithmeticError, OSError):
        return None
    return moment if moment.year > 1000 else None


def _spelled(text: str, order: DateOrder) -> datetime:
    if not 0 < len(text) <= 80:
        raise ValueError(text)
    if re.fullmatch(r"\d{5}(\.\d+)?", text):
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(float(text) * 86_400))
    if number := re.fullmatch(r"(\d{9,10})(\d{3}|\d{6}|\d{9}|\.\d+)?", text):
        return datetime.fromtimestamp(float(f"{number[1]}.{(number[2] or '0').lstrip('.')}"), UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    day_first = False
    if numeric := _YEAR_LAST.search(text):
        first, second = int(numeric[1]), int(numeric[3])
        if order in ("ask", None) and numeric[2] != "." and first != second and max(first, second) <= 12:
            advice = "write it as YYYY-MM-DD, or use `newsift filter --date-order`"
            doubt = f"the date {text!r} could have the day or the month first; {advice}"
            raise InputError(doubt) if order else ValueError(doubt)
        day_first = order != "month-first"
    text = _NAMED_OFFSET.sub("", _CJK_DATE.sub(r"\1-\2-\3 ", text))
    words = _WEEKDAY.sub("", text).split()
    text = " ".join(_english_months().get(word.lower().rstrip("."), word) for word in words)
    # The parser fills in what is missing from a default, so a partial date differs between two.
    defaults = datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 3, tzinfo=UTC)
    one, other = (parser.parse(text, dayfirst=day_first, tzinfos=_zone, default=each) for each in defaults)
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
    return offsets | {"IST": 19_800}  # dateparser means Israel's; far more feeds mean India's


@cache
def _english_months() -> dict[str, str]:
    """Only dateparser's tables are used: its parser is many times slower, and refuses an unknown zone."""
    tables = (import_module(f"dateparser.data.date_translation_data.{code}").info for code in _LANGUAGES)
    return {name: month for table in tables for month in _MONTHS for name in table[month]}
