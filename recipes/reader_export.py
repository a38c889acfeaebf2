"""Writes the cross-encoder as one ONNX graph for one pair, which stops at the first exit that is sure.

It is built by hand, because an export from torch would always run every layer.
"""

from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from newsift.encoder.deberta import (
    EPSILON,
    EXITS,
    FROZEN_LAYERS,
    HEAD_WIDTH,
    LAYERS,
    SCALE,
    WIDTH,
    Deberta,
    Exit,
)
from newsift.encoder.pairs import MAX_TOKENS, SEPARATOR
from recipes.reader_rounding import in_bytes

_FUSED = "com.microsoft"
_HEADS = WIDTH // HEAD_WIDTH


def export(network: Deberta, samples: Sequence[list[int]], path: Path) -> None:
    """`samples` are about a hundred typical pairs, which show where rounding does least harm."""
    graph = _Graph(in_bytes(network, samples))
    main = graph.from_stage(0, graph.embedded())
    main.input.append(helper.make_tensor_value_info("ids", TensorProto.INT64, ["length"]))
    main.initializer.extend(numpy_helper.from_array(values, name) for name, values in graph.arrays.items())
    opsets = [helper.make_opsetid("", 20), helper.make_opsetid(_FUSED, 1)]
    onnx.save(helper.make_model(main, opset_imports=opsets, ir_version=9), path)


