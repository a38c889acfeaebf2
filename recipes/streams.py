"""Labelled streams of real feed items, with each item's nearest earlier ones."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from newsift.text.analysis import Analysis
from recipes.corpora import Record, article_of, records

_ENGLISH = ("world", "tech", "popular")
READER_LEARNS_BEFORE = "2023-09-26"
"""Later weeks are left to the CNN and to the choice of the threshold."""


def stream_names(data: Path) -> list[str]:
    return sorted(path.name.partition(".")[0] for path in (data / "streams/train").iterdir())


def is_english(name: str) -> bool:
    return name.startswith(_ENGLISH)


def teaches_reader(name: str) -> bool:
    return is_english(name) and name.partition("-")[2] < READER_LEARNS_BEFORE


class Stream:
    """Items are named by their place."""

    def __init__(self, rows: Sequence[Record]) -> None:
        self.rows = rows
        self.articles = [article_of(row) for row in rows]
        self.analyses = [Analysis(article) for article in self.articles]
        self.places = {row["id"]: at for at, row in enumerate(rows)}
        self.first: list[int] = []
        """For each item, the first report of the development that it tells."""
        self.reports: dict[int, list[int]] = defaultdict(list)
        for at, row in enumerate(rows):
            self.first.append(self.first[self.places[row["of"]]] if row.get("label") == "repeat" else at)
            self.reports[self.first[at]].append(at)
        bags = [analysis.bag for analysis in self.analyses]
        columns = np.unique(np.concatenate([bag.terms for bag in bags]), return_inverse=True)[1]
        bounds = np.cumsum([0, *(len(bag.terms) for bag in bags)])
        matrix = csr_array((np.concatenate([bag.weights for bag in bags]), columns, bounds))
        self.cosines = (matrix @ matrix.T).toarray()

    @classmethod
    def read(cls, data: Path, name: str) -> "Stream":
        return cls(records(data, f"streams/train/{name}"))

    def nearest(self, at: int, before: int, count: int, least: float) -> list[int]:
        order = np.argsort(-self.cosines[at, :before], kind="stable")[:count]
        return [int(place) for place in order if self.cosines[at, place] >= least]
