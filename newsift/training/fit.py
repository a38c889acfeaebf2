"""The one training loop for every CNN."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from newsift.classifier.cnn import Cnn, padded
from newsift.text.terms import Floats


class Example(NamedTuple):
    rows: Floats
    label: float
    """From 0 to 1; a teacher's label may lie between."""
    event: str
    weight: float = 1.0


class Schedule(NamedTuple):
    """The defaults are the paper's."""

    epochs: int = 250
    learning_rate: float = 2e-4
    filters: int = 100
    batch_size: int = 32
    weight_decay: float = 0.0
    anneal: bool = False
    """Whether the learning rate falls to zero, which makes the result depend less on the seed."""


def fit(
    examples: Sequence[Example],
    schedule: Schedule,
    seed: int,
    *,
    start: Cnn | None = None,
    device: str = "cpu",
    on_epoch: Callable[[int, float], None] | None = None,
) -> Cnn:
    """`start` is trained further, in place. `on_epoch` gets each epoch's number and mean loss."""
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    network = (start or Cnn(examples[0].rows.shape[1], schedule.filters)).to(device).train()
    optimiser = torch.optim.AdamW(
        network.parameters(), schedule.learning_rate, weight_decay=schedule.weight_decay, fused=True
    )
    lengths = np.array([len(example.rows) for example in examples])
    targets = torch.tensor(
        [[each.label, each.weight] for each in examples], dtype=torch.float32, device=device
    )
    targets[:, 1] /= targets[:, 1].mean()
    for epoch in range(schedule.epochs):
        # Cases of about one length share a batch, so that little of it is padding.
        order = np.argsort(lengths * random.uniform(0.7, 1.3, len(lengths)))
        batches = np.array_split(order, -(-len(order) // schedule.batch_size))
        total = 0.0
        for step, at in enumerate(random.permutation(len(batches))):
            if schedule.anneal:
                done = (epoch + step / len(batches)) / schedule.epochs
                optimiser.param_groups[0]["lr"] = schedule.learning_rate * (1 - done)
            inputs = (
                torch.from_numpy(each).to(device) for each in padded([examples[n].rows for n in batches[at]])
            )
            labels, weights = targets[batches[at]].T
            loss = binary_cross_entropy_with_logits(network(*inputs), labels, weights)
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            optimiser.step()
            total += loss.item() / len(batches)
        if on_epoch:
            on_epoch(epoch + 1, total)
    return network.eval()
