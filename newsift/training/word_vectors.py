"""The frozen word vectors under the BiLSTM."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import wordfreq

from newsift.encoder.bilstm import SPARE_ROWS
from newsift.encoder.static import WIDTH, static_vectors
from newsift.errors import InputError
from newsift.text.terms import Floats, terms_of

_COMMON_WORDS = 30_000
"""News has many words that the training pairs lack, so this many common ones are kept as well."""
_LENGTH = 5.0
"""About that of a GloVe vector."""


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
            known[word] = static_vectors().of_terms(np.array(terms[:1]))[0] * np.float32(_LENGTH)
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
