"""MiniLM: in int8 on ONNX Runtime for the CPU, and on torch for the GPU."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from newsift.encoder.hub import MINILM, MINILM_ONNX, HubModel
from newsift.encoder.onnx_session import open_session
from newsift.encoder.protocol import unit_rows
from newsift.text.terms import Floats

WIDTH = 384
_MAX_TOKENS = 128
_MAX_CHARACTERS = 1500

TokenIds = NDArray[np.int64]


class MiniLM(ABC):
    """Loads on first use, batches by token count and remembers recent sentences."""

    source: HubModel
    batch_tokens: int

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._cache: LRUCache[str, Floats] = LRUCache(20_000)

    def encode(self, sentences: Sequence[str]) -> Floats:
        vectors = {sentence: self._cache[sentence] for sentence in sentences if sentence in self._cache}
        if missing := [sentence for sentence in dict.fromkeys(sentences) if sentence not in vectors]:
            tokens = {each: self._tokenizer.encode(each[:_MAX_CHARACTERS]).ids for each in missing}
            for batch in self._batches(tokens):
                ids = np.zeros((len(batch), len(tokens[batch[-1]])), np.int64)
                for row, sentence in zip(ids, batch, strict=True):
                    row[: len(tokens[sentence])] = tokens[sentence]
                for sentence, vector in zip(batch, unit_rows(self._summed_states(ids)), strict=True):
                    vectors[sentence] = self._cache[sentence] = vector.copy()
        return np.array([vectors[sentence] for sentence in sentences], np.float32).reshape(-1, WIDTH)

    @abstractmethod
    def _summed_states(self, ids: TokenIds) -> Floats:
        """The last layer, summed over the tokens that are not padding (0)."""

    def _batches(self, tokens: dict[str, list[int]]) -> Iterator[list[str]]:
        batch: list[str] = []
        for sentence in sorted(tokens, key=lambda each: len(tokens[each])):
            if batch and (len(batch) + 1) * len(tokens[sentence]) > self.batch_tokens:
                yield batch
                batch = []
            batch.append(sentence)
        yield batch

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(self.source.file("tokenizer.json", self._folder)))
        tokenizer.no_padding()
        tokenizer.enable_truncation(_MAX_TOKENS)
        return tokenizer


class OnnxMiniLM(MiniLM):
    source = MINILM_ONNX
    batch_tokens = 512

    def _summed_states(self, ids: TokenIds) -> Floats:
        mask = (ids > 0).astype(np.int64)
        states = self._session.run(
            None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0}
        )
        summed: Floats = np.einsum("btd,bt->bd", states[0], mask.astype(np.float32))
        return summed

    @cached_property
    def _session(self) -> Any:
        return open_session(self.source.file("onnx/model_quantized.onnx", self._folder))


class TorchMiniLM(MiniLM):
    """In half precision on `cuda`."""

    source = MINILM
    batch_tokens = 32_768

    def __init__(self, folder: Path | None = None, device: str = "cuda") -> None:
        super().__init__(folder)
        self._device = device

    def _summed_states(self, ids: TokenIds) -> Floats:
        import torch

        with torch.inference_mode():
            tokens = torch.from_numpy(ids).to(self._device)
            states = self._model(input_ids=tokens, attention_mask=tokens > 0).last_hidden_state
            summed: Floats = (states.float() * (tokens > 0).unsqueeze(2)).sum(1).cpu().numpy()
        return summed

    @cached_property
    def _model(self) -> Any:
        from transformers import AutoModel

        self.source.file("config.json", self._folder)
        model = AutoModel.from_pretrained(self.source.file("model.safetensors", self._folder).parent)
        return (model.half() if self._device == "cuda" else model).to(self._device).eval()
