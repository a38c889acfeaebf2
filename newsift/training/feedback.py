"""Stores a user's answer on a verdict as a case, with the texts that it needs to outlive the state."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec

from newsift.disk import editing, replace_file, stamp
from newsift.errors import InputError, StateError
from newsift.records import Article, Verdict
from newsift.store.database import Database
from newsift.store.verdicts import VerdictLog
from newsift.training.cases import CASE_FORMAT, FEEDBACK


class _Heading(msgspec.Struct):
    id: Any = None
    v: Any = CASE_FORMAT
    deliver: Any = None


def delivered(database: Database, verdict_id: str) -> tuple[Article, float] | None:
    """With its arrival time. What was only remembered has no verdict, and what left the window only that."""
    query = (
        "SELECT article, arrived FROM delivered WHERE verdict_id = :id UNION ALL"
        " SELECT json_extract(CAST(verdict AS TEXT), '$.article'), arrived FROM verdicts WHERE id = :id"
    )
    row = database.sql.execute(query, {"id": verdict_id}).fetchone()
    return (msgspec.json.decode(row[0], type=Article), row[1]) if row else None


def case_of(database: Database, verdict: Verdict, *, deliver: bool) -> dict[str, Any]:
    if verdict.kind == "off_topic":
        raise InputError(f"{verdict.id} was held back for its topic, not as a repeat; see `newsift topic`")
    sources = []
    for source in verdict.sources:
        if not (found := delivered(database, source.verdict)):
            raise InputError(f"{database.folder} no longer holds {source.id!r}, a source of {verdict.id}")
        sources.append(found[0])
    # An article wrongly taken for a new story still belongs with the event of its closest source.
    log = VerdictLog(database)
    closest = log.find(verdict.sources[0].verdict) if sources else []
    event = log.present_story((closest or [verdict])[0].story)
    heading = {"v": CASE_FORMAT, "id": verdict.id, "event": event, "deliver": deliver, "kind": verdict.kind}
    return heading | {"channel": verdict.channel, "article": verdict.article, "sources": sources}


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
    cases = (case for case, _ in _cases(path) if case.v == CASE_FORMAT and isinstance(case.id, str))
    return {case.id: case.deliver for case in cases if isinstance(case.deliver, bool)}


def _replace(verdict_id: str, new_lines: list[bytes], state: Path) -> int:
    with editing(path := state / FEEDBACK, StateError):
        cases = list(_cases(path))
        if later := [case.v for case, _ in cases if case.v != CASE_FORMAT]:
            raise StateError(f"{path} has case format {later[0]}; this newsift reads {CASE_FORMAT}")
        lines = [line for case, line in cases if case.id != verdict_id] + new_lines
        replace_file(path, b"".join(line + b"\n" for line in lines))
    return len(lines)


def _cases(path: Path) -> Iterator[tuple[_Heading, bytes]]:
    for line in filter(bytes.strip, path.read_bytes().splitlines() if path.exists() else ()):
        try:
            yield msgspec.json.decode(line, type=_Heading), line
        except (msgspec.DecodeError, UnicodeError):
            yield _Heading(), line  # the user's own edit, which `train` reports
