"""What a text keeps in any language: its gist as one vector, its figures, and the sound of its names."""

import re
import unicodedata
import zlib
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import regex
from numpy.typing import NDArray
from tokenizers import Tokenizer, models, pre_tokenizers

from newsift.text.memo import Memo, flattened
from newsift.text.spelling import normalised, simplified
from newsift.text.terms import Floats

FILE = Path(__file__).with_name("gist-vectors.npz")
WIDTH = 160
LENGTH = 1000
"""A gist is a unit vector times this, in whole numbers, so that products add up exactly in any order."""
_LETTERS = re.compile(r"[^\s\d!-@\[-`{-~\u2010-\u2027«»„、。「」]+")
_NAME_OR_FIGURE = regex.compile(r"(?<=[\w,:] |\p{Lo})\p{Lu}\p{L}{2,12}|\d{2,}")
_ALIKE = str.maketrans("cqwz", "kkvs")
_NO_CONSONANT = regex.compile(r"[^bdfgklmnprstvx]|(?<=(.))\1")


def tokenizer_of(pieces: list[tuple[str, float]]) -> Tokenizer:
    """Whatever the pieces cannot spell gets the number after the last of them."""
    tokenizer = Tokenizer(models.Unigram([*pieces, ("<unk>", -30.0)], len(pieces)))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    return tokenizer


def pieces_in(text: str, tokenizer: Tokenizer) -> list[int]:
    """Each once."""
    text = text if text.isascii() else simplified(normalised(text))
    return sorted(set(flattened(map(_pieces_of_chunk(tokenizer), text.split()))))


@lru_cache(1)
def _pieces_of_chunk(tokenizer: Tokenizer) -> Callable[[str], tuple[int, ...]]:
    def pieces_of(chunk: str) -> tuple[int, ...]:
        return tuple([piece.id for word in _LETTERS.findall(chunk.lower()) for piece in cut(f"▁{word}")])

    cut = tokenizer.model.tokenize
    return Memo(pieces_of).__getitem__


@cache
def _model() -> tuple[Tokenizer, NDArray[np.int8], Floats]:
    with np.load(FILE) as stored:
        pieces = zip(stored["pieces"].tobytes().decode().split("\n"), stored["scores"].tolist(), strict=True)
        vectors = np.frombuffer(zlib.decompress(stored["vectors"]), np.int8).reshape(-1, WIDTH)
        return tokenizer_of(list(pieces)), vectors, stored["scales"].astype(np.float32)


def gist_of(text: str) -> Floats:
    """Zeros if it has no known word."""
    tokenizer, vectors, scales = _model()
    rows = np.array(pieces_in(text, tokenizer), np.intp)
    total: Floats = scales[rows] @ vectors[rows].astype(np.float32)
    return (total * np.float32(LENGTH / max(float(total @ total) ** 0.5, 1e-9))).round()


def names_in(text: str) -> frozenset[str]:
    """Its figures and the consonants of its names."""
    return frozenset(filter(None, map(_skeleton, _NAME_OR_FIGURE.findall(text))))


@lru_cache(20_000)
def _skeleton(word: str) -> str:
    """The same for Trump and Трамп, or Macedonia and Makedonija."""
    if word.isdigit():
        return word
    from wordfreq.transliterate import transliterate  # slow to import

    latin = transliterate("sr-Latn", word.lower())  # type: ignore[arg-type]
    consonants = _NO_CONSONANT.sub("", unicodedata.normalize("NFD", latin).translate(_ALIKE))
    return consonants[:3] if len(consonants) > 1 else ""
