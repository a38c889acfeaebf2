"""The flat index on faiss-gpu."""

import logging
from functools import cache
from typing import Any

import faiss

from newsift.index.flat import FlatKind
from newsift.index.sketch import WIDTH

_SEGMENT_SIZE = 32_768
_SCRATCH_BYTES = 256 * 2**20

log = logging.getLogger(__name__)


@cache
def on_gpu() -> FlatKind | None:
    """None if this faiss cannot use a GPU."""
    if not faiss.get_num_gpus():
        log.warning("This faiss has no GPU support, so the memory is searched on the CPU; `make gpu` adds it")
        return None
    resources = faiss.StandardGpuResources()
    resources.setTempMemory(_SCRATCH_BYTES)  # by default it takes up to 1.5 GB from the models
    config = faiss.GpuIndexFlatConfig()
    config.useFloat16 = True  # holds a sketch exactly, and products are summed in float32

    def new_index() -> Any:
        return faiss.GpuIndexFlatIP(resources, WIDTH, config)

    return FlatKind(new_index, _SEGMENT_SIZE)
