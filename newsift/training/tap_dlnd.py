"""Reads the TAP-DLND 1.0 folder as it is distributed: CATEGORY/EVENT/{source,target}/NAME.{txt,xml}."""

from collections.abc import Iterator
from pathlib import Path

from charset_normalizer import from_bytes
from lxml import etree

from newsift.errors import InputError
from newsift.feeds.files.source import OnError
from newsift.feeds.limits import MAX_DOCUMENT_BYTES, TOO_LARGE
from newsift.fields import article_from_fields
from newsift.records import Article
from newsift.training.cases import Case, read_label

_UNDECIDED = "confusion"


def event_folders(root: Path) -> list[Path]:
    """`root` may be the whole collection, a category or one event."""
    targets = (path for path in root.rglob("[Tt]arget") if path.is_dir() and _texts(path))
    return sorted(
        path.parent for path in targets if _UNDECIDED not in map(str.lower, path.relative_to(root).parts)
    )


def read_event(event: Path, on_error: OnError) -> Iterator[Case]:
    """Each target is set against all the sources: its `sourceid` would give the label away."""
    try:
        sources = tuple(_article(path) for folder in event.glob("[Ss]ource") for path in _texts(folder))
        if not sources:
            raise InputError(f"{event / 'source'}: there is no source text")
    except InputError as error:
        on_error(InputError(f"{error}; the event is left out"))
        return
    for path in (path for folder in event.glob("[Tt]arget") for path in _texts(folder)):
        try:
            yield Case(path.stem, event.resolve().name, sources, _article(path), _label(path))
        except InputError as error:
            on_error(error)


def _texts(folder: Path) -> list[Path]:
    """Those that only an annotation speaks of too, so that a lost text is reported."""
    found = (path for suffix in ("txt", "xml") for path in folder.glob(f"[!.]*.{suffix}"))
    return sorted({path.with_suffix(".txt") for path in found})


def _article(path: Path) -> Article:
    text = _decoded(path)
    try:
        return article_from_fields({"id": path.stem, "text": text})
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _label(text: Path) -> bool:
    path = text.with_suffix(".xml")
    # An HTML parser, because a bare & or a wrong declared encoding stops an XML one.
    document = etree.HTML(f"<html>{_decoded(path)}")
    feature = document.find(".//feature[@dla]")
    try:
        return read_label("DLA", None if feature is None else feature.get("dla"))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _decoded(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_DOCUMENT_BYTES:
            raise InputError(f"{path}: it is {TOO_LARGE}")
        best = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252", "latin_1"]).best()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    if best is None:
        raise InputError(f"{path}: it is not text")
    return str(best)
