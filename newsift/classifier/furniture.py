"""Page furniture: bylines, credits and promotional lines, which are new words but no news."""

import math
from functools import cache, lru_cache
from itertools import pairwise

import msgspec

from newsift.classifier.thesaurus import MODELS, form
from newsift.classifier.turning_points import is_correction
from newsift.text.names import shows_case
from newsift.text.words import split_words

FILE = MODELS / "furniture.json"
SURE = 0.65
"""Taking news for furniture would hide it, so an even chance is not enough."""
_LONGEST = 260


def features(sentence: str) -> set[str]:
    words = split_words(sentence)
    forms = ["0" if word[0].isdigit() else form(word) for word in words]
    capitals = sum(word[0].isupper() for word in words) / max(len(words), 1)
    return {
        *forms,
        *(" ".join(pair) for pair in pairwise(["^", *forms, "$"])),
        *(f"mark {mark}" for mark in "©|/@:!?()：（》→»" if mark in sentence),
        f"length {min(len(words) // 3, 8)}",
        f"capitals {round(capitals * 4)}",
        f"stop {sentence.rstrip('”’ ' + chr(34))[-1:] in '.。'} {shows_case(sentence)}",
        "bias",
    }


@cache
def _weights() -> dict[str, float]:
    return msgspec.json.decode(FILE.read_bytes(), type=dict[str, float])


@lru_cache(20_000)
def is_furniture(sentence: str) -> bool:
    if len(sentence) > _LONGEST or is_correction(sentence):
        return False
    weights = _weights()
    return math.fsum(weights.get(each, 0.0) for each in features(sentence)) >= math.log(SURE / (1 - SURE))
