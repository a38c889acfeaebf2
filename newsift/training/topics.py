"""Labelled articles for topics, and how well a topic tells them apart."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from newsift.config.section import listed
from newsift.errors import InputError
from newsift.records import Article
from newsift.relevance import Topic
from newsift.relevance.model import RELEVANT_LEVEL
from newsift.relevance.training import measure


def split_by_label(articles: Iterable[Article], field: str, label: str) -> tuple[list[Article], ...]:
    """The articles whose `field` is or lists `label`, and the rest. One without the field is unlabelled."""
    relevant: list[Article] = []
    other: list[Article] = []
    found = Counter[str]()
    for article in articles:
        if (value := article.extra.get(field)) is not None:
            labels = [str(each).strip().casefold() for each in listed(value)]
            found.update(labels)
            (relevant if label.casefold() in labels else other).append(article)
    if not found:
        raise InputError(f"no article has a label in the field {field!r}")
    if not relevant:
        known = ", ".join(name for name, _ in found.most_common(20))
        raise InputError(f"no article has {label!r} in {field!r}; the commonest labels are: {known}")
    return relevant, other


def evaluate_topic(topic: Topic, relevant: Sequence[Article], other: Sequence[Article]) -> dict[str, Any]:
    """Precision, recall and F at level 3, and at each level that a channel could ask for."""
    if not relevant:
        raise InputError("there are no relevant articles to evaluate on")
    labels = [True] * len(relevant) + [False] * len(other)
    levels = [each.level for each in topic.score([*relevant, *other])]
    scores = {least: measure(labels, [level >= least for level in levels]) for least in range(2, 6)}
    rows = {least: {k: round(v, 4) for k, v in each._asdict().items()} for least, each in scores.items()}
    return {"articles": len(labels), "relevant": len(relevant), **rows[RELEVANT_LEVEL], "levels": rows}
