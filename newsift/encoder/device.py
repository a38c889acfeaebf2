"""Which device the models and the memory run on, and what is wrong with the GPU if it cannot be used."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from shutil import which

from newsift.errors import ConfigError, DeviceError

# torch has one class for all of these, so only its words tell them apart.
_CAUSES = {
    "too old": "the NVIDIA driver is too old for this torch",
    "no NVIDIA driver": "there is no CUDA GPU, or its driver is not installed",
    "No CUDA GPUs": "there is no CUDA GPU that this process may use",
    "not compiled with CUDA": "this torch was built without CUDA",
}

_log = logging.getLogger(__name__)


def resolve_device(wanted: str) -> str:
    """`cpu` or `cuda`."""
    # Importing torch takes seconds, so `auto` looks for NVIDIA's driver first.
    if wanted == "cpu" or (wanted == "auto" and not (which("nvidia-smi") and find_spec("torch"))):
        return "cpu"
    if not (fault := cuda_fault()):
        return "cuda"
    if wanted == "cuda":
        raise ConfigError(f"the device cuda was asked for, but {fault}; use --device cpu or auto")
    _log.warning("The CPU is used, because %s", fault)
    return "cpu"


def cuda_fault() -> str:
    """Empty if the GPU can compute. `torch.cuda.is_available` neither tries that nor says why not."""
    if not find_spec("torch"):
        return "torch is not installed (run `make gpu`)"
    try:
        import torch

        square = torch.ones(8, 8).half().cuda()
        (square @ square).sum().item()
    except Exception as error:  # from the loader, the driver or a kernel; they share no base class
        cause = next((cause for words, cause in _CAUSES.items() if words in str(error)), "a CUDA call failed")
        return f"{cause} ({_first_line(error)})"
    return ""


@contextmanager
def gpu_failures_named(device: str) -> Iterator[None]:
    """A failed GPU seldom recovers within a process, so going on would deliver every article unjudged."""
    try:
        yield
    except RuntimeError as error:  # how torch and FAISS report every CUDA error
        if device != "cuda" or isinstance(error, RecursionError):
            raise
        raise DeviceError(
            f"the GPU failed ({_first_line(error)}). The articles in hand were not judged, and none is"
            " marked as read. Run `newsift doctor --device cuda`, or go on with --device cpu"
        ) from error


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
