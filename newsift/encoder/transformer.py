"""Any sentence-transformers model that needs neither pickles nor code of its own."""

from collections.abc import Sequence
from pathlib import Path

from newsift.errors import ModelError
from newsift.text.terms import Floats

DATA_FILES = ("*.json", "*.txt", "*.model", "*.safetensors")
_PICKLES = ("*.bin", "*.pt", "*.pth", "*.pkl", "*.ckpt")
_OTHER_RUNTIMES = ("onnx", "openvino")


def download(name: str, revision: str | None) -> Path:
    """A folder in the hub's cache, which is named after the commit."""
    from huggingface_hub import snapshot_download

    try:
        return Path(
            snapshot_download(
                name,
                revision=revision,
                allow_patterns=list(DATA_FILES),
                ignore_patterns=[f"{folder}/*" for folder in _OTHER_RUNTIMES],
            )
        )
    except Exception as error:  # the client lets its HTTP library's errors through
        wanted = f"{name}@{revision}" if revision else name
        raise ModelError(
            f"the encoder {wanted} is no folder, and the model hub did not give it ({type(error).__name__})"
        ) from error


class Transformer:
    def __init__(self, folder: Path, device: str) -> None:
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
        except Exception as error:  # its errors share no base class
            raise ModelError(f"cannot load the encoder in {folder}: {error}") from error

    def encode(self, sentences: Sequence[str]) -> Floats:
        vectors: Floats = self._model.encode(list(sentences), show_progress_bar=False)
        return vectors


def _refuse_pickles(folder: Path) -> None:
    """The library falls back on a pickle wherever a module has no safetensors."""
    for path in (path for pattern in _PICKLES for path in folder.rglob(pattern)):
        if path.parent.name not in _OTHER_RUNTIMES and not any(path.parent.glob("model*.safetensors")):
            raise ModelError(f"{path} is a pickle, which can run code; save the encoder as safetensors")
