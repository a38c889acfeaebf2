"""The four families of sentence features, each for related and for unrelated words."""

from itertools import product
from typing import NamedTuple

import msgspec
import numpy as np

from newsift.relevance.batch import Batch, Cells, Numbers, Places
from newsift.relevance.lexicon import TAGS, Lexicon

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

    def strengths(self, z: Numbers) -> Numbers:
        """Z-scores as feature values. They are damped, or a few common words would drown out the rest."""
        return np.sqrt(np.log1p(np.abs(z))) if self.z_values else np.ones(len(z))


class Features(NamedTuple):
    """Rows are sentences."""

    words: Cells
    """Columns are places in the lexicon."""
    pairs: Cells
    """Each word with the next of its side. The column is `first * len(lexicon.terms) + second`."""
    patterns: Cells
    """Columns follow `PATTERNS`."""


def features_of(batch: Batch, lexicon: Lexicon, method: Method) -> Features:
    words = batch.words.among(lexicon.terms)
    # A sentence's related words form one group, and its unrelated words the next.
    groups = 2 * words.rows + (lexicon.z[words.columns] < 0)
    order = groups.argsort(kind="stable") if method.combinations else groups[:0]
    groups, places, values = groups[order], words.columns[order], words.values[order]
    sentences, sides = np.divmod(groups, 2)
    tags, strengths = lexicon.tags[places], method.strengths(lexicon.z[places])
    counted = values * strengths

    every = np.arange(len(groups))
    first = np.flatnonzero(groups[:-1] == groups[1:])
    major = _strongest(groups, np.abs(lexicon.z[places]))
    families = [
        (every, np.zeros_like(every), counted),
        (every, _POS + tags, counted),
        (first, _POS_PAIR + tags[first] * len(TAGS) + tags[first + 1], counted[first]),
        (major, _MAJOR + tags[major], strengths[major]),
    ]
    at, columns, amounts = map(np.concatenate, zip(*families, strict=True))
    patterns = Cells(sentences[at], sides[at] * len(_PER_SIDE) + columns, _PATTERN_VALUE * amounts)
    pairs = places[first] * len(lexicon.terms) + places[first + 1]
    return Features(words, Cells(sentences[first], pairs, _PAIR_VALUE * values[first]), patterns)


def _strongest(groups: Places, values: Numbers) -> Places:
    """The first place of each group's highest value. The groups come in order."""
    highest = np.zeros(groups.max(initial=0) + 1)
    np.maximum.at(highest, groups, values)
    places = np.flatnonzero(values == highest[groups])
    return places[np.diff(groups[places], prepend=-1) > 0]
