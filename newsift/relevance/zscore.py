"""The Z-score: how much more often than chance a word occurs in a topic."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def z_score(a: ArrayLike, b: ArrayLike, c: ArrayLike, d: ArrayLike) -> NDArray[np.float64]:
    """For one word or arrays of them.

    `a` and `b` count the word in the topic and in the rest; `c` and `d` count all other words there.
    """
    a, b, c, d = (np.asarray(count, np.float64) for count in (a, b, c, d))
    chance = (a + b) / np.maximum(a + b + c + d, 1)
    expected = (a + c) * chance
    return (a - expected) / np.sqrt(np.maximum(expected * (1 - chance), 1e-12))


def strength(z: NDArray[np.float64]) -> NDArray[np.float64]:
    """A Z-score as a feature value. It is damped, or a few common words would drown out the rest."""
    return np.sqrt(np.log1p(np.abs(z)))
