"""Which device the models and the memory run on."""

from importlib.util import find_spec
from shutil import which

from newsift.errors import ConfigError


def resolve_device(wanted: str) -> str:
    """`cpu` or `cuda`."""
    # Importing torch takes seconds, so `auto` looks for NVIDIA's driver first.
    if wanted == "cpu" or (wanted == "auto" and not which("nvidia-smi")):
        return "cpu"
    if not find_spec("torch"):
        missing = "torch is not installed (run `make gpu`)"
    else:
        import torch

        if torch.cuda.is_available():
            return "cuda"
        missing = "torch finds no CUDA GPU on this machine"
    if wanted == "cuda":
        raise ConfigError(f"the device cuda was asked for, but {missing}; use --device cpu or auto")
    return "cpu"
