"""Reads cases from JSON files, from a TAP-DLND folder, and from a state folder's feedback."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from newsift.errors import InputError
from newsift.feeds.files import read_records
from newsift.feeds.files.source import OnError, refuse
from newsift.fields import article_from_fields
from newsift.records import Article, stable_id
from newsift.store.database import FILE_NAME
from newsift.training import tap_dlnd
from newsift.training.cases import DELIVERY_WORDS, Case, read_label, spelling

CASE_FORMAT = 1
FEEDBACK = "feedback.jsonl"

_LABELS = ("novel", "deliver", "label", "DLA")
_ARTICLES = ("article", "target", "document", "text")
_SOURCES = ("sources", "source")


def read_cases(paths: Sequence[Path], on_error: OnError = refuse) -> list[Case]:
    """`on_error` gets each refusal, with its file and line, and the rest is read."""
    readers = ((_from_folder if path.is_dir() else _from_file)(path, on_error) for path in paths)
    return [case for reader in readers for case in reader]


def _from_folder(folder: Path, on_error: OnError) -> Iterator[Case]:
    if (folder / FILE_NAME).exists():
        if (folder / FEEDBACK).exists():
            yield from _from_file(folder / FEEDBACK, on_error)
        else:
            on_error(InputError(f"{folder}: it holds no feedback yet; give some with `newsift feedback`"))
    elif events := tap_dlnd.event_folders(folder):
        for event in events:
            yield from tap_dlnd.read_event(event, on_error)
    elif files := sorted([*folder.glob("*.jsonl"), *folder.glob("*.jsonl.gz")]):
        yield from read_cases(files, on_error)
    else:
        on_error(InputError(f"{folder}: it holds no .jsonl file and no TAP-DLND event (EVENT/target/*.txt)"))


def _from_file(path: Path, on_error: OnError) -> Iterator[Case]:
    for record in read_records(path, on_error):
        try:
            yield _case(record.fields, record.place)
        except InputError as error:
            on_error(InputError(f"{record.place}: {error}"))


def _case(fields: dict[str, Any], place: str) -> Case:
    if fields.get("v", CASE_FORMAT) != CASE_FORMAT:
        raise InputError(f"it has case format {fields['v']}; this newsift reads {CASE_FORMAT}")
    name, label = _first(fields, _LABELS, "label: give `novel` or `deliver`, true or false")
    novel = read_label(name, label)
    where, target = _first(fields, _ARTICLES, "`article`, so no text to judge")
    article = _article({"title": fields.get("title"), "text": target} if where == "text" else target, where)
    _, given = _first(fields, _SOURCES, "`sources`, the articles to judge it against")
    listed = given if isinstance(given, list) else [given]
    sources = tuple(_article(each, f"source {number}") for number, each in enumerate(listed, 1))
    event = fields.get("event")
    if event in (None, ""):
        event = stable_id(*sorted(each.digest() for each in sources or [article]))
    return Case(
        id=str(fields.get("id", place)),
        event=str(event),
        sources=sources,
        article=article,
        novel=novel,
        whole=name != "deliver" and spelling(label) not in DELIVERY_WORDS,
        kind=str(fields.get("kind") or ""),
    )


def _first(fields: dict[str, Any], names: Sequence[str], what: str) -> tuple[str, Any]:
    for name in names:
        if fields.get(name) is not None:
            return name, fields[name]
    raise InputError(f"the case has no {what}")


def _article(value: object, role: str) -> Article:
    if not isinstance(value, str | dict):
        raise InputError(f"{role} must be text or an object with a `text`, not {type(value).__name__}")
    try:
        return article_from_fields({"text": value} if isinstance(value, str) else value)
    except InputError as error:
        raise InputError(f"{role}: {error}") from error
