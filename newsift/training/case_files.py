"""Reads cases from files."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from newsift.errors import InputError
from newsift.feeds.files import read_records
from newsift.fields import article_from_fields
from newsift.training.cases import Case


def _refuse(error: InputError) -> None:
    raise error


def read_cases(paths: Sequence[Path], on_error: Callable[[InputError], None] = _refuse) -> list[Case]:
    return [case for path in paths for case in _from_file(path, on_error)]


def _from_file(path: Path, on_error: Callable[[InputError], None]) -> Iterator[Case]:
    for record in read_records(path, on_error):
        try:
            yield _case(record.fields, record.place)
        except InputError as error:
            on_error(InputError(f"{record.place}: {error}"))


def _case(fields: dict[str, Any], place: str) -> Case:
    label = fields.get("novel", fields.get("deliver"))
    if label not in (True, False):
        raise InputError(f"a case needs `novel` or `deliver`, true or false, not {label!r}")
    sources, article = fields.get("sources"), fields.get("article")
    if not (isinstance(sources, list) and all(isinstance(each, dict) for each in [*sources, article])):
        raise InputError("a case needs an `article` and a list of `sources`")
    return Case(
        id=str(fields.get("id", place)),
        event=str(fields.get("event", place)),
        sources=tuple(map(article_from_fields, sources)),
        article=article_from_fields(fields["article"]),
        novel=bool(label),
        whole="novel" in fields,
        kind=str(fields.get("kind", "")),
    )
