"""The related and unrelated lexicons: each word's Z-score, part of speech and weights."""

from functools import cache, lru_cache
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from newsift.relevance.batch import Numbers
from newsift.text.words import HAN, stem

Tag = Literal["noun", "name", "verb", "adjective", "adverb", "number", "other"]
TAGS: tuple[Tag, ...] = get_args(Tag)
Origin = Literal["trained", "learned", "edited"]

_MOST_WORDS = 30_000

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


class Word(NamedTuple):
    written: str
    language: str
    """The language in which it gives its term."""
    pos: Tag
    z: float
    """Positive for a related word, negative for an unrelated one."""
    article: float = 0.0
    sentence: float = 0.0
    origin: Origin = "trained"


class Lexicon:
    """Words by their terms. The arrays follow the sorted `terms`."""

    def __init__(self, words: dict[int, Word]) -> None:
        self.words = {term: words[term] for term in sorted(words)}
        self.rows = list(self.words.values())
        self.terms = np.array(list(self.words), np.int64)
        self.tags = np.array([TAGS.index(each.pos) for each in self.rows], np.intp)
        self.z = np.array([each.z for each in self.rows])
        self.article_weights = np.array([each.article for each in self.rows])
        self.sentence_weights = np.array([each.sentence for each in self.rows])

    def weighted(self, in_articles: Numbers, in_sentences: Numbers) -> "Lexicon":
        rows = zip(self.words.items(), in_articles.tolist(), in_sentences.tolist(), strict=True)
        return Lexicon({term: Word(*word[:4], article, sentence) for (term, word), article, sentence in rows})

    def side(self, sign: int) -> dict[int, Word]:
        """The related (1) or unrelated (-1) words, most telling first."""
        own = (item for item in self.words.items() if item[1].z * sign > 0)
        return dict(sorted(own, key=lambda item: -abs(item[1].z)))


def most_telling(words: dict[int, Word]) -> Lexicon:
    ranked = sorted(words.items(), key=lambda item: (item[1].origin != "edited", -abs(item[1].z)))
    return Lexicon(dict(ranked[:_MOST_WORDS]))


def z_score(a: ArrayLike, b: ArrayLike, c: ArrayLike, d: ArrayLike) -> Numbers:
    """How much more often than chance a word occurs in a topic, for one word or arrays of them.

    `a` and `b` count the word in the topic and in the rest; `c` and `d` count all other words there.
    """
    a, b, c, d = (np.asarray(count, np.float64) for count in (a, b, c, d))
    chance = (a + b) / np.maximum(a + b + c + d, 1)
    expected = (a + c) * chance
    return (a - expected) / np.sqrt(np.maximum(expected * (1 - chance), 1e-12))


@cache
def _english() -> tuple[dict[str, str], Any]:
    """The tags of known words, and a tagger. nltk's own need a download; textblob ships Brill's lexicon."""
    from nltk.tag import RegexpTagger, UnigramTagger
    from textblob.en import lexicon

    tags = dict(lexicon.items())
    return tags, UnigramTagger(model=tags, backoff=RegexpTagger(_UNKNOWN_ENGLISH))


def usual_form(word: str) -> str:
    """Without the capitals that an ordinary word gets in a headline or at the start of a sentence."""
    lower = word.lower()
    return lower if lower != word and lower in _english()[0] and stem(lower) == stem(word) else word


@lru_cache(100_000)
def tag_of(word: str) -> Tag:
    """A word is tagged once, on entering a lexicon, so scoring needs no tagger."""
    if word[0].isdigit():
        return "number"
    if HAN.search(word):
        import rjieba

        fine = rjieba.tag(word)[-1][1]
    else:
        fine = _english()[1].tag([word])[0][1]
    return next((_COARSE[fine[:end]] for end in (3, 2, 1) if fine[:end] in _COARSE), "other")
