"""What the rest of newsift asks of a sentence encoder."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from newsift.text.terms import Floats


class Encoder(Protocol):
    def encode(self, sentences: Sequence[str]) -> Floats:
        """One row for each sentence."""


def unit_rows(vectors: Floats) -> Floats:
    """A row of zeros stays zero."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    scaled: Floats = vectors / np.maximum(lengths, np.float32(1e-9))[:, None]
    return scaled
