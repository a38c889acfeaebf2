"""The four families of sentence features, each for related and for unrelated words."""

from itertools import product
from typing import NamedTuple

import msgspec
import numpy as np

from newsift.relevance.batch import Batch, Cells, Numbers, Places
from newsift.relevance.lexicon import TAGS, Lexicon, strength
from newsift.text.terms import Terms

_PER_SIDE = [
    "count",
    *(f"pos {tag}" for tag in TAGS),
    *(f"pos {first} {second}" for first, second in product(TAGS, TAGS)),
    *(f"major {tag}" for tag in TAGS),
]
PATTERNS = [f"{side} {name}" for side in ("related", "unrelated") for name in _PER_SIDE]
"""The names of the features that no single word owns: counts, POS n-grams and major POS."""
_POS, _POS_PAIR, _MAJOR = (_PER_SIDE.index(name) for name in ("pos noun", "pos noun noun", "major noun"))

# Patterns occur in every sentence, so at full value they would escape regularisation and crowd out words.
_PATTERN_VALUE = 0.02
_PAIR_VALUE = 0.5


class Method(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Which parts a topic uses. The switches let each be measured; docs/topics.md has the results."""

    combinations: bool = True
    """Word pairs, POS n-grams, counts and major POS, beside single words."""
    unrelated: bool = True
    """An unrelated lexicon, beside the related one."""
    z_values: bool = True
    """A word's Z-score sets the value of its features."""
    positions: bool = True
    """The headline and the opening sentences weigh more."""
    reinforcement: bool = True
    """Sentences move their article's score, which in turn moves theirs."""
    pruning: bool = True
    """Self-learning removes the words that new articles contradict."""
    probabilities: bool = True
    """A sentence counts towards the share by its probability, not as all or nothing."""


class Features(NamedTuple):
    """Rows are sentences."""

    words: Cells
    """Columns are rows of the lexicon."""
    pairs: Cells
    """Each word with the next of the same lexicon. Columns are `pair_keys`."""
    pair_terms: Terms
    patterns: Cells
    """Columns follow `PATTERNS`."""


def pair_keys(pairs: Terms) -> Terms:
    return pairs[:, 0] * 0x1E3779B97F4A7C15 + pairs[:, 1]  # wraps round, as a hash should


def features_of(batch: Batch, lexicon: Lexicon, method: Method) -> Features:
    words = batch.words.among(lexicon.terms)
    rows = words.columns
    z, tags, terms = lexicon.z[rows], lexicon.tags[rows], lexicon.terms[rows]
    counted = words.values * strength(z) if method.z_values else words.values
    firsts, seconds, patterns = [rows[:0]], [rows[:0]], [Cells(rows[:0], rows[:0], z[:0])]
    for sign, offset in ((1, 0), (-1, len(_PER_SIDE))) if method.combinations else ():
        own = np.flatnonzero(z * sign > 0)
        follows = np.flatnonzero(words.rows[own[1:]] == words.rows[own[:-1]])
        first, second = own[follows], own[follows + 1]
        major = own[_strongest(words.rows[own], np.abs(z[own]))]
        for places, columns, values in (
            (own, np.zeros(len(own), np.intp), counted[own]),
            (own, _POS + tags[own], counted[own]),
            (first, _POS_PAIR + tags[first] * len(TAGS) + tags[second], counted[first]),
            (major, _MAJOR + tags[major], strength(z[major]) if method.z_values else np.ones(len(major))),
        ):
            patterns.append(Cells(words.rows[places], offset + columns, _PATTERN_VALUE * values))
        firsts.append(first)
        seconds.append(second)
    first, second = np.concatenate(firsts), np.concatenate(seconds)
    pair_terms = np.array([terms[first], terms[second]]).T
    pairs = Cells(words.rows[first], pair_keys(pair_terms), _PAIR_VALUE * words.values[first])
    return Features(words, pairs, pair_terms, Cells(*map(np.concatenate, zip(*patterns, strict=True))))


def _strongest(sentences: Places, values: Numbers) -> Places:
    """The place of each sentence's highest value. The sentences come in order."""
    if not len(values):
        return sentences
    starts = np.diff(sentences, prepend=-1) > 0
    highest = np.maximum.reduceat(values, np.flatnonzero(starts))[starts.cumsum() - 1]
    places = np.flatnonzero(values == highest)
    return places[np.diff(sentences[places], prepend=-1) > 0]
