"""Which language is a text in?"""

import re
import threading
from contextlib import suppress
from functools import cache
from typing import Any

from newsift.text.profile import PROFILES, UNKNOWN, profile, usual_code
from newsift.text.spelling import frequency_bands
from newsift.text.words import HAN

__all__ = ["UNKNOWN", "has_word_data", "language_of", "load_detector_meanwhile"]

_SAMPLE = 500
_LETTERS = re.compile(r"[^\W\d_]{2,}")
_KANA = re.compile(r"[\u3041-\u30fa]")
_HANGUL = re.compile(r"[\uac00-\ud7af]")
_ONLY_ENGLISH = frozenset(
    "the and with that said says from have has were which after its their been this would they".split()
)
_COMMON_BANDS = 550
"""wordfreq's bands down to a frequency of one in 300,000."""
# Head starts in the detector's log likelihoods. They settle a headline, and a paragraph outweighs them.
_HAS_PROFILE = 10
_ENGLISH = 6
_ENGLISH_IN_CAPITALS = 25
_DECLARED = 50
_CLOSE = 25
_PER_BAND = 0.04
_NOT_A_LANGUAGE = "zxx"
_LOADING = threading.Lock()


def has_word_data(language: str) -> bool:
    """Is it known how common each of its words is? Without that, only near copies can be told."""
    return profile(language).word_data


def language_of(text: str, declared: str | None = None) -> str:
    """A language code, or `und`. Feeds often declare English wrongly, so that claim counts for nothing."""
    claim = usual_code(re.split("[-_]", declared.strip().lower())[0]) if declared else "en"
    sample = text[:_SAMPLE].lower()
    if not sample.isascii():
        # The detector goes by bytes, and cannot know which Latin words are only quoted.
        letters, han = sum(map(str.isalpha, sample)), len(HAN.findall(sample))
        kana, hangul = len(_KANA.findall(sample)), len(_HANGUL.findall(sample))
        if han + kana + hangul > 0.15 * letters:
            if max(kana, hangul) > 0.1 * han:
                return "ja" if kana > hangul else "ko"
            return claim if claim in ("ja", "ko") and han < 40 else "zh"
    if len(_ONLY_ENGLISH.intersection(sample.split())) >= 3:
        return "en"
    words = _LETTERS.findall(sample)
    if not words:
        return claim if claim in PROFILES else "en"
    if claim == "en" and sum(map(_common_words("en").__contains__, words)) >= 0.85 * len(words):
        return "en"  # most English text never needs the detector, which is slow to load
    # A wire's headlines and tables are mostly names and abbreviations, on which detectors guess wildly.
    capitals = sum(map(str.isupper, text[:_SAMPLE]))
    in_capitals = capitals > len(words) * 2 or len(words) < len(sample.split()) / 2
    return _likeliest(sample, words, claim, _ENGLISH_IN_CAPITALS if in_capitals else _ENGLISH)


def load_detector_meanwhile() -> None:
    """Nearly every large input needs it sooner or later, and unpacking it can use another core."""
    import py3langid  # noqa: F401  (two threads must not import numpy at once)

    def load() -> None:
        with suppress(Exception):  # whoever needs it meets the error again
            _detector()

    threading.Thread(target=load, daemon=True).start()


def _likeliest(sample: str, words: list[str], claim: str, english: float) -> str:
    scores: dict[str, float] = {}
    for label, likelihood in _detector().rank(sample):
        code = usual_code(label)
        favour = english if code == "en" else _DECLARED if code == claim else 0
        scores.setdefault(code, likelihood + _HAS_PROFILE * (code in PROFILES) + favour)
    best, *others = sorted(scores, key=scores.__getitem__, reverse=True)[:3]
    # The detector sees only letters. Whole words tell Russian from Bulgarian, and a name from a language.
    close = [code for code in others if scores[code] > scores[best] - _CLOSE and has_word_data(code)]
    if close and has_word_data(best):
        best = max([best, *close], key=lambda code: scores[code] + _familiarity(words, code))
    return UNKNOWN if best == _NOT_A_LANGUAGE else best


def _familiarity(words: list[str], language: str) -> float:
    common = _common_words(language)
    return _PER_BAND * sum(common.get(word, 0) for word in set(words))


def _detector() -> Any:
    with _LOADING:
        return _loaded_detector()


@cache
def _loaded_detector() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)


@cache
def _common_words(language: str) -> dict[str, int]:
    bands = frequency_bands(language)[:_COMMON_BANDS]
    common = {word: _COMMON_BANDS - band for band, words in enumerate(bands) for word in words}
    return dict.fromkeys(profile(language).spellings, 100) | common
