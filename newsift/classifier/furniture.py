"""Page furniture: bylines, credits and promotional lines, which are new words but no news."""

import math
import re
from functools import cache, lru_cache
from itertools import pairwise, repeat

import msgspec

from newsift.classifier.facts.turning_points import is_correction
from newsift.classifier.thesaurus import MODELS, form
from newsift.text.memo import Memo
from newsift.text.names import shows_case
from newsift.text.words import split_words

FILE = MODELS / "furniture.json"
SURE = 0.65
"""Taking news for furniture would hide it, so an even chance is not enough."""
_LONGEST = 220
# News can be as terse as furniture.
_BULLETIN = re.compile(
    r"^\W*(?:update|latest|breaking|更新|最新)\s*[:：](?!\s*\d+[:/年-])"
    r"|\b(?:dead|died|killed|injured|missing|arrested|untrue|false|not true)\b|死亡|遇难|受伤|失联",
    re.IGNORECASE,
)
_form = Memo[str, str](lambda word: "0" if word[0].isdigit() else form(word), 100_000).__getitem__


def features(sentence: str) -> set[str]:
    words = split_words(sentence)
    forms = list(map(_form, words))
    capitals = sum([word[0].isupper() for word in words]) / max(len(words), 1)
    return {
        *forms,
        *map(" ".join, pairwise(["^", *forms, "$"])),
        *(f"mark {mark}" for mark in "©|/@:!?()：（》→»" if mark in sentence),
        f"length {min(len(words) // 3, 8)}",
        f"capitals {round(capitals * 4)}",
        f"stop {sentence.rstrip('”’ ' + chr(34))[-1:] in '.。'} {shows_case(sentence)}",
        "bias",
    }


@cache
def _weights() -> dict[str, float]:
    return msgspec.json.decode(FILE.read_bytes(), type=dict[str, float])


def is_footer(sentence: str) -> bool:
    """WordPress's quotes the headline, so it looks like news."""
    return sentence.startswith("The post ") and " appeared first on " in sentence


@lru_cache(20_000)
def is_furniture(sentence: str) -> bool:
    if is_footer(sentence):
        return True
    if len(sentence) > _LONGEST:
        return False
    logit = math.fsum(map(_weights().get, features(sentence), repeat(0.0)))
    return logit >= math.log(SURE / (1 - SURE)) and not (
        is_correction(sentence) or _BULLETIN.search(sentence)
    )
