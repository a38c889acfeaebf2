"""The cross-encoder's starting point: a public NLI model, with its vocabulary cut to what news needs."""

import json
from collections import Counter
from itertools import product
from operator import itemgetter
from pathlib import Path

import Stemmer
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import layer_norm

from newsift.encoder.deberta import EXITS, HEAD_WIDTH, LAYERS, Deberta
from newsift.encoder.pairs import MAX_TOKENS
from recipes.corpora import records

_MODEL = "cross-encoder/nli-deberta-v3-xsmall"
_REVISION = "a150876415327c80daeff35ca6f68f5ed8cf5c24"
_VOCABULARY = 30_000
_CONTROL_TOKENS = 4
_CONTRADICTION, _ENTAILMENT, _NEUTRAL = range(3)


def starting_point(data: Path) -> tuple[Tokenizer, Deberta]:
    path = hf_hub_download(_MODEL, "tokenizer.json", revision=_REVISION)
    layout = json.loads(Path(path).read_text("utf-8"))
    whole = layout["model"]["vocab"]
    kept = _useful_tokens(data, Tokenizer.from_file(path), whole)
    layout["model"]["vocab"] = [(piece, round(score, 3)) for piece, score in itemgetter(*kept)(whole)]
    layout.update(
        added_tokens=[], post_processor=None, padding=None, truncation=None, normalizer={"type": "NFKC"}
    )
    weights = _renamed(load_file(hf_hub_download(_MODEL, "model.safetensors", revision=_REVISION)))
    weights["words.weight"] = weights["words.weight"][kept]
    stem, numbers = Stemmer.Stemmer("english").stemWord, dict[str, int]()
    stems = [stem(piece.lstrip("▁").lower()) for piece, _ in layout["model"]["vocab"]]
    weights["stems"] = torch.tensor([numbers.setdefault(each, len(numbers)) for each in stems])
    network = Deberta(len(kept))
    network.load_state_dict(weights)
    return Tokenizer.from_str(json.dumps(layout)), network


def _useful_tokens(data: Path, tokenizer: Tokenizer, vocabulary: list[tuple[str, float]]) -> list[int]:
    """Those commonest in news and in the model's own corpus, and single letters to spell the others."""
    texts = [
        f"{row['title']} {row['text'][:200]}" for row in records(data, "streams/unlabelled/english")[::2]
    ]
    tokenizer.no_padding()
    counts = Counter(each for text in texts for each in tokenizer.encode(text).ids)
    total = counts.total()

    def use(number: int) -> float:
        piece, log_share = vocabulary[number]
        if number < _CONTROL_TOKENS or (len(piece) == 1 and (piece < "\u0250" or piece in "▁‘’“”–—…€")):
            return 2.0
        return float(counts[number] / total + 2 * 2.718**log_share) if log_share else 0.0

    return sorted(sorted(range(len(vocabulary)), key=use, reverse=True)[:_VOCABULARY])


def _renamed(old: dict[str, Tensor]) -> dict[str, Tensor]:
    old = {name.removeprefix("deberta."): value for name, value in old.items()}
    words = old["embeddings.word_embeddings.weight"]
    new = {"words.weight": words, "matches": torch.zeros_like(words[:4])}

    def take(name: str, *origins: str) -> None:
        new[f"{name}.weight"] = torch.cat([old[f"{each}.weight"] for each in origins]).t()
        new[f"{name}.bias"] = torch.cat([old[f"{each}.bias"] for each in origins])

    take("word_norm", "embeddings.LayerNorm")
    for number, part in product(range(len(EXITS)), ("weight", "bias")):
        take(f"pools.{number}", "pooler.dense")
        rows = old[f"classifier.{part}"]
        told = (rows[_ENTAILMENT] - (rows[_NEUTRAL] + rows[_CONTRADICTION]) / 2) / 3
        new[f"answers.{number}.{part}"] = torch.stack(
            [told, (rows[_NEUTRAL] - rows[_CONTRADICTION] + told) / 6], -1
        )
    norm = (old["encoder.LayerNorm.weight"], old["encoder.LayerNorm.bias"])
    distances = layer_norm(old["encoder.rel_embeddings.weight"], words.shape[1:], *norm, 1e-7)
    later = torch.arange(2 * MAX_TOKENS) - (MAX_TOKENS - 1)
    for number in range(LAYERS):
        name, origin = f"layers.{number}", f"encoder.layer.{number}"
        take(
            f"{name}.attend", *(f"{origin}.attention.self.{each}_proj" for each in ("query", "key", "value"))
        )
        take(f"{name}.merge", f"{origin}.attention.output.dense")
        take(f"{name}.merged_norm", f"{origin}.attention.output.LayerNorm")
        take(f"{name}.widen", f"{origin}.intermediate.dense")
        take(f"{name}.narrow", f"{origin}.output.dense")
        take(f"{name}.norm", f"{origin}.output.LayerNorm")
        for side, places in (("key", -later), ("query", later)):
            projection = f"{origin}.attention.self.{side}_proj"
            table = (
                distances[len(distances) // 2 + places] @ old[f"{projection}.weight"].T
                + old[f"{projection}.bias"]
            )
            new[f"{name}.{side}_distances"] = table.T.reshape(-1, HEAD_WIDTH, len(places))
    return new
