"""The cross-encoder at work: has a claim been told? On ONNX Runtime for the CPU, on torch for the GPU."""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache
from tokenizers import Tokenizer

from newsift.encoder.onnx_session import open_session
from newsift.encoder.pairs import Pair, token_ids

WEIGHTS = Path(__file__).with_name("reader.onnx")
VOCABULARY = Path(__file__).with_name("reader-tokens.json")
LANGUAGES = ("en",)
_PAIRS_KEPT = 20_000


class Answer(NamedTuple):
    """Both are logits."""

    told: float
    same_event: float


class Reader:
    """Loads its weights when first asked, and reads a pair once, however many channels ask."""

    def __init__(self, torch_device: str | None = None) -> None:
        self._torch_device = torch_device
        self._answers = LRUCache[Pair, Answer](_PAIRS_KEPT)
        self._lock = threading.Lock()
        self.pairs_read = 0

    def read(self, pairs: Sequence[Pair]) -> list[Answer]:
        with self._lock:
            found = {pair: self._answers[pair] for pair in pairs if pair in self._answers}
            if unread := [pair for pair in dict.fromkeys(pairs) if pair not in found]:
                logits = self._logits([token_ids(_tokenizer(), pair) for pair in unread])
                found.update(zip(unread, map(Answer._make, logits), strict=True))
                self._answers.update(found)
                self.pairs_read += len(unread)
        return [found[pair] for pair in pairs]

    def _logits(self, pairs: list[list[int]]) -> list[list[float]]:
        if self._torch_device:
            logits: list[list[float]] = self._network.logits(pairs)
            return logits
        session = _session()

        # One at a time: int8 scales are taken over a whole batch, so a pair's answer would depend on others.
        def alone(ids: list[int]) -> list[float]:
            return list(session.run(None, {"ids": np.array([ids])})[0][0].tolist())

        return list((_threads().map if len(pairs) > 1 else map)(alone, pairs))

    @cached_property
    def _network(self) -> Any:
        from newsift.encoder.deberta import Deberta

        network = Deberta.from_onnx(WEIGHTS).to(self._torch_device)
        return network.half() if self._torch_device == "cuda" else network


@cache
def shared_reader(torch_device: str | None) -> Reader:
    return Reader(torch_device)


@cache
def _tokenizer() -> Tokenizer:
    return Tokenizer.from_file(str(VOCABULARY))


@cache
def _session() -> Any:
    return open_session(WEIGHTS, threads=1)


@cache
def _threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(os.cpu_count(), "reader")
