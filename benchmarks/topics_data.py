"""The corpora of the topic benchmarks."""

import gzip
import json
import os
import sys
from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

from newsift import Article, Topic
from newsift.relevance import Method
from newsift.relevance.training import Measures, measure
from newsift.text.analysis import Analysis

CORPORA = ("bbc", "reuters21578", "sogou_zh")


class Labelled(NamedTuple):
    analysis: Analysis
    topics: frozenset[str]


def rows(name: str) -> list[dict]:
    """Those with a body."""
    path = Path(os.environ.get("NEWSIFT_DATA", "../shared/data")) / f"{name}.jsonl.gz"
    if not path.exists():
        sys.exit(f"{path} is missing; set NEWSIFT_DATA to the folder of corpora")
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [row for row in map(json.loads, lines) if row["text"].strip()]


def article_of(row: dict) -> Article:
    return Article(id=row["id"], title=row["title"], text=row["text"])


@cache
def splits(name: str, validation: bool = False) -> tuple[list[Labelled], list[Labelled]]:
    """Training and test articles; with `validation`, two thirds and one third of the training ones."""
    every = rows(name)
    train, test = (
        [
            Labelled(Analysis(article_of(row)), frozenset(row["topics"]))
            for row in every
            if row["split"] == split
        ]
        for split in ("train", "test")
    )
    return ([each for at, each in enumerate(train) if at % 3], train[::3]) if validation else (train, test)


def largest_topics(articles: list[Labelled]) -> list[str]:
    counts = Counter(topic for each in articles for topic in sorted(each.topics))
    return [topic for topic, _ in counts.most_common(10)]


def analyses(articles: list[Labelled]) -> list[Analysis]:
    return [each.analysis for each in articles]


def trained(articles: list[Labelled], name: str, method: Method | None = None) -> Topic:
    return Topic.train(
        [each.analysis for each in articles if name in each.topics],
        [each.analysis for each in articles if name not in each.topics],
        method=method or Method(),
    )


def measured(topic: Topic, articles: list[Labelled], name: str) -> Measures:
    answers = [each.relevant for each in topic.score(analyses(articles))]
    return measure([name in each.topics for each in articles], answers)
