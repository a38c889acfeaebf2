"""Trains on some of a user's cases, and measures the result on the rest with the real filter."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from newsift.config import Settings
from newsift.training.cases import Case
from newsift.training.evaluation import answers_of, judge_cases, report
from newsift.training.recipes import Recipe, train_into
from newsift.training.splits import keep_aside
from newsift.training.staging import staged


def train_and_measure(
    cases: Sequence[Case],
    recipe: Recipe,
    out: Path,
    settings: Settings,
    *,
    share_aside: float,
    seed: int,
    say: Callable[[str], None],
) -> dict[str, Any]:
    """`before` is the starting model's report, or else the shipped one's. `out` may be the starting model."""
    learnt, aside = keep_aside(cases, share_aside, seed)
    by_event = {case.event for case in learnt}.isdisjoint(case.event for case in aside)
    if not by_event:
        say("No whole event can be spared, so single cases are kept aside. That flatters the new model.")
    old = settings.replace(model=recipe.start)
    with staged(out, novelty_model=True) as folder:
        new = settings.replace(model=folder)
        train_into(folder, recipe, learnt, settings, seed, say)
        return {
            "model": str(out),
            "variant": recipe.manifest.variant,
            "encoder": recipe.encoder.name,
            "epochs": recipe.schedule.epochs,
            "trained_on": len(learnt),
            "kept_aside": len(aside),
            "kept_aside_by_event": by_event,
            "before": _measure(aside, old) if aside else None,
            "after": _measure(aside, new) if aside else None,
        }


def _measure(cases: Sequence[Case], settings: Settings) -> dict[str, Any]:
    return report(cases, answers_of(cases, judge_cases(cases, settings)))
