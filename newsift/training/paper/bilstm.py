"""Trains the BiLSTM to tell entailment, contradiction and neither apart (the paper's section 3.1)."""

from collections.abc import Callable, Collection, Sequence
from copy import deepcopy
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
import wordfreq
from torch import Tensor, nn

from newsift.encoder.bilstm import SPARE_ROWS, BiLstm, words_of
from newsift.encoder.static import WIDTH, term_vectors
from newsift.errors import InputError
from newsift.filter.novelty_filter import in_batches
from newsift.text.terms import Floats, terms_of
from newsift.training.paper.nli_pairs import LABELS, NliPair, Splits

Say = Callable[[str], None]

_BATCH_SIZE = 64
_HIDDEN = 512
_COMMON_WORDS = 30_000
"""News has many words that the training pairs lack, so this many common ones are kept as well."""
_LENGTH = 5.0
"""About that of a GloVe vector."""


def pair_features(p: Tensor, h: Tensor) -> Tensor:
    """Equation 1."""
    return torch.cat([p, h, (p - h).abs(), p * h], 1)


class _Classifier(nn.Module):
    def __init__(self, encoder: BiLstm) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = nn.Sequential(
            nn.Linear(4 * encoder.width, _HIDDEN), nn.ReLU(), nn.Dropout(0.1), nn.Linear(_HIDDEN, len(LABELS))
        )

    def forward(self, pairs: Sequence[NliPair]) -> tuple[Tensor, Tensor]:
        """Logits and labels."""
        p, h = self.encoder([pair.premise for pair in pairs] + [pair.hypothesis for pair in pairs]).chunk(2)
        return self.head(pair_features(p, h)), torch.tensor([pair.label for pair in pairs], device=p.device)

    def score(self, pairs: Sequence[NliPair]) -> dict[str, float]:
        self.eval()
        with torch.inference_mode():
            answers = map(self, in_batches(pairs))
            right = sum(int((logits.argmax(1) == labels).sum()) for logits, labels in answers)
        return {"pairs": len(pairs), "accuracy": round(right / len(pairs), 4)}


def train_bilstm(
    splits: Splits, out: Path, width: int, epochs: int, table: Path | None, seed: int, device: str, say: Say
) -> dict[str, Any]:
    """Saves the encoder of the epoch that did best on the development pairs. `table` holds word vectors."""
    torch.manual_seed(seed)
    random, pairs = Random(seed), splits.train
    needed = {word for pair in pairs for sentence in pair[:2] for word in words_of(sentence)}
    vocabulary, vectors = word_vectors(needed, table, seed)
    model = _Classifier(BiLstm(vocabulary, vectors, width)).to(device)
    weights = [each for each in model.parameters() if each.requires_grad]
    optimiser = torch.optim.Adam(weights, lr=2e-3, fused=True)
    steps = -(-len(pairs) // _BATCH_SIZE)
    annealing = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, steps * epochs)
    say(f"Training a {width}-wide BiLSTM on {len(pairs):,} pairs, on {device}")
    best_epoch, best_dev, best_state = 0, {"accuracy": -1.0}, {}
    for epoch in range(1, epochs + 1):
        model.train()
        for step, batch in enumerate(in_batches(random.sample(pairs, len(pairs)), _BATCH_SIZE), 1):
            optimiser.zero_grad()
            torch.autograd.backward(nn.functional.cross_entropy(*model(batch)))
            nn.utils.clip_grad_norm_(weights, 5)
            optimiser.step()
            annealing.step()
            if step % 200 == 0:
                say(f"epoch {epoch} of {epochs}: batch {step:,} of {steps:,}")
        dev = model.score(splits.dev)
        say(f"epoch {epoch} of {epochs}: accuracy {dev['accuracy']:.3f} on the development pairs")
        if dev["accuracy"] > best_dev["accuracy"]:
            best_epoch, best_dev, best_state = epoch, dev, deepcopy(model.state_dict())
    model.load_state_dict(best_state)
    model.encoder.save(out)
    return {
        "width": width,
        "parameters": sum(each.numel() for each in model.encoder.lstm.parameters()),
        "words": len(vocabulary),
        "pairs": len(pairs),
        "best_epoch": best_epoch,
        "dev": best_dev,
        "test": {name: model.score(each) for name, each in splits.test.items()},
    }


def word_vectors(needed: Collection[str], file: Path | None, seed: int) -> tuple[list[str], Floats]:
    """A vocabulary, and a row for each of its words and each spare row."""
    random = np.random.default_rng(seed)
    known = _from_file(file, needed) if file else _shipped(needed, random)
    table = np.array(list(known.values()), np.float32)
    spare = random.normal(0, table.std(), (SPARE_ROWS, table.shape[1]))
    return list(known), np.concatenate([table, spare], dtype=np.float32)


def _shipped(needed: Collection[str], random: np.random.Generator) -> dict[str, Floats]:
    """The static vectors leave out function words and punctuation, which get random ones."""
    known = {}
    for word in sorted({*needed, *wordfreq.top_n_list("en", _COMMON_WORDS, "small")}):
        if terms := terms_of(word):
            known[word] = term_vectors(np.array(terms[:1]))[0] * np.float32(_LENGTH)
        else:
            known[word] = random.normal(0, _LENGTH / WIDTH**0.5, WIDTH).astype(np.float32)
    return known


def _from_file(file: Path, needed: Collection[str]) -> dict[str, Floats]:
    """GloVe's and fastText's text format: a word and its numbers on each line, commonest first."""
    known: dict[str, Floats] = {}
    width = 0
    with file.open(encoding="utf-8", errors="replace", newline="\n") as lines:
        for number, line in enumerate(lines, 1):
            word, _, numbers = line.partition(" ")
            if number == 1 and word.isdigit() and numbers.strip().isdigit():
                continue  # fastText's count and width
            if numbers and word not in known and (number <= _COMMON_WORDS or word in needed):
                width = width or len(numbers.split())
                try:
                    # From the end, since a few of GloVe's words hold spaces.
                    known[word] = np.array(numbers.split()[-width:], np.float32).reshape(width)
                except ValueError as error:
                    raise InputError(f"{file}:{number}: expected a word and {width} numbers") from error
    if not known:
        raise InputError(f"{file}: it holds no word vector")
    return known
