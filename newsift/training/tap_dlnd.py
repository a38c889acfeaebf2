"""Reads the TAP-DLND 1.0 folder as it is distributed: CATEGORY/EVENT/{source,target}/NAME.{txt,xml}."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from newsift.errors import InputError, OnError, reading
from newsift.fields import article_from_fields
from newsift.limits import MAX_DOCUMENT_BYTES, TOO_LARGE
from newsift.records import Article

# Not read as XML, which a bare & or a wrong declared encoding would stop.
_LABEL = re.compile(r"""\bDLA\s*=\s*["']([^"']*)""", re.IGNORECASE)


def event_folders(root: Path) -> list[Path]:
    """`root` may be the whole collection, a category or one event. Undecided cases are in `confusion`."""
    events = {path.parent for path in root.rglob("[Tt]arget") if _texts(path.parent, "[Tt]arget")}
    return sorted(path for path in events if "confusion" not in map(str.lower, path.relative_to(root).parts))


def read_event(event: Path, on_error: OnError) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Each case's annotation and fields. It gets all the sources: `sourceid` would give the label away."""
    shared: dict[str, Any] = {"event": event.resolve().name, "sources": []}
    with reading(f"the event {event} is left out", on_error):
        shared["sources"] += list(map(_article, _texts(event, "[Ss]ource")))
        if not shared["sources"]:
            raise InputError("there is no source text")
    for path in _texts(event, "[Tt]arget") if shared["sources"] else ():
        with reading(None, on_error):
            article = _article(path)
            with reading(notes := path.with_suffix(".xml")):
                label = next(iter(_LABEL.findall(_decoded(notes))), "")
            yield notes, shared | {"id": path.stem, "article": article, "DLA": label}


def _texts(event: Path, folder: str) -> list[Path]:
    """Those that only an annotation speaks of too, so that a lost text is reported."""
    found = (path for suffix in ("txt", "xml") for path in event.glob(f"{folder}/[!.]*.{suffix}"))
    return sorted({path.with_suffix(".txt") for path in found})


def _article(path: Path) -> Article:
    with reading(path):
        return article_from_fields({"id": path.stem, "text": _decoded(path)})


def _decoded(path: Path) -> str:
    if path.stat().st_size > MAX_DOCUMENT_BYTES:
        raise InputError(f"it is {TOO_LARGE}")
    best = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252", "latin_1"]).best()
    if best is None:
        raise InputError("it is not text")
    return str(best)
