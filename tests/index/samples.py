"""Bags of made-up terms, with a few common ones and many rare, as in news."""

import numpy as np

from newsift.index.outline import outline
from newsift.text.analysis import Bag


def bag(words):
    words = np.unique(np.array(words, np.int64))
    weights = np.log(words + 2).astype(np.float32)
    terms = words * 2_654_435_761 % 2**32 << 8
    order = terms.argsort()
    return Bag(terms[order], weights[order] / max(np.linalg.norm(weights), 1e-9))


def words(random, count=40):
    return (200_000 ** random.random(count)).astype(int).tolist()


def outlined(some_words):
    return outline(bag(some_words))
