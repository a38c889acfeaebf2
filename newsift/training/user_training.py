"""Trains on some of a user's cases, and measures the result on the rest with the real filter."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from newsift.classifier.model import Manifest
from newsift.config import Settings
from newsift.records import DEFAULT_CHANNEL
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
        if recipe.start:
            learnt = _for_the_cnn(learnt, old, say)
        train_into(folder, recipe, learnt, settings, seed, say)
        if recipe.manifest.early_exit and _exits_do_harm(learnt, new):
            say("Early exits would overrule some of the labels, so this model judges without them.")
            replace(Manifest.read(folder), early_exit=None).write(folder)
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


def _for_the_cnn(cases: Sequence[Case], settings: Settings, say: Callable[[str], None]) -> list[Case]:
    """One changed fact makes an article worth delivering, but not novel as a whole.

    Where the fact check already delivers such an article, calling it novel would only let repeats through.
    """
    threshold = settings.channel(DEFAULT_CHANNEL).threshold
    labelled = [case for case in cases if not case.whole]
    verdicts = zip(labelled, judge_cases(labelled, settings), strict=True)
    for_a_fact = [case for case, verdict in verdicts if verdict.deliver and verdict.novelty < threshold]
    if unwanted := sum(not case.novel for case in for_a_fact):
        say(f"{unwanted:,} of the `hold` cases are delivered for a changed fact; training cannot alter that.")
    settled = {id(case) for case in for_a_fact if case.novel}
    remaining = [case for case in cases if id(case) not in settled]
    if not settled or not any(case.novel for case in remaining):
        return list(cases)  # with `hold` alone, it would learn to hide everything
    say(
        f"{len(settled):,} of the `deliver` cases are already delivered for a changed fact, and are left out."
    )
    return remaining


def _exits_do_harm(cases: Sequence[Case], settings: Settings) -> bool:
    """An early exit delivers an article before the CNN sees it."""

    def right(early_exits: bool) -> int:
        verdicts = judge_cases(cases, settings.replace(early_exits=early_exits))
        return sum(answer.says_novel == answer.novel for answer in answers_of(cases, verdicts))

    return right(False) > right(True)


def _measure(cases: Sequence[Case], settings: Settings) -> dict[str, Any]:
    return report(cases, answers_of(cases, judge_cases(cases, settings)))
