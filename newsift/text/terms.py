"""Terms: content words as integers that carry a frozen weight.

A term is the CRC-32 of a stem, shifted left by eight bits; the low byte holds the weight.
Arrays of terms therefore need no vocabulary, and mean the same in every process.
"""

import math
import zlib
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from newsift.text.memo import by_language, flattened
from newsift.text.words import chunks, stem, vocabulary_for, words_in

Terms = NDArray[np.int64]
Floats = NDArray[np.float32]

RARE = 4.4
"""The weight of a word that is in no frequency list: mostly names."""
WEIGHT_BITS = 255
FIGURE_BIT = 1
"""Set in the term of a number. Both are masks, because a call for each term would show in the speed."""
_STEPS = 50


def term_of_stem(word_stem: str, language: str = "en") -> int:
    if word_stem[0].isdigit():
        weight = min(3.4, 1.6 + 0.5 * len(word_stem.rstrip("0")))
    elif not (frequencies := vocabulary_for(word_stem, language).frequencies):
        weight = min(RARE, 0.5 * len(word_stem))  # in any language, the commonest words are short
    else:
        frequency = frequencies.get(word_stem)
        weight = min(RARE, max(0.4, -2 - math.log10(frequency))) if frequency else RARE
    return zlib.crc32(word_stem.encode()) << 8 | round(weight * _STEPS / 2) * 2 | word_stem[0].isdigit()


def term_of(word: str, language: str) -> int | None:
    """None for a function word."""
    return _term_of_word(language)(word)


@by_language
def _term_of_word(word: str, language: str) -> int | None:
    return term_of_stem(word_stem, language) if (word_stem := stem(word, language)) else None


@by_language
def _terms_of_chunk(chunk: str, language: str) -> tuple[int, ...]:
    """Keyed by runs of non-space characters, so that known text needs no regular expression at all."""
    return tuple(filter(None, map(_term_of_word(language), words_in(chunk, language))))


def terms_of(text: str, language: str = "en") -> list[int]:
    """The content words of a text, in order."""
    return flattened(map(_terms_of_chunk(language), chunks(text, language)))


def weights_of(terms: Terms) -> Floats:
    return (terms & WEIGHT_BITS).astype(np.float32) * np.float32(1 / _STEPS)


def weight_of(term: int) -> float:
    return (term & WEIGHT_BITS) / _STEPS


def total_weight(terms: Iterable[int]) -> float:
    return sum([term & WEIGHT_BITS for term in terms]) / _STEPS


def contains(sorted_terms: Terms, wanted: Terms) -> NDArray[np.bool_]:
    if not len(sorted_terms):
        return np.zeros(len(wanted), bool)
    found: NDArray[np.bool_] = sorted_terms.take(sorted_terms.searchsorted(wanted), mode="clip") == wanted
    return found
