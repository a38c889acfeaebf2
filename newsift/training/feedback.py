"""Stores a user's answer on a verdict as a case, with the texts that it needs to outlive the state."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock

from newsift.errors import InputError, StateError
from newsift.index.database import Database
from newsift.index.verdicts import VerdictLog
from newsift.records import Verdict
from newsift.training.case_files import CASE_FORMAT, FEEDBACK
from newsift.training.stored import delivered_article


class _Heading(msgspec.Struct):
    id: Any = None
    v: Any = CASE_FORMAT


def find_verdict(database: Database, wanted: str, channel: str | None) -> Verdict:
    """An article's id stands for its latest revision."""
    found = [each for each in VerdictLog(database).find(wanted) if channel in (None, each.channel)]
    if not found:
        where = f" in the channel {channel}" if channel else ""
        raise InputError(f"{database.folder} holds no verdict and no article with the id {wanted!r}{where}")
    if len(channels := sorted({each.channel for each in found})) > 1:
        raise InputError(f"{wanted!r} was judged in {', '.join(channels)}; name one with --channel")
    return found[-1]


def case_of(database: Database, verdict: Verdict, *, deliver: bool) -> dict[str, Any]:
    if verdict.kind == "off_topic":
        raise InputError(f"{verdict.id} was held back for its topic, not as a repeat; see `newsift topic`")
    sources = []
    for source in verdict.sources:
        if (found := delivered_article(database, source.verdict)) is None:
            raise InputError(
                f"{database.folder} no longer holds {source.id!r}, which {verdict.id} was compared with"
            )
        sources.append(found[0])
    # An article wrongly taken for a new story still belongs with the event of its closest source.
    closest = VerdictLog(database).find(verdict.sources[0].verdict) if sources else []
    return {
        "v": CASE_FORMAT,
        "id": verdict.id,
        "event": (closest or [verdict])[0].story,
        "deliver": deliver,
        "kind": verdict.kind,
        "channel": verdict.channel,
        "article": verdict.article,
        "sources": sources,
    }


def store(case: dict[str, Any], state: Path) -> int:
    """Replaces any earlier answer on the same verdict. Returns the number of cases now stored."""
    path, draft = state / FEEDBACK, state / f"{FEEDBACK}.new"
    try:
        with FileLock(state / "feedback.lock"):
            lines = [*_others(path, case["id"]), msgspec.json.encode(case)]
            draft.write_bytes(b"\n".join(lines) + b"\n")
            draft.replace(path)
    except OSError as error:
        raise StateError(f"cannot write {path}: {error.strerror}") from error
    return len(lines)


def _others(path: Path, verdict_id: str) -> Iterator[bytes]:
    for line in filter(bytes.strip, path.read_bytes().splitlines() if path.exists() else ()):
        try:
            heading = msgspec.json.decode(line, type=_Heading)
        except msgspec.DecodeError:
            heading = _Heading()  # the user's own edit, which `train` reports
        if heading.v != CASE_FORMAT:
            raise StateError(f"{path} has case format {heading.v}; this newsift reads {CASE_FORMAT}")
        if heading.id != verdict_id:
            yield line
