"""Rounds the cross-encoder's weights to a byte each, with little harm."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from newsift.encoder.deberta import Deberta, Dense

_WITH_OUTLIERS = ("attend.weight", "widen.weight", "narrow.weight")
_BALANCE = 0.65
"""How much of an input's size moves into its weights, as an exponent."""
_LARGEST_WEIGHT = 64
"""Seven bits, because a CPU without VNNI overflows on eight."""
_DAMPING = 0.01


def in_bytes(network: Deberta, samples: Sequence[list[int]]) -> dict[str, np.ndarray]:
    """A large table NAME becomes NAME_quantized, NAME_scale and, for some, NAME_balance."""
    inputs, arrays = _inputs(network, samples), {}
    for name, weight in network.state_dict().items():
        if name in inputs:
            arrays |= _matrix(name, weight, inputs[name])
        elif name.endswith(("_distances", "words.weight")):
            scale = weight.abs().amax(1, keepdim=True).clip(1e-9) / 127
            arrays |= {f"{name}_quantized": (weight / scale).round().char(), f"{name}_scale": scale}
        else:
            arrays[name] = weight
    return {name: values.contiguous().numpy() for name, values in arrays.items()}


def _inputs(network: Deberta, samples: Sequence[list[int]]) -> dict[str, Tensor]:
    """What each large matrix is multiplied with."""
    seen: dict[str, list[Tensor]] = defaultdict(list)
    hooks = [
        module.register_forward_pre_hook(
            lambda _, given, name=name: seen[name].append(given[0].flatten(0, -2))
        )
        for name, module in network.named_modules()
        if isinstance(module, Dense) and not name.startswith("answers")
    ]
    with torch.no_grad():
        for ids in samples:
            network(torch.tensor([ids]))
    for hook in hooks:
        hook.remove()
    return {f"{name}.weight": torch.cat(rows) for name, rows in seen.items()}


def _matrix(name: str, weight: Tensor, inputs: Tensor) -> dict[str, Tensor]:
    arrays = {}
    if name.endswith(_WITH_OUTLIERS):
        # Scales down the few huge inputs that would leave a byte no room for the rest (Xiao et al. 2023).
        sizes = inputs.abs().amax(0)
        balance = weight.abs().amax(1) ** (1 - _BALANCE) / sizes.clamp(sizes.median()) ** _BALANCE
        inputs, weight, arrays[f"{name}_balance"] = inputs * balance, weight / balance[:, None], balance
    scale = weight.abs().amax(0).clip(1e-9) / _LARGEST_WEIGHT
    # What is multiplied with the first token alone has too few inputs to learn from.
    rounded = _rounded(weight / scale, inputs) if len(inputs) > 2 * len(weight) else (weight / scale).round()
    return arrays | {f"{name}_quantized": rounded.char(), f"{name}_scale": scale}


def _rounded(weight: Tensor, inputs: Tensor) -> Tensor:
    """Row by row, while the later rows make up for each one's error (Frantar et al. 2023)."""
    products = (inputs.T @ inputs).double()
    products += _DAMPING * products.diagonal().mean() * torch.eye(len(products))
    spread = torch.linalg.cholesky(products.inverse(), upper=True).float()
    rounded, errors = torch.zeros_like(weight), torch.zeros_like(weight)
    for at in range(len(weight)):
        row = weight[at] - spread[:at, at] @ errors[:at]
        rounded[at] = row.round().clamp(-_LARGEST_WEIGHT, _LARGEST_WEIGHT)
        errors[at] = (row - rounded[at]) / spread[at, at]
    return rounded
