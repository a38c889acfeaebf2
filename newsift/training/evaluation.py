"""Runs cases through the real filter."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from newsift.config import Settings
from newsift.filter import NoveltyFilter
from newsift.records import DEFAULT_CHANNEL, Verdict
from newsift.training.cases import Case
from newsift.training.scores import Answer, intervals, measure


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


def answers_of(cases: Sequence[Case], verdicts: Sequence[Verdict]) -> list[Answer]:
    """A `novel` label is met by a novelty of 0.5 or more, a `deliver` label by delivery."""
    return [
        Answer(
            case.event,
            case.novel,
            verdict.novelty if case.whole else verdict.deliver + verdict.novelty,
            verdict.novelty >= 0.5 if case.whole else verdict.deliver,
            verdict.deliver,
        )
        for case, verdict in zip(cases, verdicts, strict=True)
    ]


def report(cases: Sequence[Case], answers: Sequence[Answer]) -> dict[str, Any]:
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
