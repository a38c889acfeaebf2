"""Sketches: short vectors whose inner product estimates the cosine of two bags of terms."""

from collections.abc import Sequence

import numpy as np

from newsift.index.outline import KEY_BITS, KEY_MASK, Outline, unpack
from newsift.text.analysis import Bag
from newsift.text.terms import Floats

WIDTH = 384
SCALE = 320.0
"""A sketch is the unit vector times this, in whole numbers that fit a byte, so that every device agrees."""

# A sparse random projection: each term adds to one signed cell in each of eight blocks.
_BLOCKS = 8
_BLOCK_WIDTH = WIDTH // _BLOCKS
_MULTIPLIERS = np.array([pow(0x9E3779B97F4A7C15, 2 * n + 1, 2**64) for n in range(_BLOCKS)], np.uint64)


def sketch(outlines: Sequence[Outline]) -> Floats:
    entries, lengths = unpack(outlines)
    keys, weights = (entries & KEY_MASK).astype(np.uint64), (entries >> KEY_BITS).astype(np.float64)
    first_cell = np.repeat(np.arange(len(outlines)) * WIDTH, lengths)
    cells = np.zeros(len(outlines) * WIDTH)
    for block, multiplier in enumerate(_MULTIPLIERS):
        bits = ((keys * multiplier) >> np.uint64(40)).view(np.int64)
        cell = first_cell + block * _BLOCK_WIDTH + (bits * _BLOCK_WIDTH >> 24)
        cells += np.bincount(cell, weights * ((bits & 1) * 2 - 1), len(cells))
    vectors = cells.reshape(len(outlines), WIDTH)
    vectors *= SCALE / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    sketches: Floats = vectors.round().clip(-127, 127).astype(np.float32)
    return sketches


def cosines(bag: Bag, others: Sequence[Bag]) -> list[float]:
    """The exact values that outlines come close to and sketches estimate."""
    if not len(bag.terms) or not others:
        return [0.0] * len(others)
    terms = np.concatenate([other.terms for other in others])
    at = bag.terms.searchsorted(terms)
    products: Floats = np.concatenate([other.weights for other in others])
    products *= bag.weights.take(at, mode="clip") * (bag.terms.take(at, mode="clip") == terms)
    owner = np.arange(len(others)).repeat([len(other.terms) for other in others])
    totals: list[float] = np.bincount(owner, products, len(others)).round(4).tolist()
    return totals
