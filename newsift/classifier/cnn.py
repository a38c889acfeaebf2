"""The paper's CNN, in torch. It reads sentence rows to judge novelty, and word rows to find changed facts."""

import logging
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from newsift.text.terms import Floats

_FILTER_WIDTHS = (1, 3, 5)
_ROWS_AT_ONCE = 16_384


class Cnn(nn.Module):
    """Convolutions of widths 1, 3 and 5, max and average pooling, dropout and one linear layer."""

    def __init__(self, row_width: int, filters: int = 100, dropout: float = 0.25) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(
            nn.Conv1d(row_width, filters, width, padding=width // 2) for width in _FILTER_WIDTHS
        )
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(2 * filters * len(_FILTER_WIDTHS), 1)

    def forward(self, rows: Tensor, mask: Tensor) -> Tensor:
        """Logits for `rows` of shape (cases, rows, columns); `mask` is 0 on the padding, which is zeros."""
        columns = rows.transpose(1, 2)
        maps = torch.cat([each(columns) for each in self.convolutions], 1).relu() * mask.unsqueeze(1)
        pooled = torch.cat([maps.amax(2), maps.sum(2) / mask.sum(1, keepdim=True)], 1)
        logits: Tensor = self.output(self.dropout(pooled)).squeeze(1)
        return logits

    def logits(self, cases: Sequence[Floats]) -> Floats:
        self.eval()
        weight = self.output.weight
        results = np.zeros(len(cases), np.float32)
        order = sorted(range(len(cases)), key=lambda at: -len(cases[at]))
        with torch.inference_mode():
            while order:
                count = max(1, _ROWS_AT_ONCE // len(cases[order[0]]))
                batch, order = order[:count], order[count:]
                inputs = (torch.from_numpy(each).to(weight) for each in padded([cases[at] for at in batch]))
                results[batch] = self(*inputs).float().cpu().numpy()
        return results

    def save(self, stem: Path) -> None:
        """Writes STEM.npz for torch and STEM.onnx for serving. Neither is a pickle."""
        self.cpu().eval()
        arrays = {name: value.numpy() for name, value in self.state_dict().items()}
        np.savez(stem.with_suffix(".npz"), allow_pickle=False, **arrays)
        example = (torch.zeros(2, 7, arrays["convolutions.0.weight"].shape[1]), torch.ones(2, 7))
        axes = {0: "cases", 1: "length"}
        logging.getLogger("torch.onnx").setLevel(logging.ERROR)
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                self, example, input_names=["rows", "mask"], dynamic_shapes=(axes, axes), verbose=False
            )
        assert program is not None
        for node in program.model.graph:
            node.metadata_props.clear()  # stack traces, with the paths of the machine that trained it
        program.save(stem.with_suffix(".onnx"), external_data=False)

    @classmethod
    def load(cls, stem: Path) -> "Cnn":
        with np.load(stem.with_suffix(".npz")) as stored:
            weights = {name: torch.from_numpy(stored[name]) for name in stored}
        filters, row_width, _ = weights["convolutions.0.weight"].shape
        network = cls(row_width, filters)
        network.load_state_dict(weights)
        return network.eval()


def padded(cases: Sequence[Floats]) -> tuple[Floats, Floats]:
    """The cases as one array, and a mask that is 1 on their own rows."""
    rows = np.zeros((len(cases), max(map(len, cases)), cases[0].shape[1]), np.float32)
    mask = np.zeros(rows.shape[:2], np.float32)
    for at, case in enumerate(cases):
        rows[at, : len(case)] = case
        mask[at, : len(case)] = 1
    return rows, mask
