"""Is a text English, Chinese, or in a language whose judgement has not been measured?"""

import re
from functools import cache

import wordfreq

from newsift.text.memo import Memo
from newsift.text.words import HAN, WIRE_SPELLINGS

MEASURED = ("en", "zh")
UNKNOWN = "und"

_SAMPLE = 500
_LETTERS = re.compile(r"[^\W\d_]{2,}")
_KANA_OR_HANGUL = re.compile(r"[\u3040-\u30ff\uac00-\ud7af]")
_OTHER_SCRIPT = re.compile(r"[^\W\d_\u0000-\u024f\u1e00-\u1eff\u4e00-\u9fff]")
_ONLY_ENGLISH = frozenset(
    "the and with that said says from have has were which after its their been this would they".split()
)
_LATIN_SCRIPT = "en de fr es it pt nl sv da nb fi pl cs sk sl sh ro hu tr id ca lt lv vi fil is".split()
# Word scores are in hundredths of a power of ten, above a frequency of one in 300,000.
_RAREST_BAND = 550
_MARGIN = 150


def language_of(text: str, declared: str | None = None) -> str:
    """A language code, or `und`. Feeds often declare English wrongly, so that claim is checked."""
    code = re.split("[-_]", declared.strip().lower())[0] if declared else ""
    if len(code) == 2 and code not in MEASURED:
        return code
    sample = text[:_SAMPLE].lower()
    if not sample.isascii():
        letters = sum(map(str.isalpha, sample))
        if len(_KANA_OR_HANGUL.findall(sample)) > 0.03 * letters:
            return UNKNOWN
        if len(HAN.findall(sample)) > 0.15 * letters:
            return "zh"
        if len(_OTHER_SCRIPT.findall(sample)) > 0.2 * letters:
            return UNKNOWN
    if len(_ONLY_ENGLISH.intersection(sample.split())) >= 3:
        return "en"
    return _likeliest(_LETTERS.findall(sample))


def _likeliest(words: list[str]) -> str:
    """General-purpose detectors guess wildly on headlines and tables, so this one leans to English."""
    english = _common_words("en")
    if sum([word in english or word in WIRE_SPELLINGS for word in words]) >= 0.85 * len(words):
        return "en"
    scores = [sum(column) for column in zip(*map(_scores, set(words)), strict=True)]
    scores[0] += _MARGIN
    return _LATIN_SCRIPT[scores.index(max(scores))]


@cache
def _common_words(language: str) -> dict[str, int]:
    bands = wordfreq.read_cBpack(wordfreq.available_languages("small")[language])[:_RAREST_BAND]
    return {word: _RAREST_BAND - band for band, words in enumerate(bands) for word in words}


_scores = Memo[str, tuple[int, ...]](
    lambda word: tuple([_common_words(language).get(word, 0) for language in _LATIN_SCRIPT]), 50_000
).__getitem__
