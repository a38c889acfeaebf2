"""The gist of an article as one vector, which is much the same in every language."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer, models, pre_tokenizers

from newsift.text.analysis import Analysis
from newsift.text.memo import Memo
from newsift.text.profile import profile
from newsift.text.spelling import normalised, simplified
from newsift.text.terms import Floats

FILE = Path(__file__).with_name("gist-vectors.npz")
WIDTH = 160
LENGTH = 1000
"""A gist is a unit vector times this, in whole numbers, so that products add up exactly in any order."""
_CHARACTERS = 900
_LETTERS = re.compile(r"[^\s\d!-@\[-`{-~\u2010-\u2027«»„、。「」]+")


def tokenizer_of(pieces: list[tuple[str, float]]) -> Tokenizer:
    """Whatever the pieces cannot spell gets the number after the last of them."""
    tokenizer = Tokenizer(models.Unigram([*pieces, ("<unk>", -30.0)], len(pieces)))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    return tokenizer


def pieces_in(text: str, tokenizer: Tokenizer) -> list[int]:
    """Each once."""
    text = text if text.isascii() else simplified(normalised(text))
    return sorted(set(chain.from_iterable(map(_pieces_of_chunk(tokenizer), text.split()))))


@lru_cache(1)
def _pieces_of_chunk(tokenizer: Tokenizer) -> Callable[[str], tuple[int, ...]]:
    cut = tokenizer.model.tokenize
    return Memo[tuple[int, ...]](
        lambda chunk: tuple(
            [piece.id for word in _LETTERS.findall(chunk.lower()) for piece in cut(f"▁{word}")]
        ),
        60_000,
    ).__getitem__


@cache
def _model() -> tuple[Tokenizer, Floats, Floats]:
    with np.load(FILE) as stored:
        pieces = zip(stored["pieces"].tobytes().decode().split("\n"), stored["scores"].tolist(), strict=True)
        return tokenizer_of(list(pieces)), stored["vectors"], stored["scales"].astype(np.float32)


def gist_of(analysis: Analysis) -> Floats:
    """Of its headline and opening. Zeros if they have no known word."""
    found: Floats | None = analysis.derived.get("gist")
    if found is None:
        tokenizer, vectors, scales = _model()
        # An original and its translation should be cut at about the same place.
        length = int(_CHARACTERS / profile(analysis.language).density)
        rows = np.array(pieces_in(f"{analysis.title} {analysis.text[:length]}"[:length], tokenizer), np.intp)
        total = scales[rows] @ vectors[rows].astype(np.float32)
        found = analysis.derived["gist"] = (total * (LENGTH / max(float(total @ total) ** 0.5, 1e-9))).round()
    return found