class _Graph:
    """The same steps as `Deberta`, with its names for the weights."""

    def __init__(self, arrays: dict[str, np.ndarray]) -> None:
        self.arrays = arrays
        self._nodes: list[onnx.NodeProto] = []
        self._numbers = count()
        length = self._op("Shape", "ids")
        self._in_reach = [self._op(sign, [MAX_TOKENS], length) for sign in ("Sub", "Add")]
        self._shift = self._op("Sub", length, [1])
        self._rows = self._op("Concat", [1, _HEADS], length, [-1], axis=0)
        self._length = length

    def embedded(self) -> str:
        words = self._op("Cast", self._op("Gather", "words.weight_quantized", "ids"), to=TensorProto.FLOAT)
        words = self._op("Mul", words, self._op("Gather", "words.weight_scale", "ids"))
        words = self._op("LayerNormalization", words, "word_norm.weight", "word_norm.bias", epsilon=EPSILON)
        return self._op("Unsqueeze", words, [0])

    def from_stage(self, number: int, tokens: str) -> onnx.GraphProto:
        for at in range(EXITS[number - 1].layers if number else 0, EXITS[number].layers):
            if at == FROZEN_LAYERS:
                tokens = self._op("Add", tokens, self._op("Gather", "matches", self._match_kinds()))
            tokens = self._layer(f"layers.{at}", tokens, only_first=at == LAYERS - 1)
        pooled = self._op("Gelu", self._dense(f"pools.{number}", self._op("Gather", tokens, 0, axis=1)))
        logits = self._op("Reshape", self._dense(f"answers.{number}", pooled), [2])
        if number + 1 < len(EXITS):
            in_doubt = self._in_doubt(self._op("Gather", logits, 0), EXITS[number])
            so_far, self._nodes = self._nodes, []
            further, stop = self.from_stage(number + 1, tokens), self._finished(self._op("Identity", logits))
            self._nodes = so_far
            logits = self._op("If", in_doubt, then_branch=further, else_branch=stop)
        return self._finished(logits)

    def _in_doubt(self, told: str, way_out: Exit) -> str:
        low, high = (np.float32(each) for each in way_out.doubt)
        return self._op("And", self._op("Greater", told, low), self._op("Less", told, high))

    def _layer(self, name: str, tokens: str, *, only_first: bool) -> str:
        parts = self._op("Reshape", self._dense(f"{name}.attend", tokens), [1, -1, 3 * _HEADS, HEAD_WIDTH])
        parts = self._op("Transpose", parts, perm=[0, 2, 1, 3])
        queries, keys, values = (self._cut(parts, [n * _HEADS], [(n + 1) * _HEADS], 1) for n in range(3))
        from_keys = self._op(
            "Transpose", self._by_distance(keys, f"{name}.query_distances"), perm=[0, 1, 3, 2]
        )
        scores = self._op("FusedMatMul", queries, keys, transB=1, alpha=SCALE, domain=_FUSED)
        scores = self._op("Sum", scores, self._by_distance(queries, f"{name}.key_distances"), from_keys)
        if only_first:
            tokens, scores = self._cut(tokens, [0], [1], 1), self._cut(scores, [0], [1], 2)
        heard = self._op(
            "Transpose", self._op("MatMul", self._op("Softmax", scores), values), perm=[0, 2, 1, 3]
        )
        merged = self._dense(f"{name}.merge", self._op("Reshape", heard, [1, -1, WIDTH]))
        tokens = self._added(f"{name}.merged_norm", tokens, merged)
        wide = self._op("Gelu", self._dense(f"{name}.widen", tokens))
        return self._added(f"{name}.norm", tokens, self._dense(f"{name}.narrow", wide))

    def _by_distance(self, tokens: str, name: str) -> str:
        # ONNX Runtime turns the table back into floats once, as it loads.
        table = self._op("Mul", self._op("Cast", f"{name}_quantized", to=TensorProto.FLOAT), f"{name}_scale")
        table = self._cut(table, *self._in_reach, 2)
        scores = self._op("FusedMatMul", tokens, table, alpha=SCALE, domain=_FUSED)
        shifted = self._cut(self._op("Reshape", scores, [1, _HEADS, -1]), self._shift, [-1], 2)
        return self._cut(self._op("Reshape", shifted, self._rows), [0], self._length, 3)

    def _match_kinds(self) -> str:
        def whole(flags: str) -> str:
            return self._op("Cast", flags, to=TensorProto.INT64)

        def alike(values: str) -> str:
            return self._op("Equal", self._op("Unsqueeze", values, [1]), values)

        ended = self._op("CumSum", whole(self._op("Equal", "ids", SEPARATOR)), 0, exclusive=1)
        side = whole(self._op("Greater", ended, 0))
        shared = self._op("And", alike(self._op("Gather", "stems", "ids")), self._op("Not", alike(side)))
        return self._op(
            "Add", self._op("Mul", side, 2), self._op("ReduceMax", whole(shared), [1], keepdims=0)
        )

    def _dense(self, name: str, values: str) -> str:
        weight, bias = f"{name}.weight", f"{name}.bias"
        if weight in self.arrays:
            return self._op("Gemm", values, weight, bias)
        if f"{weight}_balance" in self.arrays:
            values = self._op("Mul", values, f"{weight}_balance")
        inputs = values, f"{weight}_quantized", f"{weight}_scale", "", bias
        return self._op("DynamicQuantizeMatMul", *inputs, domain=_FUSED)

    def _added(self, norm: str, tokens: str, change: str) -> str:
        added = self._op("Add", tokens, change)
        return self._op("LayerNormalization", added, f"{norm}.weight", f"{norm}.bias", epsilon=EPSILON)

    def _cut(self, values: str, start: Any, end: Any, axis: int) -> str:
        return self._op("Slice", values, start, end, [axis])

    def _op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """An input is the name of a value, or a constant."""
        names = [each if isinstance(each, str) else repr(each) for each in inputs]
        self.arrays |= {repr(each): np.array(each) for each in inputs if not isinstance(each, str)}
        result = f"{kind} {next(self._numbers)}"
        self._nodes.append(helper.make_node(kind, names, [result], **attributes))
        return result

    def _finished(self, logits: str) -> onnx.GraphProto:
        nodes, self._nodes = self._nodes, []
        output = helper.make_tensor_value_info(logits, TensorProto.FLOAT, [2])
        return helper.make_graph(nodes, logits, [], [output])
