"""Stores a user's answer on a verdict as a case, with the texts that it needs to outlive the state."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec

from newsift.disk import editing, replace_file, stamp
from newsift.errors import InputError, StateError
from newsift.records import Verdict
from newsift.store.database import Database
from newsift.store.verdicts import VerdictLog
from newsift.training.case_files import CASE_FORMAT, FEEDBACK
from newsift.training.stored import delivered_article


class _Heading(msgspec.Struct):
    id: Any = None
    v: Any = CASE_FORMAT
    deliver: Any = None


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
    log = VerdictLog(database)
    closest = log.find(verdict.sources[0].verdict) if sources else []
    return {
        "v": CASE_FORMAT,
        "id": verdict.id,
        "event": log.present_story((closest or [verdict])[0].story),
        "deliver": deliver,
        "kind": verdict.kind,
        "channel": verdict.channel,
        "article": verdict.article,
        "sources": sources,
    }


def store(case: dict[str, Any], state: Path) -> int:
    """Replaces any earlier answer on the same verdict. Returns the number of cases now stored."""
    return _replace(case["id"], [msgspec.json.encode(case)], state)


def withdraw(verdict_id: str, state: Path) -> None:
    _replace(verdict_id, [], state)


def answers(state: Path) -> dict[str, bool]:
    """By verdict id, whether the article should have been delivered. Do not change the result."""
    return _answers(state / FEEDBACK, stamp(state / FEEDBACK))


@lru_cache(1)
def _answers(path: Path, version: object) -> dict[str, bool]:
    return {
        case.id: case.deliver
        for case, _ in _cases(path)
        if case.v == CASE_FORMAT and isinstance(case.id, str) and isinstance(case.deliver, bool)
    }


def _replace(verdict_id: str, new_lines: list[bytes], state: Path) -> int:
    path = state / FEEDBACK
    with editing(path, StateError):
        lines = [*_others(path, verdict_id), *new_lines]
        replace_file(path, b"".join(line + b"\n" for line in lines))
    return len(lines)


def _others(path: Path, verdict_id: str) -> Iterator[bytes]:
    for heading, line in _cases(path):
        if heading.v != CASE_FORMAT:
            raise StateError(f"{path} has case format {heading.v}; this newsift reads {CASE_FORMAT}")
        if heading.id != verdict_id:
            yield line


def _cases(path: Path) -> Iterator[tuple[_Heading, bytes]]:
    for line in filter(bytes.strip, path.read_bytes().splitlines() if path.exists() else ()):
        try:
            yield msgspec.json.decode(line, type=_Heading), line
        except (msgspec.DecodeError, UnicodeError):
            yield _Heading(), line  # the user's own edit, which `train` reports
