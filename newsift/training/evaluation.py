"""Runs cases through the real filter, and measures how well answers match labels."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsift.config import Settings
from newsift.filter import NoveltyFilter
from newsift.records import DEFAULT_CHANNEL, Verdict
from newsift.training.cases import Case

_RESAMPLES = 1000


class Trial(NamedTuple):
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


def measure(answers: Sequence[Trial]) -> dict[str, float | None]:
    """None where a measure needs a class that is absent."""
    table = np.array([answer[1:] for answer in answers], float)
    return {
        name: None if (value := compute(table)) is None else round(value, 4)
        for name, compute in MEASURES.items()
    }


def intervals(answers: Sequence[Trial]) -> dict[str, list[float]]:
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


def judge_cases(cases: Sequence[Case], settings: Settings) -> list[Verdict]:
    """Each case against its own sources alone, with the default channel's threshold."""
    groups = defaultdict(list)
    for at, case in enumerate(cases):
        groups[tuple((source.id, source.digest(), source.published) for source in case.sources)].append(at)
    channel = {"threshold": settings.channel(DEFAULT_CHANNEL).threshold}
    channels = {f"case-{places[0]}": places for places in groups.values()}
    verdicts: dict[int, Verdict] = {}
    with NoveltyFilter(config=settings.replace(feeds=[], channels=dict.fromkeys(channels, channel))) as judge:
        for name, places in channels.items():
            judge.remember(cases[places[0]].sources, name)
            verdicts.update(zip(places, judge.judge([cases[at].article for at in places], name), strict=True))
    return [verdicts[at] for at in range(len(cases))]


def answers_of(cases: Sequence[Case], verdicts: Sequence[Verdict]) -> list[Trial]:
    """A `novel` label is met by a novelty of 0.5 or more, a `deliver` label by delivery."""
    return [
        Trial(
            case.event,
            case.novel,
            verdict.novelty if case.whole else verdict.deliver + verdict.novelty,
            verdict.novelty >= 0.5 if case.whole else verdict.deliver,
            verdict.deliver,
        )
        for case, verdict in zip(cases, verdicts, strict=True)
    ]


def report(cases: Sequence[Case], answers: Sequence[Trial]) -> dict[str, Any]:
    kinds = defaultdict(list)
    for case, answer in zip(cases, answers, strict=True):
        if case.kind:
            kinds[case.kind].append(answer.delivered == answer.novel)
    return {
        "cases": len(cases),
        "events": len({case.event for case in cases}),
        **measure(answers),
        "intervals": intervals(answers),
        "kinds": {kind: {"cases": len(right), "right": sum(right)} for kind, right in sorted(kinds.items())},
    }
