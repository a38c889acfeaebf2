"""Finds the threshold that fits a reader's corrections, from the novelty in the stored verdicts."""

from collections.abc import Sequence
from typing import NamedTuple

from newsift.records import Verdict

_COST_OF_HIDING = 2
"""Against one for showing what the reader knew."""


class ThresholdFit(NamedTuple):
    threshold: float
    agrees: int
    """With how many corrections."""
    present_agrees: int
    corrections: int
    """Those that a threshold bears on."""


def turns_on_threshold(verdict: Verdict) -> bool:
    """Not a copy, an off-topic article, or one that had nothing to be compared with."""
    return verdict.kind in ("new", "update", "redundant") and bool(verdict.sources)


def fit_threshold(corrections: Sequence[tuple[Verdict, bool]], present: float) -> ThresholdFit:
    """Each verdict comes with whether it was wanted. Of equally good thresholds, the nearest wins."""
    answers = [(verdict.novelty, wanted) for verdict, wanted in corrections if turns_on_threshold(verdict)]

    def mistakes(cut: float) -> list[int]:
        return [_COST_OF_HIDING if wanted else 1 for score, wanted in answers if (score >= cut) != wanted]

    candidates = [present, *(percent / 100 for percent in range(1, 100))]
    best = min(candidates, key=lambda each: (sum(mistakes(each)), abs(each - present)))
    total = len(answers)
    return ThresholdFit(best, total - len(mistakes(best)), total - len(mistakes(present)), total)


def would_change(verdict: Verdict, present: float, threshold: float) -> bool:
    """An article delivered under the present threshold got through on a guard, and still would."""
    if verdict.kind == "redundant":
        return turns_on_threshold(verdict) and verdict.novelty >= threshold and threshold < present
    return turns_on_threshold(verdict) and present <= verdict.novelty < threshold
