"""Any sentence-transformers model that needs neither pickles nor code of its own."""

from collections.abc import Sequence
from pathlib import Path

from newsift.encoder.hub import OTHER_RUNTIMES
from newsift.errors import ModelError
from newsift.text.terms import Floats

_PICKLES = ("*.bin", "*.pt", "*.pth", "*.pkl", "*.ckpt")


class Transformer:
    def __init__(self, folder: Path, device: str, max_tokens: int | None = None) -> None:
        _refuse_pickles(folder)
        try:
            from sentence_transformers import SentenceTransformer
            from transformers.utils import logging

            logging.disable_progress_bar()
            self._model = SentenceTransformer(
                str(folder),
                device=device,
                local_files_only=True,
                trust_remote_code=False,
                model_kwargs={"use_safetensors": True},
            )
            self._model.max_seq_length = max_tokens or self._model.max_seq_length
        except Exception as error:  # its errors share no base class
            raise ModelError(f"cannot load the encoder in {folder}: {error}") from error

    def encode(self, sentences: Sequence[str]) -> Floats:
        vectors: Floats = self._model.encode(list(sentences), show_progress_bar=False)
        return vectors


def _refuse_pickles(folder: Path) -> None:
    """The library falls back on a pickle wherever a module has no safetensors."""
    for path in (path for pattern in _PICKLES for path in folder.rglob(pattern)):
        if path.parent.name not in OTHER_RUNTIMES and not any(path.parent.glob("model*.safetensors")):
            raise ModelError(f"{path} is a pickle, which can run code; save the encoder as safetensors")
