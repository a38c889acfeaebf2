"""Finds a topic's keywords and phrases."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np

from newsift.errors import InputError
from newsift.records import Relevance
from newsift.relevance.batch import Batch, Cells, Flags, Places, find
from newsift.relevance.levels import Boundaries, relevances
from newsift.text.terms import terms_of
from newsift.text.words import HAN, split_words, stem

# One mention is enough for level 3: with nothing else to go on, a doubtful article is delivered.
_LEAST_SCORE = 1e-6
_BOUNDARIES: Boundaries = (_LEAST_SCORE, _LEAST_SCORE, 0.2, 0.5)
_SYMBOL = re.compile(r"[^\w\s.,'’-]|^\.")


class Keywords:
    def __init__(self, keywords: Iterable[str]) -> None:
        written = list(keywords)
        for keyword in written:
            if not isinstance(keyword, str) or not any(map(str.isalnum, keyword)):
                raise InputError(f"the keyword {keyword!r} holds no word")
        self.written = tuple(dict.fromkeys(" ".join(_plain(keyword).split()) for keyword in written))
        self.languages = tuple(sorted({"zh" if HAN.search(keyword) else "en" for keyword in self.written}))
        self._phrases: dict[int, list[int]] = {}
        self._literals: dict[int, re.Pattern[str]] = {}
        for at, keyword in enumerate(self.written):
            if _survives_stemming(keyword):
                self._phrases[at] = terms_of(keyword)
            else:
                self._literals[at] = _literally(keyword)
        self._openers = np.unique(np.array([terms[0] for terms in self._phrases.values()], np.int64))

    def __bool__(self) -> bool:
        return bool(self.written)

    def mentions(self, batch: Batch) -> tuple[Places, Places]:
        """The sentence and the keyword of each mention."""
        sentences, keywords = [], []
        candidates, _ = find(self._openers, batch.terms)
        for keyword, terms in self._phrases.items():
            starts = candidates[candidates + len(terms) <= len(batch.terms)]
            for step, term in enumerate(terms):
                at = starts + step
                starts = starts[(batch.terms[at] == term) & (batch.sentence[at] == batch.sentence[starts])]
            sentences += batch.sentence[starts].tolist()
            keywords += [keyword] * len(starts)
        if self._literals:
            texts = [_plain(batch.text_of(sentence)) for sentence in range(batch.sentence_count)]
            for keyword, pattern in self._literals.items():
                found = [sentence for sentence, match in enumerate(map(pattern.search, texts)) if match]
                sentences += found
                keywords += [keyword] * len(found)
        return np.array(sentences, np.intp), np.array(keywords, np.intp)

    def sentences_in(self, batch: Batch) -> Flags:
        return np.bincount(self.mentions(batch)[0], minlength=batch.sentence_count) > 0

    def assess(self, batch: Batch) -> list[Relevance]:
        """A sentence is relevant if it holds a keyword."""
        sentences, keywords = self.mentions(batch)
        per_sentence = np.bincount(sentences, minlength=batch.sentence_count).astype(np.float64)
        share = batch.mean(per_sentence > 0)
        scores = np.where(share > 0, share.round(6).clip(_LEAST_SCORE, 1), 0)
        keys, counts = np.unique(batch.article[sentences] * len(self.written) + keywords, return_counts=True)
        words = Cells(*np.divmod(keys, len(self.written)), counts.astype(np.float64))
        return relevances(batch, scores, _BOUNDARIES, words, np.array(self.written, object), per_sentence)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _survives_stemming(keyword: str) -> bool:
    """Not "WHO", "vitamin A" or "C++"; nor Chinese, where the segmenter may bury it in a longer word."""
    if HAN.search(keyword) or _SYMBOL.search(keyword):
        return False
    words = split_words(keyword)
    return bool(words and stem(words[0]) and stem(words[-1]))


def _literally(keyword: str) -> re.Pattern[str]:
    pattern = r"[\s-]*".join(map(re.escape, keyword.split()))
    if not HAN.match(keyword[0]):
        pattern = rf"(?<![A-Za-z0-9]){pattern}"
    if not HAN.match(keyword[-1]):
        pattern = rf"{pattern}(?![A-Za-z0-9])"
    # Only its capitals tell "WHO" from "who".
    return re.compile(pattern, re.IGNORECASE if terms_of(keyword) or keyword.islower() else 0)
