"""Labelled articles for topics, and how well a topic tells them apart."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from newsift.errors import InputError
from newsift.records import Article
from newsift.relevance import Topic
from newsift.relevance.model import RELEVANT_LEVEL
from newsift.relevance.training import measure

_LABELS_LISTED = 20


def split_by_label(
    articles: Iterable[Article], field: str, label: str
) -> tuple[list[Article], list[Article]]:
    """The articles whose `field` is or lists `label`, and the rest. One without the field is unlabelled."""
    relevant: list[Article] = []
    other: list[Article] = []
    found = Counter[str]()
    for article in articles:
        if (value := article.extra.get(field)) is not None:
            labels = [
                str(each).strip().casefold() for each in (value if isinstance(value, list) else [value])
            ]
            found.update(labels)
            (relevant if label.casefold() in labels else other).append(article)
    if not relevant:
        known = ", ".join(name for name, _ in found.most_common(_LABELS_LISTED))
        raise InputError(
            f"no article has {label!r} in its field {field!r}; the commonest labels are: {known}"
            if found
            else f"no article has a label in the field {field!r}"
        )
    return relevant, other


def evaluate_topic(topic: Topic, relevant: Sequence[Article], other: Sequence[Article]) -> dict[str, Any]:
    """Precision, recall and F at level 3, and at each level that a channel could ask for."""
    if not relevant:
        raise InputError("there are no relevant articles to evaluate on")
    labels = [True] * len(relevant) + [False] * len(other)
    levels = [each.level for each in topic.score([*relevant, *other])]
    by_level = {
        least: {
            name: round(value, 4)
            for name, value in measure(labels, [level >= least for level in levels])._asdict().items()
        }
        for least in range(2, 6)
    }
    return {
        "articles": len(labels),
        "relevant": len(relevant),
        **by_level[RELEVANT_LEVEL],
        "levels": by_level,
    }
