"""The cross-encoder in torch: DeBERTa (He et al. 2021), cut down to short pairs."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, pad
from torch.nn.utils.rnn import pad_sequence

from newsift.encoder.pairs import MAX_TOKENS, PADDING, SEPARATOR

WIDTH = 384
HEAD_WIDTH = 64
LAYERS = 12
FROZEN_LAYERS = 3
"""These stay as they were pretrained. Word matches come in above them."""
_PAIRS_AT_ONCE = 256
EPSILON = 1e-7
SCALE = (3 * HEAD_WIDTH) ** -0.5


class Exit(NamedTuple):
    layers: int
    doubt: tuple[float, float]
    """A pair goes on to the next exit only if its logit lies between these."""


EXITS = (Exit(5, (-2.0, math.inf)), Exit(8, (-1.5, 3.4)), Exit(LAYERS, (0, 0)))


class Dense(nn.Module):
    """Stores its matrix as ONNX does, so that the exported weights keep their names."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(inputs, outputs))
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, values: Tensor) -> Tensor:
        product = values @ self.weight
        return product + self.bias.to(product.dtype)


class Layer(nn.Module):
    key_distances: Tensor
    query_distances: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.attend, self.merge = Dense(WIDTH, 3 * WIDTH), Dense(WIDTH, WIDTH)
        self.widen, self.narrow = Dense(WIDTH, 4 * WIDTH), Dense(4 * WIDTH, WIDTH)
        self.merged_norm, self.norm = nn.LayerNorm(WIDTH, EPSILON), nn.LayerNorm(WIDTH, EPSILON)
        # Projected once. Column `MAX_TOKENS - 1 + n` is for a token that stands n places later.
        for name in ("key_distances", "query_distances"):
            self.register_buffer(name, torch.zeros(WIDTH // HEAD_WIDTH, HEAD_WIDTH, 2 * MAX_TOKENS))

    def forward(self, tokens: Tensor, padding: Tensor, *, only_first: bool) -> Tensor:
        pairs, length, _ = tokens.shape
        parts = self.attend(tokens).view(pairs, length, -1, HEAD_WIDTH).transpose(1, 2)
        queries, keys, values = parts.chunk(3, 1)
        scores = queries @ keys.transpose(2, 3) + _by_distance(queries, self.key_distances)
        scores = scores + _by_distance(keys, self.query_distances).transpose(2, 3)
        heard = ((scores * SCALE + padding).softmax(3) @ values).transpose(1, 2).flatten(2)
        if only_first:
            tokens, heard = tokens[:, :1], heard[:, :1]
        tokens = self.merged_norm(tokens + self.merge(heard))
        result: Tensor = self.norm(tokens + self.narrow(gelu(self.widen(tokens))))
        return result


def _by_distance(tokens: Tensor, distances: Tensor) -> Tensor:
    """Each token's score for the place of each other. Reading rows one short shifts each by its number."""
    pairs, heads, length, _ = tokens.shape
    scores = (tokens @ distances[:, :, MAX_TOKENS - length : MAX_TOKENS + length]).flatten(2)
    return scores[:, :, length - 1 : -1].reshape(pairs, heads, length, -1)[:, :, :, :length]


class Deberta(nn.Module):
    """Gives two logits for a pair: that its claim has been told, and that both are about one event."""

    stems: Tensor

    def __init__(self, vocabulary: int) -> None:
        super().__init__()
        self.words = nn.Embedding(vocabulary, WIDTH)
        self.word_norm = nn.LayerNorm(WIDTH, EPSILON)
        self.register_buffer("stems", torch.zeros(vocabulary, dtype=torch.int32))
        self.matches = nn.Parameter(torch.zeros(4, WIDTH))
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))
        self.pools = nn.ModuleList(Dense(WIDTH, WIDTH) for _ in EXITS)
        self.answers = nn.ModuleList(Dense(WIDTH, 2) for _ in EXITS)

    def forward(self, ids: Tensor) -> Tensor:
        """The logits at every exit, as (pairs, exits, 2)."""
        tokens, firsts = self.word_norm(self.words(ids)), []
        padding = (ids == PADDING).to(tokens.dtype)[:, None, None] * -1e4
        for number, layer in enumerate(self.layers):
            if number == FROZEN_LAYERS:
                tokens = tokens + self.matches[self._match_kinds(ids)]
            tokens = layer(tokens, padding, only_first=number == LAYERS - 1)
            firsts.append(tokens[:, 0])
        heads = zip(EXITS, self.pools, self.answers, strict=True)
        return torch.stack([answer(gelu(pool(firsts[each.layers - 1]))) for each, pool, answer in heads], 1)

    def logits(self, pairs: Sequence[list[int]]) -> list[list[float]]:
        """At the first exit that is sure, as on ONNX Runtime. In batches of about one length."""
        order = torch.tensor([len(ids) for ids in pairs]).argsort(stable=True)
        results = torch.zeros(len(pairs), len(EXITS), 2)
        with torch.no_grad():
            for batch in torch.split(order, _PAIRS_AT_ONCE):
                ids = pad_sequence([torch.tensor(pairs[at]) for at in batch], batch_first=True)
                results[batch] = self(ids.to(self.stems.device)).float().cpu()
        low, high = torch.tensor([each.doubt for each in EXITS]).T
        in_doubt = (low < results[:, :, 0]) & (results[:, :, 0] < high)
        return results[range(len(pairs)), in_doubt.long().argmin(1)].tolist()

    @classmethod
    def from_onnx(cls, path: Path) -> "Deberta":
        """The package holds the weights once, in the ONNX file, and most of them as bytes with scales."""
        import onnx

        arrays = {each.name: onnx.numpy_helper.to_array(each) for each in onnx.load(path).graph.initializer}

        def weights(name: str) -> Tensor:
            values = arrays[name] if name in arrays else arrays[f"{name}_quantized"] * arrays[f"{name}_scale"]
            balance = arrays.get(f"{name}_balance")
            return torch.tensor(values if balance is None else values * balance[:, None])

        network = cls(len(arrays["stems"]))
        network.load_state_dict({name: weights(name) for name in network.state_dict()})
        return network

    def _match_kinds(self, ids: Tensor) -> Tensor:
        """For each token, which side it is on, and whether the other side has its stem."""
        side = (pad((ids == SEPARATOR).long()[:, :-1], (1, 0)).cumsum(1) > 0).long()
        stems = self.stems[ids]
        shared = (stems[:, :, None] == stems[:, None]) & (side[:, :, None] != side[:, None])
        return 2 * side + shared.long().amax(2)
