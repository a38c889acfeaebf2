"""Static vectors distilled from MiniLM: one for each term, summed by weight for a sentence."""

from functools import cache
from pathlib import Path

import numpy as np

from newsift.encoder.protocol import unit_rows
from newsift.text.analysis import Analysis, once_per_text
from newsift.text.terms import Floats, Terms

FILE = Path(__file__).with_name("static-vectors.npz")
WIDTH = 128
SCALE = 280
"""The table holds unit vectors times this, as bytes."""
SPARE_ROWS = 8191
"""Random vectors, shared out among names, figures and Chinese words, which then match only themselves."""


def term_vectors(terms: Terms) -> Floats:
    listed, table = _table()
    rows = listed.searchsorted(stems := terms >> 8)
    is_listed = listed.take(rows, mode="clip") == stems
    return table.take(np.where(is_listed, rows, len(listed) + stems % SPARE_ROWS), axis=0)


@once_per_text
def sentence_vectors(analysis: Analysis) -> Floats:
    """Unit vectors; zeros for a sentence without content words."""
    terms, weights, bounds = analysis.layout
    vectors = np.zeros((len(analysis.sentences), WIDTH), np.float32)
    if len(terms):
        weighted, filled = term_vectors(terms), bounds[:-1] < bounds[1:]
        weighted *= weights[:, None]
        vectors[filled] = unit_rows(np.add.reduceat(weighted, bounds[:-1][filled]))
    return vectors


@cache
def _table() -> tuple[Terms, Floats]:
    with np.load(FILE) as stored:
        return stored["stems"], unit_rows(stored["vectors"].astype(np.float32))
