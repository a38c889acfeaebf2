"""A cache for the per-word lookups that dominate text analysis."""

from collections.abc import Callable
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Memo(dict[K, V]):
    """Computes what it lacks, and starts afresh when full.

    `map(memo.__getitem__, words)` runs a hit at the speed of a plain dict, which `lru_cache` does not.
    """

    def __init__(self, compute: Callable[[K], V], limit: int = 300_000) -> None:
        self._compute = compute
        self._limit = limit

    def __missing__(self, key: K) -> V:
        if len(self) >= self._limit:
            self.clear()
        value = self[key] = self._compute(key)
        return value
