"""One channel's sketches in FAISS."""

import faiss
import numpy as np
from numpy.typing import NDArray

from newsift.index.sketch import SCALE, WIDTH, Sketches
from newsift.text.terms import Floats

Ids = NDArray[np.int64]


class VectorIndex:
    def __init__(self, device: str) -> None:
        self._index = faiss.IndexIDMap(faiss.IndexFlatIP(WIDTH))

    def __len__(self) -> int:
        return int(self._index.ntotal)

    def add(self, ids: Ids, sketches: Sketches) -> None:
        self._index.add_with_ids(sketches.astype(np.float32), ids)

    def remove(self, ids: Ids) -> None:
        self._index.remove_ids(ids)

    def search(self, sketches: Sketches, count: int) -> tuple[Floats, Ids]:
        """Estimated cosines and ids, best first; -1 where there are too few."""
        scores, ids = self._index.search(sketches.astype(np.float32), count)
        return scores / np.float32(SCALE**2), ids
