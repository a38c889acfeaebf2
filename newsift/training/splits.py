"""Which cases are learnt from, and which are tested."""

from collections import Counter
from collections.abc import Sequence
from random import Random

from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from newsift.errors import InputError
from newsift.training.cases import Case

MIN_CASES = 6
MIN_OF_EACH = 2
_DRAWS = 50

Fold = tuple[list[int], list[int]]
"""The places of the cases to train on, and of those to test."""


def usable(cases: Sequence[Case], origin: str) -> list[Case]:
    """The cases that a model can learn from. `origin` names their files, for messages."""
    kept = [case for case in cases if case.sources]
    novel = sum(case.novel for case in kept)
    if len(kept) < MIN_CASES:
        raise InputError(f"{origin}: too few cases: {len(kept)} with sources, and training needs {MIN_CASES}")
    if min(novel, len(kept) - novel) < MIN_OF_EACH:
        cause = "only one class" if novel in (0, len(kept)) else "too few cases of one class"
        raise InputError(
            f"{origin}: {cause}: {novel} novel (deliver) and {len(kept) - novel} non-novel (hold);"
            f" training needs {MIN_OF_EACH} of each"
        )
    return kept


def keep_aside(cases: Sequence[Case], share: float, seed: int) -> tuple[list[Case], list[Case]]:
    """The cases to train on, and whole events with about `share` of each class.

    Single cases are kept aside only if no event can be spared.
    """
    for groups in ([case.event for case in cases], list(map(str, range(len(cases))))) if share else ():
        if chosen := _best_draw(groups, [case.novel for case in cases], share, Random(seed)):
            pairs = list(zip(cases, groups, strict=True))
            return [c for c, group in pairs if group not in chosen], [
                c for c, group in pairs if group in chosen
            ]
    return list(cases), []


def _best_draw(groups: Sequence[str], labels: Sequence[bool], share: float, random: Random) -> set[str]:
    sizes, totals, names = Counter(zip(groups, labels, strict=True)), Counter(labels), sorted(set(groups))
    best: set[str] = set()
    least_error = float("inf")
    for _ in range(_DRAWS):
        chosen, taken = set(), Counter[bool]()
        for name in random.sample(names, len(names)):
            if taken.total() >= share * len(labels):
                break
            if all(2 * (totals[c] - taken[c] - sizes[name, c]) >= totals[c] for c in totals):
                chosen.add(name)
                taken.update({c: sizes[name, c] for c in totals})
        error = sum(abs(taken[c] / totals[c] - share) + (not taken[c]) for c in totals)
        if error < least_error:
            best, least_error = chosen, error
    return best


def folds_of(cases: Sequence[Case], count: int, seed: int, *, by_event: bool) -> list[Fold]:
    """Fewer than `count` if there are too few cases or events, and none if a fold would learn one class."""
    labels, events = [case.novel for case in cases], [case.event for case in cases]
    count = min(count, *Counter(labels).values(), len(set(events)) if by_event else count)
    if count < 2:
        return []
    splitter = (StratifiedGroupKFold if by_event else StratifiedKFold)(count, shuffle=True, random_state=seed)
    splits = splitter.split(labels, labels, events if by_event else None)
    folds = [(seen.tolist(), unseen.tolist()) for seen, unseen in splits if len(unseen)]
    return folds if all(len({labels[at] for at in seen}) == 2 for seen, _ in folds) else []
