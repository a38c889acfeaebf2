"""Pairs from the unlabelled streams, model-labelled by reading. `labels/` holds them by item id.

A line of `english.txt` or `polish.txt` has an item, its source, a second source or `-`, a label, and what
the cross-encoder answered after its second round, or `-`. `python -m recipes.doubts` lists pairs to label.
"""

import math
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from random import Random

from newsift.classifier.passages import opening_pair
from newsift.text.analysis import Analysis
from recipes.corpora import article_of, records
from recipes.lessons import Lesson

_FOLDER = Path(__file__).with_name("labels")
_LABELS = {
    "T": (0.99, 1.0, 1.0),
    "t": (0.8, 1.0, 0.8),
    "d": (0.25, 1.0, 1.5),
    "D": (0.0, 1.0, 2.5),
    "O": (0.0, 0.0, 1.5),
}
"""Surely or probably told, probably or surely a development, another event: as `told`, `same_event` and the
cost of a mistake. Angles, `A`, count neither way."""
_UNSCORED_SHARE = {"T": 0.15, "t": 0.5, "d": 1.0, "D": 1.0, "O": 0.15}
_LEAST_SHARE, _MOST_COPIES = 0.15, 2.0
_TYPICAL_SHARE = 0.5


def doubtful(data: Path) -> Iterator[Lesson]:
    """Where the cross-encoder was least sure after its first round."""
    analysis = _analyses(data, "english")
    for source, target, label in _rows("doubts"):
        if label in _LABELS:
            told, same_event, _ = _LABELS[label]
            lesson = Lesson(opening_pair(analysis(target), analysis(source)), told, same_event, "labelled")
            yield from [lesson] * (1 if label == "T" else 2)


def by_importance(data: Path, name: str, passes: float, random: Random) -> Iterator[Lesson]:
    """A pair comes the more often the more it can teach, and weighs the less.

    Mistakes alone, unweighted, would teach the model to doubt all that it knows.
    """
    analysis = _analyses(data, name)
    for target, source, further, label, answer in _rows(name):
        if label not in _LABELS:
            continue
        told, same_event, cost = _LABELS[label]
        if answer == "-":
            share = _UNSCORED_SHARE[label] if name == "english" else min(cost * 0.6, 1.5)
        else:
            error = abs(told - 1 / (1 + math.exp(-float(answer))))
            share = min(_LEAST_SHARE + 2.5 * cost * error, _MOST_COPIES)
        if copies := int(passes * share + random.random()):
            pair = opening_pair(
                analysis(target), analysis(source), [analysis(further)] if further != "-" else []
            )
            yield from [Lesson(pair, told, same_event, name, _TYPICAL_SHARE * cost / share)] * copies


def _rows(name: str) -> list[list[str]]:
    return [line.split() for line in (_FOLDER / f"{name}.txt").read_text().splitlines()]


def _analyses(data: Path, name: str) -> Callable[[str], Analysis]:
    items = {row["id"]: row for row in records(data, f"streams/unlabelled/{name}")}
    return cache(lambda item: Analysis(article_of(items[item])))
