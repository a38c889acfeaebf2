"""Terms: content words as integers that carry a frozen weight.

A term is the CRC-32 of a stem, shifted left by eight bits; the low byte holds the weight, and is odd for
a number. Arrays of terms therefore need no vocabulary, and mean the same in every process.
"""

import math
import zlib
from collections import defaultdict
from functools import cache
from itertools import chain

import numpy as np
import wordfreq
from numpy.typing import NDArray

from newsift.text.memo import Memo
from newsift.text.words import HAN, segment_chinese, split_words, stem

Terms = NDArray[np.int64]
Floats = NDArray[np.float32]

RARE = 4.4
"""The weight of a word that is in no frequency list: mostly names."""
_STEPS = 50


@cache
def stem_frequencies(language: str) -> dict[str, float]:
    totals: dict[str, float] = defaultdict(float)
    for word, frequency in wordfreq.get_frequency_dict(language, "small").items():
        totals[stem(word) if language == "en" else word] += frequency
    return dict(totals)


def _term(word_stem: str) -> int:
    if word_stem[0].isdigit():
        weight = min(3.4, 1.6 + 0.5 * len(word_stem.rstrip("0")))
    else:
        frequency = stem_frequencies("zh" if HAN.match(word_stem) else "en").get(word_stem)
        weight = min(RARE, max(0.4, -2 - math.log10(frequency))) if frequency else RARE
    return zlib.crc32(word_stem.encode()) << 8 | round(weight * _STEPS / 2) * 2 | word_stem[0].isdigit()


term_of_stem = Memo(_term).__getitem__
# Keyed by runs of non-space characters, so that known text needs no regular expression at all.
_terms_of_chunk = Memo[str, tuple[int, ...]](
    lambda chunk: tuple([term_of_stem(each) for each in map(stem, split_words(chunk)) if each])
).__getitem__


def terms_of(text: str) -> list[int]:
    """The content words of a text, in order."""
    chunks = text.split() if text.isascii() or not HAN.search(text) else segment_chinese(text)
    return list(chain.from_iterable(map(_terms_of_chunk, chunks)))


def weights_of(terms: Terms) -> Floats:
    return (terms & 255).astype(np.float32) * np.float32(1 / _STEPS)


def weight_of(term: int) -> float:
    return (term & 255) / _STEPS


def contains(sorted_terms: Terms, wanted: Terms) -> NDArray[np.bool_]:
    if not len(sorted_terms):
        return np.zeros(len(wanted), bool)
    found: NDArray[np.bool_] = sorted_terms.take(sorted_terms.searchsorted(wanted), mode="clip") == wanted
    return found
