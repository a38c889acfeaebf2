"""Spares an encoder the sentences that it has met."""

from collections.abc import Sequence

import numpy as np
from cachetools import LRUCache

from newsift.encoder.protocol import Encoder
from newsift.text.terms import Floats


class Cached:
    def __init__(self, encoder: Encoder, sentences: float = 20_000) -> None:
        self._encoder = encoder
        self._kept: LRUCache[str, Floats] = LRUCache(sentences)

    def encode(self, sentences: Sequence[str]) -> Floats:
        vectors = {sentence: self._kept[sentence] for sentence in sentences if sentence in self._kept}
        if missing := [sentence for sentence in dict.fromkeys(sentences) if sentence not in vectors]:
            for sentence, vector in zip(missing, self._encoder.encode(missing), strict=True):
                vectors[sentence] = self._kept[sentence] = vector.copy()
        return np.array([vectors[sentence] for sentence in sentences], np.float32)
