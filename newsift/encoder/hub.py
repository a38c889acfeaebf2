"""Encoder files, from the model hub at a pinned revision or from a folder that the user names."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from newsift.errors import ModelError

DATA_FILES = ("*.json", "*.txt", "*.model", "*.safetensors")
OTHER_RUNTIMES = ("onnx", "openvino")
_MINILM_SHA256 = {
    "model.safetensors": ["53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"],
    "onnx/model_quantized.onnx": ["afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"],
    # One folder serves both runtimes, and their repositories write the same tokenizer in two ways.
    "tokenizer.json": [
        "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
        "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    ],
}


class HubModel(NamedTuple):
    name: str
    revision: str

    def file(self, name: str, folder: Path | None) -> Path:
        if folder:
            if problem := _problem_with(folder, name):
                raise ModelError(f"encoder_dir: {folder} {problem}; copy it from {self._address}")
            return folder / name
        from huggingface_hub import hf_hub_download

        try:
            # With a commit for its revision, a cached file is returned without any request.
            return Path(hf_hub_download(self.name, name, revision=self.revision))
        except Exception as error:  # the client lets its HTTP library's errors through
            raise ModelError(
                f"cannot download the sentence encoder's {name} ({type(error).__name__}). Copy the files of"
                f" {self._address} to a folder, and name it in NEWSIFT_ENCODER_DIR or the setting encoder_dir"
            ) from error

    @property
    def _address(self) -> str:
        return f"https://huggingface.co/{self.name}/tree/{self.revision}"


def _problem_with(folder: Path, name: str) -> str:
    try:
        with (folder / name).open("rb") as stream:
            found = hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        return f"has no {name} that can be read ({error.strerror})"
    return "" if found in _MINILM_SHA256[name] else f"has a {name} that is damaged or is not MiniLM's"


def download(name: str, revision: str | None) -> Path:
    """A folder in the hub's cache, which is named after the commit."""
    from huggingface_hub import snapshot_download

    try:
        return Path(
            snapshot_download(
                name,
                revision=revision,
                allow_patterns=list(DATA_FILES),
                ignore_patterns=[f"{folder}/*" for folder in OTHER_RUNTIMES],
            )
        )
    except Exception as error:  # the client lets its HTTP library's errors through
        wanted = f"{name}@{revision}" if revision else name
        raise ModelError(
            f"the encoder {wanted} is no folder, and the model hub did not give it ({type(error).__name__})"
        ) from error


MINILM = HubModel("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41")
MINILM_ONNX = HubModel("Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9")
