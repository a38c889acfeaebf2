"""MiniLM: in int8 on ONNX Runtime for the CPU, and on torch for the GPU."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from newsift.encoder import hub
from newsift.encoder.onnx_session import open_session
from newsift.encoder.protocol import unit_rows
from newsift.encoder.transformer import Transformer
from newsift.text.terms import Floats

WIDTH = 384
_MAX_TOKENS = 128
_MAX_CHARACTERS = 1500
_BATCH_TOKENS = 512


class OnnxMiniLM:
    """`folder` holds its files, in place of the model hub."""

    def __init__(self, folder: Path | None = None) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(hub.MINILM_ONNX.file("tokenizer.json", folder)))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._session = open_session(hub.MINILM_ONNX.file("onnx/model_quantized.onnx", folder))

    def encode(self, sentences: Sequence[str]) -> Floats:
        tokens = {each: self._tokenizer.encode(each[:_MAX_CHARACTERS]).ids for each in sentences}
        vectors: dict[str, Floats] = {}
        for batch in _batches(tokens):
            ids = np.zeros((len(batch), len(tokens[batch[-1]])), np.int64)
            for row, sentence in zip(ids, batch, strict=True):
                row[: len(tokens[sentence])] = tokens[sentence]
            mask = (ids > 0).astype(np.int64)
            inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0}
            summed = np.einsum("btd,bt->bd", self._session.run(None, inputs)[0], mask.astype(np.float32))
            vectors.update(zip(batch, unit_rows(summed), strict=True))
        return np.array([vectors[sentence] for sentence in sentences], np.float32).reshape(-1, WIDTH)


def _batches(tokens: dict[str, list[int]]) -> Iterator[list[str]]:
    """Sentences of about one length, so that little is padding."""
    batch: list[str] = []
    for sentence in sorted(tokens, key=lambda each: len(tokens[each])):
        if batch and (len(batch) + 1) * len(tokens[sentence]) > _BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(sentence)
    if batch:
        yield batch


class TorchMiniLM(Transformer):
    def __init__(self, folder: Path | None = None, device: str = "cuda") -> None:
        super().__init__(folder or hub.download(*hub.MINILM), device, _MAX_TOKENS)

    def encode(self, sentences: Sequence[str]) -> Floats:
        return unit_rows(super().encode([each[:_MAX_CHARACTERS] for each in sentences]))
