"""A filter in a process of its own, so that its start and its memory can be measured apart."""

import multiprocessing
import re
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from newsift import Article, NoveltyFilter
from newsift.classifier import reading
from newsift.filter.novelty_filter import BATCH_SIZE, in_batches

_filters: list[NoveltyFilter] = []


class Timing(NamedTuple):
    """In seconds. CPU time says more than the clock when the machine has other work."""

    wall: float
    cpu: float
    articles: int


class FilterProcess(ProcessPoolExecutor):
    def __init__(self, state: Path, **options: Any) -> None:
        super().__init__(1, multiprocessing.get_context("spawn"), _open, (state, options))

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Runs `function(filter, *arguments)` there."""
        return self.submit(_call, function, arguments).result()


def timed_sift(
    novelty_filter: NoveltyFilter, articles: Sequence[Article], size: int = BATCH_SIZE
) -> list[Timing]:
    """One timing for each batch, its commit included."""
    timings = []
    for batch in in_batches(articles, size):
        wall, cpu = time.perf_counter(), time.process_time()
        novelty_filter.sift(batch)
        timings.append(Timing(time.perf_counter() - wall, time.process_time() - cpu, len(batch)))
    return timings


def without_reading(novelty_filter: NoveltyFilter) -> None:
    """From now on, this process judges by word evidence and the CNN alone."""
    reading.LANGUAGES = ()


def total(timings: Sequence[Timing]) -> Timing:
    return Timing(*map(sum, zip(*timings, strict=True)))


def usage(novelty_filter: NoveltyFilter) -> dict[str, float]:
    """Memory comes from /proc, so this needs Linux."""
    status = dict(re.findall(r"(Vm\w+):\s+(\d+)", Path("/proc/self/status").read_text()))
    return {
        "cpu": time.process_time(),
        "MB": int(status["VmRSS"]) * 1024 / 1e6,
        "peak MB": int(status["VmHWM"]) * 1024 / 1e6,
        "disk MB": sum(file.stat().st_size for file in novelty_filter.database.folder.iterdir()) / 1e6,
        "articles": sum(novelty_filter.memory.sizes().values()),
    }


def _open(state: Path, options: dict[str, Any]) -> None:
    _filters.append(NoveltyFilter(state, **options))


def _call(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    return function(_filters[0], *arguments)
