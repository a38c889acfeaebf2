"""The cross-encoder at work: has a claim been told? On ONNX Runtime for the CPU, on torch for the GPU."""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache
from tokenizers import Tokenizer

from newsift.encoder.onnx_session import open_session
from newsift.encoder.pairs import Pair, token_ids
from newsift.encoder.pending import Batcher, Pending, awaited

WEIGHTS = Path(__file__).with_name("reader.onnx")
VOCABULARY = Path(__file__).with_name("reader-tokens.json")
LANGUAGES = ("en",)
_PAIRS_KEPT = 10_000
_LOADING = threading.Lock()


class Answer(NamedTuple):
    """Both are logits."""

    told: float
    same_event: float


class Reader:
    """Loads its weights when first asked, and reads a pair once, however many channels ask."""

    def __init__(self, torch_device: str | None = None) -> None:
        self._torch_device = torch_device
        self._answers = LRUCache[Pair, Future[Answer]](_PAIRS_KEPT)
        self._batcher = Batcher(self._on_torch)
        self._lock = threading.Lock()
        self.pairs_read = 0

    def start(self, pairs: Sequence[Pair]) -> list[Future[Answer]]:
        """Returns at once."""
        with self._lock:
            return list(map(self._started, pairs))

    def read(self, pairs: Sequence[Pair]) -> list[Answer]:
        return Pending(awaited(self.start(pairs))).result()

    def _started(self, pair: Pair) -> Future[Answer]:
        answer = self._answers.get(pair)
        if answer is None or (answer.done() and answer.exception()):
            ids = token_ids(_tokenizer(), pair)
            answer = self._batcher.submit(ids) if self._torch_device else _threads().submit(_on_onnx, ids)
            self._answers[pair] = answer
            self.pairs_read += 1
        return answer

    def _on_torch(self, pairs: list[list[int]]) -> list[Answer]:
        return list(map(Answer._make, self._network.logits(pairs)))

    @cached_property
    def _network(self) -> Any:
        from newsift.encoder.deberta import Deberta

        network = Deberta.from_onnx(WEIGHTS).to(self._torch_device)
        return network.half() if self._torch_device == "cuda" else network


def _on_onnx(ids: list[int]) -> Answer:
    """One at a time: int8 scales are taken over a whole batch, so a pair's answer would depend on others."""
    with _LOADING:
        session = _session()
    return Answer._make(session.run(None, {"ids": np.array([ids])})[0][0].tolist())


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
