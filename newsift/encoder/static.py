"""Static vectors distilled from MiniLM: one for each term, summed by weight for a sentence."""

from functools import cache
from pathlib import Path

import numpy as np

from newsift.encoder.protocol import unit_rows
from newsift.text.analysis import Analysis
from newsift.text.terms import Floats, Terms

FILE = Path(__file__).with_name("static-vectors.npz")
WIDTH = 128
SCALE = 280
"""The table holds unit vectors times this, as bytes."""
SPARE_ROWS = 8191
"""Random vectors, shared out among names, figures and Chinese words, which then match only themselves."""


class StaticVectors:
    def __init__(self) -> None:
        with np.load(FILE) as stored:
            self._stems: Terms = stored["stems"]
            self._table: Floats = unit_rows(stored["vectors"].astype(np.float32))

    def of_terms(self, terms: Terms) -> Floats:
        stems = terms >> 8
        rows = self._stems.searchsorted(stems)
        listed = self._stems.take(rows, mode="clip") == stems
        return self._table.take(np.where(listed, rows, len(self._stems) + stems % SPARE_ROWS), axis=0)

    def of_sentences(self, analysis: Analysis) -> Floats:
        """Unit vectors; zeros for a sentence without content words."""
        if (vectors := analysis.derived.get("static")) is None:
            layout = analysis.layout
            weighted = self.of_terms(layout.terms)
            weighted *= layout.weights[:, None]
            vectors = np.zeros((len(analysis.sentences), WIDTH), np.float32)
            filled = layout.bounds[:-1] < layout.bounds[1:]
            if len(weighted):
                vectors[filled] = unit_rows(np.add.reduceat(weighted, layout.bounds[:-1][filled]))
            analysis.derived["static"] = vectors
        found: Floats = vectors
        return found


static_vectors = cache(StaticVectors)
