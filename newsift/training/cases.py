"""Cases: an article, its sources and the right answer, from JSON files, TAP-DLND or a state's feedback."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from newsift.config.section import listed
from newsift.errors import InputError, OnError, reading, refuse
from newsift.feeds.files import read_records
from newsift.fields import as_article
from newsift.records import Article, stable_id
from newsift.store.database import FILE_NAME
from newsift.training import tap_dlnd

_DELIVERY_WORDS = {"deliver": True, "hold": False}
_WORDS = {
    **dict.fromkeys(("true", "yes", "1", "1.0", "novel", "new"), True),
    **dict.fromkeys(("false", "no", "0", "0.0", "nonnovel", "notnovel", "redundant", "duplicate"), False),
    **_DELIVERY_WORDS,
}
CASE_FORMAT = 1
FEEDBACK = "feedback.jsonl"

_FEWEST_CASES, _FEWEST_OF_EACH = 6, 2
_LABELS = ("novel", "deliver", "label", "DLA")
_ARTICLES = ("article", "target", "document", "text")
_SOURCES = ("sources", "source")


class Case(NamedTuple):
    id: str
    event: str
    sources: tuple[Article, ...]
    article: Article
    novel: bool
    """Whether the article should be delivered."""
    whole: bool = True
    """True for a `novel` label, on the article as a whole; False for `deliver`, which one fact decides."""
    kind: str = ""


def read_cases(paths: Sequence[Path], on_error: OnError = refuse) -> list[Case]:
    """`on_error` gets each refusal, with its file and line, and the rest is read."""
    return [case for path in paths for case in _cases_in(path, on_error)]


def read_learnable(paths: Sequence[Path], on_error: OnError, say: Callable[[str], None]) -> list[Case]:
    """The cases that have sources, if there are enough of them to train on."""
    read = read_cases(paths, on_error)
    kept, origin = [case for case in read if case.sources], ", ".join(map(str, paths))
    novel = sum(case.novel for case in kept)
    if len(kept) < _FEWEST_CASES:
        raise InputError(f"{origin}: too few cases: {len(kept)} with sources; training needs {_FEWEST_CASES}")
    if min(novel, len(kept) - novel) < _FEWEST_OF_EACH:
        cause = "only one class" if novel in (0, len(kept)) else "too few cases of one class"
        counts = f"{novel} novel (deliver) and {len(kept) - novel} non-novel (hold)"
        raise InputError(f"{origin}: {cause}: {counts}; training needs {_FEWEST_OF_EACH} of each")
    if len(kept) < len(read):
        say(f"{len(read) - len(kept):,} of the cases have no sources, and are left out.")
    return kept


def _cases_in(path: Path, on_error: OnError) -> Iterator[Case]:
    if not path.is_dir():
        yield from read_records(path, _case, on_error)
    elif (path / FEEDBACK).exists() and (path / FILE_NAME).exists():
        yield from read_records(path / FEEDBACK, _case, on_error)
    elif (path / FILE_NAME).exists():
        on_error(InputError(f"{path}: it holds no feedback yet; give some with `newsift feedback`"))
    elif events := tap_dlnd.event_folders(path):
        for place, fields in (found for event in events for found in tap_dlnd.read_event(event, on_error)):
            with reading(place, on_error):
                yield _case(fields, str(place))
    elif files := sorted([*path.glob("*.jsonl"), *path.glob("*.jsonl.gz")]):
        yield from read_cases(files, on_error)
    else:
        on_error(InputError(f"{path}: it holds no .jsonl file and no TAP-DLND event (EVENT/target/*.txt)"))


def _case(fields: dict[str, Any], place: str) -> Case:
    if fields.get("v", CASE_FORMAT) != CASE_FORMAT:
        raise InputError(f"it has case format {fields['v']}; this newsift reads {CASE_FORMAT}")
    name, label = _first(fields, _LABELS, "label: give `novel` or `deliver`, true or false")
    if (word := re.sub(r"(?<=[a-z])[ _-]", "", str(label).strip().lower())) not in _WORDS:
        advice = "use true or false, novel or non-novel, deliver or hold"
        raise InputError(f"unknown label {str(label)[:40]!r} in `{name}`; {advice}")
    where, target = _first(fields, _ARTICLES, "`article`, so no text to judge")
    article = _article({"title": fields.get("title"), "text": target} if where == "text" else target, where)
    _, given = _first(fields, _SOURCES, "`sources`, the articles to judge it against")
    sources = tuple(_article(each, f"source {number}") for number, each in enumerate(listed(given), 1))
    if (event := fields.get("event")) is None or not (event := str(event).strip()):
        event = stable_id(*sorted(each.digest() for each in sources or [article]))
    whole, kind = name != "deliver" and word not in _DELIVERY_WORDS, str(fields.get("kind") or "")
    return Case(str(fields.get("id", place)), event, sources, article, _WORDS[word], whole, kind)


def _first(fields: dict[str, Any], names: Sequence[str], what: str) -> tuple[str, Any]:
    for name in names:
        if fields.get(name) is not None:
            return name, fields[name]
    raise InputError(f"the case has no {what}")


def _article(value: object, role: str) -> Article:
    if not isinstance(value, str | dict | Article):
        raise InputError(f"{role} must be text or an object with a `text`, not {type(value).__name__}")
    with reading(role):
        return as_article(value)
