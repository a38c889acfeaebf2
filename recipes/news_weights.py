"""Weighs each term by how rare it is in English feed items."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from newsift.encoder import marks
from newsift.text.terms import terms_of
from recipes.corpora import Record, records

_LEAST_ITEMS = 3


def build(data: Path) -> None:
    save(records(data, "streams/unlabelled/english"))


def save(items: Sequence[Record]) -> None:
    counts = Counter(term for each in items for term in {*terms_of(f"{each['title']} {each['text'][:300]}")})
    terms = sorted(term for term, count in counts.items() if count >= _LEAST_ITEMS)
    weights = [
        math.log(len(items) / (counts[term] + _LEAST_ITEMS), len(items) / _LEAST_ITEMS) for term in terms
    ]
    np.savez_compressed(
        marks.FILE,
        steps=np.diff(terms, prepend=0),
        weights=(np.array(weights) * 255).round().astype(np.uint8),
    )
