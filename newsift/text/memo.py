"""A cache for the per-word lookups that dominate text analysis."""

from collections.abc import Callable, Iterable
from functools import cache, reduce
from operator import iadd
from typing import TypeVar

V = TypeVar("V")

_LONGEST_KEPT, _MOST_KEPT = 40, 100_000


class Memo(dict[str, V]):
    """Computes what it lacks, and starts afresh when full. Long keys seldom come again, and are not kept.

    `map(memo.__getitem__, words)` runs a hit at the speed of a plain dict, which `lru_cache` does not.
    """

    def __init__(self, compute: Callable[[str], V]) -> None:
        self._compute = compute

    def __missing__(self, key: str) -> V:
        value = self._compute(key)
        if len(key) <= _LONGEST_KEPT:
            if len(self) >= _MOST_KEPT:
                self.clear()
            self[key] = value
        return value


def by_language(compute: Callable[[str, str], V]) -> Callable[[str], Callable[[str], V]]:
    """Turns a function of a word and a language into one that gives each language's memo of it."""
    return cache(lambda language: Memo(lambda word: compute(word, language)).__getitem__)


def flattened(parts: Iterable[Iterable[V]]) -> list[V]:
    """A third faster than `chain` where the parts hold one or two items."""
    return reduce(iadd, parts, [])
