"""JSON as other programs write it."""

import json
from contextlib import suppress
from typing import Any

import msgspec

from newsift.errors import InputError
from newsift.fields import article_from_fields
from newsift.records import Article

LENIENT_JSON = json.JSONDecoder(parse_constant=lambda name: None, strict=False)


def decode_json(line: bytes | str) -> Any:
    """Also takes what JavaScript and pandas write: half a surrogate pair becomes `?`, and NaN null."""
    try:
        with suppress(ValueError):
            return msgspec.json.decode(line)
        value = LENIENT_JSON.decode(line if isinstance(line, str) else line.decode("utf-8-sig"))
        return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    except json.JSONDecodeError as error:
        raise InputError(f"not JSON ({error.msg.removesuffix(' at')} at column {error.colno})") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"not readable JSON ({error})") from error


def article_from_json(line: bytes | str) -> Article:
    """For a stream, where nobody can say which way a date is meant: an ambiguous one counts as unreadable."""
    fields = decode_json(line)
    if not isinstance(fields, dict):
        raise InputError("an article must be a JSON object")
    return article_from_fields(fields, date_order=None)
