"""How well answers match labels."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_RESAMPLES = 1000


class Answer(NamedTuple):
    event: str
    novel: bool
    """The label."""
    score: float
    says_novel: bool
    delivered: bool


Table = NDArray[np.float64]
"""One row for each answer: its label, score, whether it says novel, and whether it was delivered."""


def _macro_f1(table: Table) -> float | None:
    label, said = table[:, 0], table[:, 2]
    counts = [
        ((label == c) & (said == c)).sum() * 2 / n
        for c in (0, 1)
        if (n := (label == c).sum() + (said == c).sum())
    ]
    return float(np.mean(counts))


def _auc(table: Table) -> float | None:
    novel, repeats = table[table[:, 0] == 1, 1], np.sort(table[table[:, 0] == 0, 1])
    if not (len(novel) and len(repeats)):
        return None
    below = repeats.searchsorted(novel, "left") + repeats.searchsorted(novel, "right")
    return float(below.mean() / 2 / len(repeats))


def _share_right(table: Table, label: int) -> float | None:
    delivered = table[table[:, 0] == label, 3]
    return float((delivered == label).mean()) if len(delivered) else None


MEASURES: dict[str, Callable[[Table], float | None]] = {
    "macro_f1": _macro_f1,
    "auc": _auc,
    "novel_delivered": lambda table: _share_right(table, 1),
    "repeats_held_back": lambda table: _share_right(table, 0),
}


def measure(answers: Sequence[Answer]) -> dict[str, float | None]:
    """None where a measure needs a class that is absent."""
    table = np.array([answer[1:] for answer in answers], float)
    return {
        name: None if (value := compute(table)) is None else round(value, 4)
        for name, compute in MEASURES.items()
    }


def intervals(answers: Sequence[Answer]) -> dict[str, list[float]]:
    """95% intervals from resampling whole events, since the cases of one event are not independent."""
    rows = defaultdict(list)
    for answer in answers:
        rows[answer.event].append(answer[1:])
    events = [np.array(each, float) for each in rows.values()]
    draws = np.random.default_rng(0).integers(len(events), size=(_RESAMPLES, len(events)))
    found = defaultdict(list)
    for draw in draws if len(events) > 1 else ():
        table = np.concatenate([events[at] for at in draw])
        for name, compute in MEASURES.items():
            if (value := compute(table)) is not None:
                found[name].append(value)
    return {name: np.quantile(values, [0.025, 0.975]).round(3).tolist() for name, values in found.items()}


def b_cubed_f1(events: Sequence[str], stories: Sequence[str]) -> float:
    both, by_event, by_story = Counter(zip(events, stories, strict=True)), Counter(events), Counter(stories)
    precision = sum(count**2 / by_story[story] for (_, story), count in both.items()) / len(events)
    recall = sum(count**2 / by_event[event] for (event, _), count in both.items()) / len(events)
    return 2 * precision * recall / (precision + recall)
