"""A cache for the per-word lookups that dominate text analysis."""

from collections.abc import Callable
from functools import cache
from typing import TypeVar

V = TypeVar("V")

_LONGEST_KEPT = 40


class Memo(dict[str, V]):
    """Computes what it lacks, and starts afresh when full. Long keys seldom come again, and are not kept.

    `map(memo.__getitem__, words)` runs a hit at the speed of a plain dict, which `lru_cache` does not.
    """

    def __init__(self, compute: Callable[[str], V], limit: int = 100_000) -> None:
        self._compute, self._limit = compute, limit

    def __missing__(self, key: str) -> V:
        value = self._compute(key)
        if len(key) <= _LONGEST_KEPT:
            if len(self) >= self._limit:
                self.clear()
            self[key] = value
        return value


def by_language(compute: Callable[[str, str], V]) -> Callable[[str], Callable[[str], V]]:
    """Turns a function of a word and a language into one that gives each language's memo of it."""
    return cache(lambda language: Memo(lambda word: compute(word, language)).__getitem__)
