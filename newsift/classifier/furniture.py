"""Page furniture: bylines, credits and promotional lines, which are new words but no news."""

import math
import re
from functools import cache
from itertools import pairwise, repeat
from pathlib import Path

import msgspec

from newsift.text.memo import by_language
from newsift.text.words import split_words, stem

FILE = Path(__file__).with_name("models") / "furniture.json"
LANGUAGES = ("en", "zh")
_LONGEST = 220
_MARKS = re.compile("[©|/@:!?()：（》→»]")
_SURELY_NOT = -8.0


def features(sentence: str, language: str, words: list[str] | None = None) -> set[str]:
    words = words or split_words(sentence, language)
    forms = list(map(_form_of(language), words))
    capitals = sum([word[0].isupper() for word in words]) / max(len(words), 1)
    return {
        *forms,
        *map(" ".join, pairwise(["^", *forms, "$"])),
        *map("mark ".__add__, _MARKS.findall(sentence)),
        f"length {min(len(words) // 3, 8)}",
        f"capitals {round(capitals * 4)}",
        f"stop {sentence.rstrip('”’ ' + chr(34))[-1:] in '.。'}",
        "bias",
    }


def furniture_odds(sentence: str, language: str, words: list[str] | None = None) -> float:
    """Log odds, from logistic regression on a line's words and shape."""
    if len(sentence) > _LONGEST or language not in LANGUAGES:
        return _SURELY_NOT
    found = map(weights().get, features(sentence, language, words), repeat(0.0))
    return max(_SURELY_NOT, math.fsum(found))


@by_language
def _form_of(word: str, language: str) -> str:
    return "0" if word[0].isdigit() else stem(word, language) or word.lower()


@cache
def weights() -> dict[str, float]:
    return msgspec.json.decode(FILE.read_bytes(), type=dict[str, float])
