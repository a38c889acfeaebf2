"""The related and unrelated lexicons: each word's Z-score, part of speech and weights."""

from dataclasses import dataclass, fields
from functools import cache
from typing import Any, Literal, Self, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from newsift.relevance.batch import Flags, Numbers, Places
from newsift.text.memo import Memo
from newsift.text.terms import Terms
from newsift.text.words import HAN, stem

Tag = Literal["noun", "name", "verb", "adjective", "adverb", "number", "other"]
TAGS: tuple[Tag, ...] = get_args(Tag)

Origin = Literal["trained", "learned", "edited"]
ORIGINS: tuple[Origin, ...] = get_args(Origin)
TRAINED, LEARNED, EDITED = range(3)

MOST_WORDS = 30_000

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


@dataclass(frozen=True)
class Lexicon:
    """One row for each word, in the order of `terms`."""

    terms: Terms
    words: NDArray[np.object_]
    languages: NDArray[np.object_]
    """The language in which each word gives its term."""
    z: Numbers
    """Positive for a related word, negative for an unrelated one."""
    tags: Places
    origins: Places
    article_weights: Numbers
    sentence_weights: Numbers

    def __len__(self) -> int:
        return len(self.terms)

    def __getitem__(self, rows: Places | Flags) -> Self:
        return type(self)(*(getattr(self, column.name)[rows] for column in fields(self)))

    def joined(self, other: Self) -> Self:
        """With the rows of another lexicon, which shares no word with this one."""
        names = [column.name for column in fields(self)]
        both = type(self)(*(np.concatenate([getattr(self, name), getattr(other, name)]) for name in names))
        return both[both.terms.argsort()]

    def capped(self) -> Self:
        """Without the least telling words, if there are too many."""
        rank = np.where(self.origins == EDITED, np.inf, np.abs(self.z))
        return self[np.sort(np.argsort(-rank, kind="stable")[:MOST_WORDS])]

    def side(self, sign: int) -> Self:
        """The related (1) or unrelated (-1) words, most telling first."""
        rows = np.flatnonzero(self.z * sign > 0)
        return self[rows[np.argsort(-sign * self.z[rows], kind="stable")]]


def z_score(a: ArrayLike, b: ArrayLike, c: ArrayLike, d: ArrayLike) -> NDArray[np.float64]:
    """How much more often than chance a word occurs in a topic, for one word or arrays of them.

    `a` and `b` count the word in the topic and in the rest; `c` and `d` count all other words there.
    """
    a, b, c, d = (np.asarray(count, np.float64) for count in (a, b, c, d))
    chance = (a + b) / np.maximum(a + b + c + d, 1)
    expected = (a + c) * chance
    return (a - expected) / np.sqrt(np.maximum(expected * (1 - chance), 1e-12))


def strength(z: NDArray[np.float64]) -> NDArray[np.float64]:
    """A Z-score as a feature value. It is damped, or a few common words would drown out the rest."""
    return np.sqrt(np.log1p(np.abs(z)))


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
    """A word is tagged once, on entering a lexicon, so scoring needs no tagger."""
    if word[0].isdigit():
        return "number"
    if HAN.search(word):
        import rjieba

        fine = rjieba.tag(word)[-1][1]
    else:
        fine = _english_tagger().tag([word])[0][1]
    return next((_COARSE[fine[:end]] for end in (3, 2, 1) if fine[:end] in _COARSE), "other")


tag_of = Memo(_tag).__getitem__
