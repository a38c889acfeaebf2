"""FAISS search, on either device, over sketches: short vectors whose inner product estimates a cosine."""

import logging
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from newsift.index.outline import KEY_BITS, KEY_MASK, Ids, Outline, unpack
from newsift.text.terms import Floats

WIDTH = 384
SCALE = 320.0
"""A sketch is the unit vector times this, in whole numbers that fit a byte, so that every device agrees."""

# A sparse random projection: each term adds to one signed cell in each of eight blocks.
_BLOCKS = 8
_BLOCK_WIDTH = WIDTH // _BLOCKS
_MULTIPLIERS = np.array([pow(0x9E3779B97F4A7C15, 2 * n + 1, 2**64) for n in range(_BLOCKS)], np.uint64)
_MOST_FOUND = 2048
"""The most that faiss-gpu returns."""
_CROWDED_FROM = 0.5 * SCALE**2
_SKETCHED_AT_ONCE = 256
_GPU_SCRATCH_BYTES = 256 * 2**20

log = logging.getLogger(__name__)


class Device(NamedTuple):
    """All that differs between a CPU and a GPU."""

    new_index: Callable[[], Any]
    flat_size: int
    """How many articles one FAISS index takes."""
    merged_size: int
    """Full indexes are merged into posting lists of up to this many articles. 0 leaves them with FAISS."""


def _bytes_index() -> Any:
    import faiss  # slow to import, and a small channel does without

    return faiss.IndexScalarQuantizer(
        WIDTH, faiss.ScalarQuantizer.QT_8bit_direct_signed, faiss.METRIC_INNER_PRODUCT
    )


ON_CPU = Device(_bytes_index, 2048, 65_536)


@cache
def on_gpu() -> Device:
    import faiss

    if not faiss.get_num_gpus():
        log.warning("This faiss has no GPU support, so the memory is searched on the CPU; `make gpu` adds it")
        return ON_CPU
    resources = faiss.StandardGpuResources()
    resources.setTempMemory(_GPU_SCRATCH_BYTES)  # by default it takes up to 1.5 GB from the models
    config = faiss.GpuIndexFlatConfig()
    config.useFloat16 = True  # holds a sketch exactly, and products are summed in float32
    return Device(lambda: faiss.GpuIndexFlatIP(resources, WIDTH, config), 32_768, 0)


class Flat:
    """Uses only `add` and `search`, because a GPU index can neither remove nor filter."""

    shortlist = 256

    def __init__(self, device: Device, outlines: list[Outline]) -> None:
        """`outlines` may grow between searches."""
        self._index = device.new_index()
        self._outlines = outlines

    def find(self, queries: Sequence[Outline], gone: int) -> Iterable[tuple[Ids, Floats]]:
        with one_thread():
            for first in range(self._index.ntotal, len(self._outlines), _SKETCHED_AT_ONCE):
                self._index.add(sketch(self._outlines[first : first + _SKETCHED_AT_ONCE]))
            sketches, most = sketch(queries), min(len(self._outlines), _MOST_FOUND)
            scores, places = self._index.search(sketches, count := min(self.shortlist + gone, most))
            if count < most and scores[:, -1].max() >= _CROWDED_FROM:
                scores, places = self._index.search(sketches, most)  # near copies may hide the latest
        return zip(places, scores / np.float32(SCALE**2), strict=True)


def sketch(outlines: Sequence[Outline]) -> Floats:
    entries, lengths = unpack(outlines)
    keys, weights = (entries & KEY_MASK).astype(np.uint64), (entries >> KEY_BITS).astype(np.float64)
    bits = ((keys * _MULTIPLIERS[:, None]) >> np.uint64(40)).view(np.int64)
    cells = (bits * _BLOCK_WIDTH >> 24) + np.arange(0, WIDTH, _BLOCK_WIDTH)[:, None]
    cells += np.repeat(np.arange(len(outlines)) * WIDTH, lengths)
    signed = weights * ((bits & 1) * 2 - 1)
    vectors = np.bincount(cells.ravel(), signed.ravel(), len(outlines) * WIDTH).reshape(-1, WIDTH)
    unit = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    sketches: Floats = (unit * SCALE).round().clip(-127, 127).astype(np.float32)
    return sketches


def one_thread() -> AbstractContextManager[object]:
    """OpenMP and BLAS workers spin for milliseconds after a call, on cores that have other work."""
    limit: AbstractContextManager[object] = _pools("faiss" in sys.modules).limit(limits=1)
    return limit


@cache
def _pools(with_faiss: bool) -> ThreadpoolController:
    """A controller knows only the libraries loaded before it."""
    return ThreadpoolController()
