"""Writes the cross-encoder as one ONNX file, with a byte for each weight."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor

from newsift.encoder.deberta import Deberta, Dense

_VOCABULARY_TABLE = "words.weight"
_WITH_OUTLIERS = ("attend", "widen", "narrow")
_BALANCE = 0.65
"""How much of an input's size moves into its weights, as an exponent."""
_LARGEST_WEIGHT = 64
_DAMPING = 0.01


def export(network: Deberta, samples: Sequence[list[int]], path: Path) -> None:
    """`samples` are about a hundred typical pairs, which show where rounding does least harm."""
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(),
            (torch.tensor([[1, 9, 8, 2, 7, 2]]),),
            path,
            input_names=["ids"],
            dynamic_axes={"ids": {1: "length"}},
            do_constant_folding=False,
            opset_version=20,
            dynamo=False,
        )
    model, inputs, weights = onnx.load(path), _inputs(network, samples), dict[str, Tensor]()
    for table in [each for each in model.graph.initializer if each.name in inputs]:
        name = table.name
        weights[name] = torch.tensor(numpy_helper.to_array(table))
        if name.removesuffix(".weight").endswith(_WITH_OUTLIERS):
            balance = _balanced(model.graph, name, inputs[name], weights[name])
            inputs[name], weights[name] = inputs[name] * balance, weights[name] / balance[:, None]
            table.CopyFrom(numpy_helper.from_array(weights[name].numpy(), name))
    # Seven bits, because a CPU without VNNI overflows on eight.
    quantize_dynamic(model, path, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True)
    model = onnx.load(path)
    tables = {each.name: each for each in model.graph.initializer}
    for name, weight in weights.items():
        steps = weight / torch.tensor(numpy_helper.to_array(tables[f"{name}_scale"]))
        rounded = _rounded(steps, inputs[name]).numpy().astype(np.int8)
        tables[f"{name}_quantized"].CopyFrom(numpy_helper.from_array(rounded, f"{name}_quantized"))
    for name, table in tables.items():
        if name.endswith(("_distances", _VOCABULARY_TABLE)):
            _as_bytes(model.graph, table)
    del model.graph.value_info[:]
    onnx.save(model, path)


def _inputs(network: Deberta, samples: Sequence[list[int]]) -> dict[str, Tensor]:
    """What each large matrix of the layers is multiplied with. The last layer's are too few to learn from."""
    seen: dict[str, list[Tensor]] = defaultdict(list)
    hooks = [
        module.register_forward_pre_hook(lambda _, given, name=name: seen[name].append(given[0][0]))
        for name, module in network.layers.named_modules(prefix="layers")
        if isinstance(module, Dense)
    ]
    with torch.no_grad():
        for ids in samples:
            network(torch.tensor([ids]))
    for hook in hooks:
        hook.remove()
    return {f"{name}.weight": torch.cat(rows) for name, rows in seen.items() if len(rows[0]) > 1}


def _balanced(graph: onnx.GraphProto, name: str, inputs: Tensor, weight: Tensor) -> Tensor:
    """Scales down the few huge inputs that would leave a byte no room for the rest (Xiao et al. 2023)."""
    sizes = inputs.abs().amax(0)
    balance = weight.abs().amax(1) ** (1 - _BALANCE) / sizes.clamp(sizes.median()) ** _BALANCE
    at, product = next((at, node) for at, node in enumerate(graph.node) if name in node.input)
    scaling = helper.make_node("Mul", [product.input[0], f"{name}_balance"], [f"{name}_input"])
    product.input[0] = f"{name}_input"
    graph.node.insert(at, scaling)
    graph.initializer.append(numpy_helper.from_array(balance.numpy(), f"{name}_balance"))
    return balance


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


def _as_bytes(graph: onnx.GraphProto, table: onnx.TensorProto) -> None:
    """ONNX Runtime turns such a table back into floats once, as it loads."""
    name, values = table.name, numpy_helper.to_array(table)
    scale = np.abs(values).max(1, keepdims=True).clip(1e-9) / 127
    graph.initializer.remove(table)
    graph.initializer.append(
        numpy_helper.from_array((values / scale).round().astype(np.int8), f"{name}_quantized")
    )
    graph.initializer.append(numpy_helper.from_array(scale, f"{name}_scale"))
    graph.node.insert(0, helper.make_node("Mul", [f"{name}_float", f"{name}_scale"], [name]))
    graph.node.insert(
        0, helper.make_node("Cast", [f"{name}_quantized"], [f"{name}_float"], to=TensorProto.FLOAT)
    )
