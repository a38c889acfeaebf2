"""The cross-encoder at work: has a claim been told? On ONNX Runtime for the CPU, on torch for the GPU."""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache
from tokenizers import Tokenizer

from newsift.encoder.gloss import LANGUAGES as GLOSSED
from newsift.encoder.onnx_session import open_session
from newsift.encoder.pairs import Pair, token_ids
from newsift.encoder.pending import Batcher, Pending, awaited

WEIGHTS = Path(__file__).with_name("reader.onnx")
VOCABULARY = Path(__file__).with_name("reader-tokens.json")
LANGUAGES = ("en", *GLOSSED)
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
        # One at a time on a CPU: int8 scales span a whole batch, so a pair's answer would depend on others.
        spare_cores = (os.cpu_count() or 1) - 1
        self._batcher = (
            Batcher(self._on_torch) if torch_device else Batcher(_on_onnx, size=1, threads=spare_cores)
        )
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
            answer = self._answers[pair] = self._batcher.submit(token_ids(_tokenizer(), pair))
            self.pairs_read += 1
        return answer

    def _on_torch(self, pairs: list[list[int]]) -> list[Answer]:
        return list(map(Answer._make, self._network.logits(pairs)))

    @cached_property
    def _network(self) -> Any:
        from newsift.encoder.deberta import Deberta

        network = Deberta.from_onnx(WEIGHTS).to(self._torch_device)
        return network.half() if self._torch_device == "cuda" else network


def _on_onnx(pairs: list[list[int]]) -> list[Answer]:
    with _LOADING:
        session = _session()
    return [Answer._make(session.run(None, {"ids": np.array(ids)})[0].tolist()) for ids in pairs]


@cache
def shared_reader(torch_device: str | None) -> Reader:
    return Reader(torch_device)


@cache
def _tokenizer() -> Tokenizer:
    return Tokenizer.from_file(str(VOCABULARY))


@cache
def _session() -> Any:
    return open_session(WEIGHTS, threads=1)
