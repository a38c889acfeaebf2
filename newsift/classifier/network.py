"""Serves a trained CNN: on ONNX Runtime for the CPU, on torch for the GPU."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from newsift.encoder.onnx_session import open_session
from newsift.text.terms import Floats


class Network(Protocol):
    def logits(self, cases: Sequence[Floats]) -> Floats:
        """One for each case, a matrix with any number of rows."""


class OnnxNetwork:
    def __init__(self, stem: Path) -> None:
        self._path = stem.with_suffix(".onnx")

    def logits(self, cases: Sequence[Floats]) -> Floats:
        # One at a time on one thread: padding and waking threads cost more than they save.
        feeds = ({"rows": rows[None], "mask": np.ones((1, len(rows)), np.float32)} for rows in cases)
        return np.array([self._session.run(None, feed)[0][0] for feed in feeds], np.float32)

    @cached_property
    def _session(self) -> Any:
        return open_session(self._path, threads=1)


def open_network(stem: Path, torch_device: str | None) -> Network:
    if torch_device is None:
        return OnnxNetwork(stem)
    from newsift.classifier.cnn import Cnn

    network = Cnn.load(stem).to(torch_device)
    return network.half() if torch_device == "cuda" else network
