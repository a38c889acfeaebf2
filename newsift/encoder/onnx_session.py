"""ONNX Runtime, set up for short calls between stretches of Python."""

from pathlib import Path
from typing import Any

from newsift.errors import ModelError


def open_session(path: Path, *, threads: int = 0) -> Any:
    """`threads` of 0 means every core."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # its errors share no base class
        raise ModelError(f"cannot load the model {path}: {error}") from error
