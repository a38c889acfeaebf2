"""Encoders by name."""

from pathlib import Path

from newsift.encoder.minilm import OnnxMiniLM, TorchMiniLM
from newsift.encoder.protocol import Encoder
from newsift.errors import ModelError

MINILM = "minilm"


def open_encoder(name: str, folder: Path | None, torch_device: str | None) -> Encoder:
    """`folder` holds MiniLM's files in place of the model hub. Without `torch_device`, MiniLM runs on ONNX."""
    if name == MINILM:
        return TorchMiniLM(folder, torch_device) if torch_device else OnnxMiniLM(folder)
    raise ModelError(f"unknown encoder {name!r}")
