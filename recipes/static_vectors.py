"""Distils MiniLM into one static vector for each English stem."""

from collections import defaultdict

import numpy as np
import wordfreq

from newsift.encoder import static
from newsift.encoder.minilm import OnnxMiniLM
from newsift.encoder.protocol import unit_rows
from newsift.text.terms import term_of_stem
from newsift.text.words import stem

_FORMS_PER_STEM = 3


def build(seed: int = 0) -> None:
    forms: dict[int, list[str]] = defaultdict(list)
    for word in wordfreq.get_frequency_dict("en", "small"):
        if word.isascii() and word.isalpha() and stem(word).isalpha():
            forms[term_of_stem(stem(word)) >> 8].append(word)
    stems = sorted(forms)
    words = [forms[each][:_FORMS_PER_STEM] for each in stems]
    encoded = OnnxMiniLM().encode([word for group in words for word in group])
    vectors = unit_rows(np.add.reduceat(encoded, np.cumsum([0, *map(len, words[:-1])])))
    vectors -= vectors.mean(0)
    # Principal axes, largest first, so that a prefix of a vector is the best shorter one.
    axes = np.linalg.eigh(vectors.T @ vectors)[1][:, ::-1][:, : static.WIDTH]
    spare = np.random.default_rng(seed).standard_normal((static.SPARE_ROWS, static.WIDTH), np.float32)
    table = unit_rows(np.vstack([vectors @ axes, spare])) * static.SCALE
    np.savez(static.FILE, stems=np.array(stems), vectors=table.round().clip(-127, 127).astype(np.int8))
