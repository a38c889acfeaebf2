"""Parts of speech. A word is tagged once, on entering a lexicon, so scoring needs no tagger."""

from functools import cache
from typing import Any

from newsift.relevance.lexicon import Tag
from newsift.text.memo import Memo
from newsift.text.words import HAN, stem

# A tag's longest listed beginning decides. Penn Treebank tags are upper case, and Chinese ones lower.
_COARSE: dict[str, Tag] = {
    "NNP": "name", "NN": "noun", "VB": "verb", "JJ": "adjective", "RB": "adverb", "CD": "number",
    "nr": "name", "ns": "name", "nt": "name", "nz": "name", "n": "noun", "v": "verb", "a": "adjective",
    "b": "adjective", "d": "adverb", "m": "number",
}  # fmt: skip
_UNKNOWN_ENGLISH = [
    (r"\d", "CD"), (r"[A-Z]", "NNP"), (r".*ly$", "RB"), (r".*(ing|ed|i[sz]e)$", "VB"),
    (r".*(al|ous|ive|ble|ful|ic)$", "JJ"), (r"", "NN"),
]  # fmt: skip


@cache
def _english_tags() -> dict[str, str]:
    # nltk's trained taggers need a download; textblob ships Brill's lexicon.
    from textblob.en import lexicon

    return dict(lexicon.items())


@cache
def _english_tagger() -> Any:
    from nltk.tag import RegexpTagger, UnigramTagger

    return UnigramTagger(model=_english_tags(), backoff=RegexpTagger(_UNKNOWN_ENGLISH))


def usual_form(word: str) -> str:
    """Without the capitals that an ordinary word gets in a headline or at the start of a sentence."""
    lower = word.lower()
    return lower if lower != word and lower in _english_tags() and stem(lower) == stem(word) else word


def _tag(word: str) -> Tag:
    if word[0].isdigit():
        return "number"
    if HAN.search(word):
        import rjieba

        fine = rjieba.tag(word)[-1][1]
    else:
        fine = _english_tagger().tag([word])[0][1]
    return next((_COARSE[fine[:end]] for end in (3, 2, 1) if fine[:end] in _COARSE), "other")


tag_of = Memo(_tag).__getitem__
