"""Runs cases through the real filter, and measures how well answers match labels."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from newsift.config import Settings
from newsift.filter import NoveltyFilter
from newsift.records import DEFAULT_CHANNEL, Verdict
from newsift.training.cases import Case

JudgedCase = tuple[Case, float, bool, bool]
"""A case, its score, whether the score says novel, and whether it was delivered."""

_RESAMPLES = 1000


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


def report(cases: Sequence[Case], settings: Settings) -> dict[str, Any]:
    """A `novel` label is met by a novelty of 0.5 or more, a `deliver` label by delivery."""
    answers, by_kind = [], defaultdict(list)
    for case, verdict in zip(cases, judge_cases(cases, settings), strict=True):
        score = verdict.novelty if case.whole else verdict.deliver + verdict.novelty
        answers.append((case, score, score >= 0.5 if case.whole else verdict.deliver, verdict.deliver))
        by_kind[case.kind].append(verdict.deliver == case.novel)
    kinds = {kind: {"cases": len(ok), "right": sum(ok)} for kind, ok in sorted(by_kind.items()) if kind}
    return {"cases": len(cases), "events": len({c.event for c in cases}), **measure(answers), "kinds": kinds}


def measure(answers: Sequence[JudgedCase]) -> dict[str, Any]:
    """With 95% `intervals` from resampling whole events, since the cases of one event are not independent.

    A measure is None where it needs a class that is absent.
    """
    rows, drawn = defaultdict(list), defaultdict(list)
    for case, *answer in answers:
        rows[case.event].append([case.novel, *answer])
    events = [np.array(each, float) for each in rows.values()]
    draws = np.random.default_rng(0).integers(len(events), size=(_RESAMPLES * (len(events) > 1), len(events)))
    for draw in draws:
        for name, value in _measures(np.concatenate([events[at] for at in draw])):
            drawn[name].append(value)
    found = {name: round(float(value), 4) for name, value in _measures(np.concatenate(events))}
    intervals = {name: np.quantile(each, [0.025, 0.975]).round(3).tolist() for name, each in drawn.items()}
    absent = dict.fromkeys(("macro_f1", "auc", "novel_delivered", "repeats_held_back"))
    return absent | found | {"intervals": intervals}


def with_interval(value: float, interval: list[float] | None) -> str:
    return f"{value:.3f}" + (" ({:.2f} to {:.2f})".format(*interval) if interval else "")


def _measures(table: NDArray[np.float64]) -> Iterator[tuple[str, float]]:
    """Not scikit-learn's, which `evaluate` must do without."""
    label, score, said, delivered = table.T
    classes = ((label == each, said == each) for each in np.union1d(label, said))
    yield "macro_f1", np.mean([2 * (true & told).sum() / (true.sum() + told.sum()) for true, told in classes])
    novel, repeats = score[label == 1], np.sort(score[label == 0])
    if len(novel) and len(repeats):
        below = repeats.searchsorted(novel, "left") + repeats.searchsorted(novel, "right")
        yield "auc", below.mean() / 2 / len(repeats)
    for name, each in (("novel_delivered", 1), ("repeats_held_back", 0)):
        if each in label:
            yield name, (delivered[label == each] == each).mean()
