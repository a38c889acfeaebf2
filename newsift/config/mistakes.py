"""Says what is wrong with the settings and where, without repeating a value: some are secrets."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError

from newsift.config.settings import Settings


def describe(
    error: ValidationError, file: Path | str, variables: dict[str, Any], options: dict[str, Any]
) -> str:
    lines = []
    for mistake in error.errors(include_input=False)[:10]:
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
        origin = "NEWSIFT_" + "__".join(map(str, place)).upper() if _holds(variables, place) else file
        lines.append(f"--{place[-1]}: {problem}" if _holds(options, place) else f"{origin}: {problem}")
    return "\n".join(lines)


def misspelt_variables(environment: Iterable[str]) -> list[str]:
    """Other programs may use the prefix too, so only a name very near a setting's counts as a mistake."""
    right = ["__".join(path).upper() for path in _paths(Settings) if "*" not in path]
    names = (name.removeprefix("NEWSIFT_") for name in environment if name.startswith("NEWSIFT_"))
    near = ((name, found) for name in names for found in get_close_matches(name, right, 1, 0.9))
    return [f"there is no setting NEWSIFT_{a}; did you mean NEWSIFT_{b}?" for a, b in near if a != b]


def _suggestion(place: Sequence[int | str]) -> str:
    name, paths = str(place[-1]).lower(), list(_paths(Settings))
    beside = (path for path in paths if all(a in (b, "*") for a, b in zip(path, place[:-1], strict=False)))
    siblings = [path[-1] for path in beside if len(path) == len(place)]
    elsewhere = [".".join(path) for path in paths if path[-1] == name]
    if elsewhere and not get_close_matches(name, siblings, 1, 0.8):
        return f"; did you mean {' or '.join(elsewhere)}?"
    near = get_close_matches(name, siblings, 1) or [each for each in siblings if name in each]
    return f"; did you mean {near[0]}?" if near else f"; the settings here are {', '.join(siblings)}"


def _paths(kind: Any, *above: str) -> Iterator[tuple[str, ...]]:
    """The place of every setting, with `*` for a list's index or a table's name."""
    for name, field in getattr(kind, "model_fields", {}).items():
        yield (*above, name)
        yield from _paths(field.annotation, *above, name)
    for inner in get_args(kind):
        yield from _paths(inner, *above, "*")


def _holds(given: Any, place: Sequence[int | str]) -> bool:
    if not (place and isinstance(given, dict)):
        return not isinstance(given, dict)
    return place[0] in given and _holds(given[place[0]], place[1:])
