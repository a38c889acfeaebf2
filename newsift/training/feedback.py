"""Stores a user's answer on a verdict as a case, with the texts that it needs to outlive the state."""

from collections.abc import Iterator
from pathlib import Path
from threading import Lock
from typing import Any

import msgspec
from cachetools import LRUCache, cached

from newsift.disk import editing, replace_file, stamp
from newsift.errors import InputError, StateError
from newsift.records import Verdict
from newsift.store.database import Database
from newsift.store.verdicts import VerdictLog
from newsift.training.cases import CASE_FORMAT, FEEDBACK


class _Heading(msgspec.Struct):
    id: Any = None
    v: Any = CASE_FORMAT
    deliver: Any = None


def store(database: Database, verdict: Verdict, state: Path, *, deliver: bool) -> int:
    """Replaces any earlier answer on the same verdict. Returns the number of cases now stored."""
    if verdict.kind == "off_topic":
        raise InputError(f"{verdict.id} was held back for its topic, not as a repeat; see `newsift topic`")
    log, sources = VerdictLog(database), []
    for source in verdict.sources:
        if not (found := log.delivered_article(source.verdict)):
            raise InputError(f"{database.folder} no longer holds {source.id!r}, a source of {verdict.id}")
        sources.append(found[0])
    # An article wrongly taken for a new story still belongs with the event of its closest source.
    closest = log.find(verdict.sources[0].verdict) if sources else []
    event = log.present_id((closest or [verdict])[0].story)
    case = {"v": CASE_FORMAT, "id": verdict.id, "event": event, "deliver": deliver, "kind": verdict.kind}
    case |= {"channel": verdict.channel, "article": verdict.article, "sources": sources}
    return _replace(verdict.id, [msgspec.json.encode(case)], state)


def withdraw(verdict_id: str, state: Path) -> None:
    _replace(verdict_id, [], state)


@cached(LRUCache(1), key=lambda state: (state, stamp(state / FEEDBACK)), lock=Lock())
def answers(state: Path) -> dict[str, bool]:
    """By verdict id, whether the article should have been delivered. Do not change the result."""
    cases = (case for case, _ in _cases(state / FEEDBACK) if case.v == CASE_FORMAT)
    return {c.id: c.deliver for c in cases if isinstance(c.id, str) and isinstance(c.deliver, bool)}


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
