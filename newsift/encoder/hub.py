"""Encoder files, from the model hub at a pinned revision or from a folder that the user names."""

from pathlib import Path
from typing import NamedTuple

from newsift.errors import ModelError

DATA_FILES = ("*.json", "*.txt", "*.model", "*.safetensors")
OTHER_RUNTIMES = ("onnx", "openvino")


class HubModel(NamedTuple):
    name: str
    revision: str

    def file(self, name: str, folder: Path | None) -> Path:
        if folder:
            if not (folder / name).is_file():
                raise ModelError(f"encoder_dir: {folder} has no {name}; copy it from {self._address}")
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
