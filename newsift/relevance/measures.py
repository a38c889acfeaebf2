"""Precision, recall and F."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Measures(NamedTuple):
    precision: float
    recall: float
    f: float


def measure(labels: ArrayLike, answers: ArrayLike) -> Measures:
    wanted, given = np.asarray(labels, bool), np.asarray(answers, bool)
    right, relevant, passed = int((wanted & given).sum()), int(wanted.sum()), int(given.sum())
    return Measures(right / max(passed, 1), right / max(relevant, 1), 2 * right / max(relevant + passed, 1))
