"""MiniLM: in int8 on ONNX Runtime for the CPU, and on torch for the GPU."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from newsift.encoder import hub
from newsift.encoder.onnx_session import open_session
from newsift.encoder.protocol import unit_rows
from newsift.encoder.transformer import Transformer
from newsift.text.terms import Floats

WIDTH = 384
_MAX_TOKENS = 128
_MAX_CHARACTERS = 1500


class OnnxMiniLM:
    """`folder` holds its files, in place of the model hub."""

    def __init__(self, folder: Path | None = None) -> None:
        self._tokenizer = Tokenizer.from_file(str(hub.MINILM_ONNX.file("tokenizer.json", folder)))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._session = open_session(hub.MINILM_ONNX.file("onnx/model_quantized.onnx", folder))

    def encode(self, sentences: Sequence[str]) -> Floats:
        return unit_rows(np.array(list(map(self._summed, sentences)), np.float32).reshape(-1, WIDTH))

    def _summed(self, sentence: str) -> Any:
        """One at a time: int8 scales are taken over a whole batch, so a vector would depend on others."""
        ids = np.array([self._tokenizer.encode(sentence[:_MAX_CHARACTERS]).ids])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return self._session.run(None, inputs)[0][0].sum(0)


class TorchMiniLM(Transformer):
    def __init__(self, folder: Path | None = None, device: str = "cuda") -> None:
        for name in ("tokenizer.json", "model.safetensors") if folder else ():
            hub.MINILM.file(name, folder)
        super().__init__(folder or hub.download(*hub.MINILM), device, _MAX_TOKENS)

    def encode(self, sentences: Sequence[str]) -> Floats:
        return unit_rows(super().encode([each[:_MAX_CHARACTERS] for each in sentences]))
