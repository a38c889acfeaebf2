"""What the rest of newsift asks of a sentence encoder."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from cachetools import LRUCache

from newsift.text.terms import Floats

BILSTM_MANIFEST = "bilstm.json"
"""Marks a folder as a BiLSTM's. It stands here so that telling needs no torch."""


class Encoder(Protocol):
    def encode(self, sentences: Sequence[str]) -> Floats:
        """One row for each sentence."""


def unit_rows(vectors: Floats) -> Floats:
    """A row of zeros stays zero."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    scaled: Floats = vectors / np.maximum(lengths, np.float32(1e-9))[:, None]
    return scaled


class Cached:
    """Spares an encoder the sentences that it has met."""

    def __init__(self, encoder: Encoder, sentences: float) -> None:
        self._encoder = encoder
        self._kept: LRUCache[str, Floats] = LRUCache(sentences)

    def encode(self, sentences: Sequence[str]) -> Floats:
        vectors = {sentence: self._kept[sentence] for sentence in sentences if sentence in self._kept}
        if missing := [sentence for sentence in dict.fromkeys(sentences) if sentence not in vectors]:
            for sentence, vector in zip(missing, self._encoder.encode(missing), strict=True):
                vectors[sentence] = self._kept[sentence] = vector.copy()
        return np.array([vectors[sentence] for sentence in sentences], np.float32)
