"""Says what is wrong with the settings and where, without repeating a value: some are secrets."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from newsift.config.settings import Settings

_MOST_SHOWN = 10


def describe(error: ValidationError, file: Path, given: dict[str, Any]) -> str:
    """`given` holds what came from the environment or the command line, and so not from the file."""
    lines = []
    for mistake in error.errors(include_input=False)[:_MOST_SHOWN]:
        place = mistake["loc"]
        name = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place)[1:]
        if mistake["type"] == "extra_forbidden":
            problem = f"there is no setting {name}{_suggestion(place)}"
        elif place[-1:] == ("[key]",):
            problem = f"{name.removesuffix('.[key]')}: the name may hold only letters, digits, _ and -"
        elif place == ("feeds",) and mistake["type"] == "list_type":
            problem = "feeds must be a list; start each feed with [[feeds]], in double brackets"
        elif mistake["type"] == "model_type":
            problem = f"{name}: must be a table of settings"
        else:
            problem = f"{name}: {mistake['msg'].removeprefix('Value error, ')}"
        origin = "NEWSIFT_" + "__".join(map(str, place)).upper() if _holds(given, place) else file
        lines.append(f"{origin}: {problem}")
    return "\n".join(lines)


def misspelt_variables(environment: Iterable[str]) -> list[str]:
    """Other programs may use the prefix too, so only a name very near a setting's counts as a mistake."""
    right = ["NEWSIFT_" + path.replace(".", "__").upper() for path in _paths(Settings)]
    wrong = (name for name in environment if name.startswith("NEWSIFT_") and name not in right)
    near = ((name, get_close_matches(name[8:], [each[8:] for each in right], 1, 0.9)) for name in wrong)
    return [f"there is no setting {name}; did you mean NEWSIFT_{found[0]}?" for name, found in near if found]


def _suggestion(place: Sequence[int | str]) -> str:
    section: type[BaseModel] = Settings
    for part in place[:-1]:
        if isinstance(part, str) and part in section.model_fields:
            section = _section_in(section.model_fields[part].annotation) or section
    name = str(place[-1]).lower()
    siblings = list(section.model_fields)
    elsewhere = [path for path in _paths(Settings, everywhere=True) if path.rpartition(".")[2] == name]
    if name not in siblings and elsewhere and not get_close_matches(name, siblings, 1, 0.8):
        return f"; did you mean {' or '.join(elsewhere)}?"
    near = get_close_matches(name, siblings, 1) or [each for each in siblings if name in each]
    return f"; did you mean {near[0]}?" if near else f"; the settings here are {', '.join(siblings)}"


def _section_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_section_in, get_args(annotation))), None)


def _paths(section: type[BaseModel], *, everywhere: bool = False) -> Iterator[str]:
    """Dotted names. `everywhere` includes those inside lists and named tables."""
    for name, field in section.model_fields.items():
        yield name
        inner = _section_in(field.annotation)
        if inner and (everywhere or inner is field.annotation):
            joint = "." if inner is field.annotation else ".*."
            yield from (f"{name}{joint}{path}" for path in _paths(inner, everywhere=everywhere))


def _holds(given: Any, place: Sequence[int | str]) -> bool:
    if not (place and isinstance(given, dict)):
        return not isinstance(given, dict)
    return place[0] in given and _holds(given[place[0]], place[1:])
