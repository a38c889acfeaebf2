"""Stems, and how often each occurs in its language."""

import re
import unicodedata
from collections import defaultdict
from functools import cache, cached_property

import Stemmer

from newsift.text.memo import Memo
from newsift.text.numbers import number_words, plain_digits
from newsift.text.profile import profile
from newsift.text.spelling import folded, frequency_bands

_ACCENTS = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")
_LONGEST_STEMMED = 40
_SHORTEST_STEM = 3
# Function words are short and frequent. Stop lists alone are full of content words.
_SHORT, _LONG = 3, 5
_ALWAYS_A_FUNCTION_WORD = 3e-3
_FUNCTION_WORD_IF_LISTED = 3e-4


class Vocabulary:
    """One language's words. Its tables are read when first needed."""

    def __init__(self, language: str) -> None:
        self.language = language
        self._profile = known = profile(language)
        self._snowball = Stemmer.Stemmer(known.stemmer, 0) if known.stemmer else None
        self._endings = tuple(sorted(known.endings.split(), key=len, reverse=True))
        self._prefixes = known.prefixes.split()
        self.stem = Memo(self._stem).__getitem__
        """The form shared by a word's inflections; empty for a function word."""

    @cached_property
    def frequencies(self) -> dict[str, float]:
        """Of stems."""
        totals: dict[str, float] = defaultdict(float)
        for word, frequency in self._listed.items():
            totals[word if self._profile.segmenter == "jieba" else self._of_folded(word)] += frequency
        return dict(totals)

    @cached_property
    def _listed(self) -> dict[str, float]:
        bands = [(10 ** (-band / 100), words) for band, words in enumerate(frequency_bands(self.language))]
        return {word: frequency for frequency, words in bands for word in words}

    @cached_property
    def _function_words(self) -> frozenset[str]:
        if self._profile.function_words:
            return frozenset(self._profile.function_words.split())
        import stopwordsiso

        stop_list = stopwordsiso.stopwords([self.language, *self._profile.codes.split()])
        return frozenset(
            word
            for word, frequency in self._listed.items()
            if (len(word) <= _SHORT and frequency >= _ALWAYS_A_FUNCTION_WORD)
            or (len(word) <= _LONG and frequency >= _FUNCTION_WORD_IF_LISTED and word in stop_list)
        )

    def _stem(self, word: str) -> str:
        if word[0].isdigit():
            return plain_digits(word, self.language)
        if word.isupper() and word in self._profile.spellings:
            return self._profile.spellings[word]
        # Where function words are told by frequency, "EU" must not pass for the Portuguese "eu".
        initials = len(word) > 1 and word.isupper() and not self._profile.function_words
        return self._of_folded(folded(word, self.language), initials)

    def _of_folded(self, word: str, initials: bool = False) -> str:
        if not word or word[0].isdigit():  # folding leaves nothing of an Arabic stretching mark
            return word
        if (value := number_words(self.language).get(word)) is not None:
            return str(value)
        base = word.replace(".", "")
        if "'" in base:
            parts = base.split("'")
            kept = {"ending": parts[0], "article": parts[-1], "letter": "".join(parts)}
            base = kept[self._profile.apostrophe]
        if base in self._function_words and not initials:
            return ""
        if self.language == "en":
            if word.endswith("n't"):
                return ""
            base = base if base.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", base))
        base = self._profile.spellings.get(base, base)
        return self.cut(base) if len(base) <= _LONGEST_STEMMED else base

    def cut(self, word: str) -> str:
        if self._snowball:
            return str(self._snowball.stemWord(word)) or word
        if self._profile.inflection:
            return re.sub(self._profile.inflection, "", word)
        for prefix in self._prefixes:
            rest = word.removeprefix(prefix)
            if len(rest) >= _SHORTEST_STEM and self._listed.get(rest, 0) > self._listed.get(word, 0):
                return rest
        stacked = self._profile.stacked_endings
        if word.endswith(self._endings) and not (stacked and word in self._listed):
            for ending in self._endings:
                rest = word.removesuffix(ending)
                is_stem = len(rest) >= 2 or rest in self._listed if stacked else len(rest) >= _SHORTEST_STEM
                if is_stem and rest != word:
                    return self.cut(rest) if stacked else rest
        return word


vocabulary = cache(Vocabulary)
