"""The paper's sentence encoder: a bidirectional LSTM over frozen word vectors, max-pooled."""

import re
import zlib
from collections.abc import Sequence
from pathlib import Path
from zipfile import BadZipFile

import msgspec
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

from newsift.encoder.protocol import BILSTM_MANIFEST
from newsift.errors import ModelError
from newsift.text.terms import Floats

ENCODER_FORMAT = 1
SPARE_ROWS = 1021
"""Random vectors after those of the vocabulary, shared out among unknown words."""

_WEIGHTS = "bilstm.npz"
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+|\S")
_MAX_WORDS = 128
_SENTENCES_AT_ONCE = 128


def words_of(sentence: str) -> list[str]:
    return _WORD.findall(sentence[: _MAX_WORDS * 20].lower())[:_MAX_WORDS] or ["."]


class BiLstm(nn.Module):
    def __init__(self, vocabulary: Sequence[str], vectors: Floats, width: int) -> None:
        """`vectors` has a row for each word and then the spare rows. Each direction gets half of `width`."""
        super().__init__()
        self.width = width
        self._rows = {word: row for row, word in enumerate(vocabulary)}
        self.words = nn.Embedding.from_pretrained(torch.from_numpy(vectors))  # type: ignore[no-untyped-call]
        self.lstm = nn.LSTM(vectors.shape[1], width // 2, bidirectional=True)

    def forward(self, sentences: Sequence[str]) -> Tensor:
        ids = [torch.tensor([self._row(word) for word in words_of(sentence)]) for sentence in sentences]
        embedded = self.words(pad_sequence(ids).to(self.words.weight.device))
        states, _ = self.lstm(pack_padded_sequence(embedded, list(map(len, ids)), enforce_sorted=False))
        return pad_packed_sequence(states, padding_value=-1)[0].amax(0)  # no state is below -1

    def encode(self, sentences: Sequence[str]) -> Floats:
        with torch.inference_mode():
            starts = range(0, len(sentences), _SENTENCES_AT_ONCE)
            return torch.cat([self(sentences[at : at + _SENTENCES_AT_ONCE]) for at in starts]).cpu().numpy()

    def save(self, folder: Path) -> None:
        arrays = {name: value.cpu().numpy() for name, value in self.state_dict().items()}
        np.savez(folder / _WEIGHTS, allow_pickle=False, **arrays)
        manifest = {"format": ENCODER_FORMAT, "width": self.width, "vocabulary": list(self._rows)}
        (folder / BILSTM_MANIFEST).write_bytes(msgspec.json.encode(manifest) + b"\n")

    @classmethod
    def load(cls, folder: Path) -> "BiLstm":
        try:
            manifest = msgspec.json.decode((folder / BILSTM_MANIFEST).read_bytes(), type=dict)
            if (found := manifest.get("format")) != ENCODER_FORMAT:
                raise ModelError(f"{folder} has encoder format {found}; this newsift reads {ENCODER_FORMAT}")
            with np.load(folder / _WEIGHTS) as stored:
                arrays = dict(stored)
            encoder = cls(manifest["vocabulary"], arrays["words.weight"], manifest["width"])
            encoder.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})
        except (OSError, EOFError, ValueError, KeyError, RuntimeError, BadZipFile) as error:
            raise ModelError(f"the encoder in {folder} is damaged: {error}") from error
        return encoder.eval()

    def _row(self, word: str) -> int:
        row = self._rows.get(word)
        return len(self._rows) + zlib.crc32(word.encode()) % SPARE_ROWS if row is None else row
