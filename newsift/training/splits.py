"""Which cases are learnt from, and which are tested."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import GroupShuffleSplit, StratifiedGroupKFold, StratifiedKFold

from newsift.training.cases import Case

Fold = tuple[list[int], list[int]]
"""The places of the cases to train on, and of those to test."""


def keep_aside(cases: Sequence[Case], share: float, seed: int) -> tuple[list[Case], list[Case]]:
    """The cases to train on, and whole events with about `share` of each class.

    Single cases are kept aside only if no event can be spared.
    """
    labels = np.array([case.novel for case in cases])

    def error(aside: NDArray[np.intp]) -> float:
        taken = np.bincount(labels[aside], minlength=2) / np.bincount(labels, minlength=2).clip(1)
        return math.inf if taken.max() > 0.5 else float(np.sum(abs(taken - share) + (taken == 0)))

    for groups in ([case.event for case in cases], range(len(cases))) if share else ():
        count = len(set(groups))
        # Events differ in size, so fewer and more of them than `share` are tried as well.
        sizes = {math.ceil(count * share * part) for part in (0.25, 0.5, 1, 1.5)} - {count}
        splitters = (GroupShuffleSplit(n_splits=50, test_size=n, random_state=seed) for n in sorted(sizes))
        draws = [draw for splitter in splitters for draw in splitter.split(labels, groups=list(groups))]
        if draws and error((best := min(draws, key=lambda draw: error(draw[1])))[1]) < math.inf:
            return [cases[at] for at in best[0]], [cases[at] for at in best[1]]
    return list(cases), []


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
