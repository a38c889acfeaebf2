"""Writes the cross-encoder as one ONNX file, with a byte for each weight."""

import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic

from newsift.encoder.deberta import Deberta

_VOCABULARY_TABLE = "words.weight"


def export(network: Deberta, path: Path) -> None:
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
    # Seven bits, because a CPU without VNNI overflows on eight.
    quantize_dynamic(path, path, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True)
    model = onnx.load(path)
    for table in [
        each for each in model.graph.initializer if each.name.endswith(("_distances", _VOCABULARY_TABLE))
    ]:
        _as_bytes(model.graph, table)
    del model.graph.value_info[:]
    onnx.save(model, path)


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
