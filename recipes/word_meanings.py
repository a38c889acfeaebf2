"""What a multilingual sentence encoder makes of single words."""

from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from tokenizers import Tokenizer

from newsift.text.terms import Floats

TEACHER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_BATCH = 128


def meanings(words: list[str], kept: Path) -> Floats:
    """One row for each. Only words that the file `kept` lacks are read."""
    known = {}
    if kept.exists():
        with np.load(kept) as stored:
            known = dict(zip(stored["words"].tolist(), stored["vectors"], strict=True))
    if missing := [word for word in dict.fromkeys(words) if word not in known]:
        known |= _read(missing)
        np.savez(kept, words=list(known), vectors=np.array(list(known.values()), np.float16))
    return np.array([known[word] for word in words], np.float16).astype(np.float32)


def piece_meanings(words: list[str]) -> Floats:
    """The sums of their pieces' rows in the teacher's table. These err in other ways than `meanings`."""
    tokenizer = _tokenizer()
    table, space = _table(), tokenizer.token_to_id("▁")
    pieces = ([at for at in tokenizer.encode(word).ids[1:-1] if at != space] for word in words)
    return np.array([table[each].sum(0) for each in pieces])


def as_usually_written(words: list[str]) -> list[str]:
    """Frequency lists are in lower case, and the teacher knows a name or a German noun by its capital."""
    tokenizer = _tokenizer()

    def cost(word: str) -> tuple[int, int]:
        ids = tokenizer.encode(word).ids  # numbered from the commonest
        return len(ids), sum(ids)

    return [min(word, word.capitalize(), key=cost) for word in words]


def _read(words: list[str]) -> dict[str, Floats]:
    import torch

    ids = {word: _tokenizer().encode(word).ids for word in words}
    found = {}
    # Words of one length need no padding.
    for _, alike in groupby(sorted(words, key=lambda word: len(ids[word])), lambda word: len(ids[word])):
        group = list(alike)
        with torch.inference_mode():
            batches = torch.tensor([ids[word] for word in group]).split(_BATCH)
            read = torch.cat([_teacher()(batch).last_hidden_state.mean(1) for batch in batches])
        found |= dict(zip(group, read.numpy(), strict=True))
    return found


@cache
def _tokenizer() -> Tokenizer:
    tokenizer = Tokenizer.from_file(hf_hub_download(TEACHER, "tokenizer.json"))
    tokenizer.no_padding()
    return tokenizer


@cache
def _table() -> Floats:
    with safe_open(hf_hub_download(TEACHER, "model.safetensors"), "np") as weights:
        return weights.get_tensor("embeddings.word_embeddings.weight")


@cache
def _teacher() -> Any:
    import torch
    from transformers import AutoModel

    int8 = {torch.nn.Linear: torch.ao.quantization.per_channel_dynamic_qconfig}
    return torch.ao.quantization.quantize_dynamic(
        AutoModel.from_pretrained(TEACHER).eval(), int8, inplace=True
    )
