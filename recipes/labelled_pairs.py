"""Pairs from the unlabelled streams, model-labelled by reading. `labels/` holds them by item id.

A line has an item, its source, a second source or `-`, and a label. `recipes.doubts` lists pairs to label.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

from newsift.classifier.passages import opening_pair
from newsift.records import Article
from newsift.text.analysis import Analysis
from recipes.corpora import article_of, records
from recipes.lessons import Lesson

_FOLDER = Path(__file__).with_name("labels")


class Label(NamedTuple):
    told: float
    same_event: float
    share: float
    """Of such pairs, in one round. The easy kinds are many."""
    weight: float


_LABELS = {
    "T": Label(0.99, 1.0, 0.7, 1.0),  # surely told
    "t": Label(0.8, 1.0, 0.8, 0.8),  # probably told
    "d": Label(0.25, 1.0, 1.0, 1.0),  # probably a development
    "D": Label(0.0, 1.0, 1.0, 1.8),  # surely a development
    "O": Label(0.0, 0.0, 0.5, 1.3),  # another event
}
"""Angles, `A`, count neither way."""


def label_lines(name: str) -> list[list[str]]:
    return [line.split() for line in (_FOLDER / f"{name}.txt").read_text().splitlines()]


def labelled(data: Path, name: str, random: Random, headlines_only: float = 0) -> Iterator[Lesson]:
    """`headlines_only` is the share shown without teasers, as many feeds come."""
    items = {row["id"]: row for row in records(data, f"streams/unlabelled/{name}")}

    @cache
    def analysis(item: str, bare: bool) -> Analysis:
        article = article_of(items[item])
        whole = Analysis(article)
        return Analysis(Article(title=article.title, language=whole.language)) if bare else whole

    for *ids, letter in label_lines(name):
        if (label := _LABELS.get(letter)) and random.random() < label.share:
            bare = random.random() < headlines_only
            target, source, *further = (analysis(each, bare) for each in ids if each != "-")
            # The label rests on the teasers too, so it is less sure without them.
            weight = label.weight * (0.6 if bare else 1)
            yield Lesson(opening_pair(target, source, further), label.told, label.same_event, name, weight)
