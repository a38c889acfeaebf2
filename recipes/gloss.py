"""Builds the dictionaries of `newsift.encoder.gloss`.

A word gets the English word that a multilingual encoder finds nearest, unless `corpus/glosses-*.txt` has it.
"""

import re
import zlib
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import wordfreq
from anyascii import anyascii

from newsift.encoder import gloss
from newsift.encoder.protocol import unit_rows
from newsift.text.profile import profile
from newsift.text.spelling import folded
from newsift.text.terms import Floats
from newsift.text.vocabulary import vocabulary
from recipes.corpora import lines, records
from recipes.word_meanings import as_usually_written, meanings, piece_meanings

_READ = {
    "en": (14_000, 18_000),
    "de": (9_000, 22_000),
    "es": (9_000, 16_000),
    "fr": (9_000, 16_000),
    "it": (5_000, 11_000),
    "ja": (15_000, 15_000),
    "nl": (5_000, 11_000),
    "pl": (9_000, 22_000),
    "pt": (5_000, 11_000),
    "ru": (9_000, 20_000),
    "zh": (32_000, 32_000),
}
"""How many of the commonest words are read in every form, and how many in all, then one form a stem."""
_NEWS_ITEMS = 40_000
_VIEWS = ((0.5, 0.6), (0.3, 0.4))
"""For whole words and for their pieces: how far each space is evened out, and its share in a cosine."""
_CANDIDATES = 24
_HUBNESS = 0.5
_PER_TENFOLD_USE = 0.055
_ENOUGH_USE = 2e-4
_OTHER_FORMS = 0.7
_FOR_SPELLING = ((0.2, 0.4, 0.55, 0.75, 1), (0, -0.03, 0, 0.12, 0.25))
"""Shares of letter pairs in common, and what they add to a cosine."""
_UNLIKE_NAME = 0.15
_DOUBT = 0.2
_FIRST_IDEOGRAPH = "一"
_BORROWS_FROM = {"ja": "zh"}
"""Words in the same characters mostly mean the same."""
_SHORTEST_STEM = 4
_USABLE, _SURE, _BEYOND_DOUBT = 0.3, 0.38, 0.55


class Entry(NamedTuple):
    english: str
    strength: float
    """About a cosine; 1 for a written word."""

    @property
    def shipped(self) -> tuple[str, bool]:
        return self.english, self.strength > _SURE


_NONE = Entry("", 0)


class English:
    """The words to choose from, spelled and counted as in news."""

    def __init__(self, data: Path, work: Path) -> None:
        items = records(data, "streams/unlabelled/english")
        texts = (item["text"][:400] for item in items[:: len(items) // _NEWS_ITEMS])
        used = Counter(word for text in texts for word in re.findall(r"(?<=[a-z,] )[A-Za-z]+", text))
        listed, total = wordfreq.get_frequency_dict("en", "small"), used.total()
        words = words_read("en")
        self.words, kept, use = [], [], []
        for at, word in enumerate(words):
            forms = (word, word.capitalize(), word.upper())
            count = sum(used[form] for form in forms)
            if word.isascii() and len(word) > 2 and count:
                self.words.append(max(forms, key=used.__getitem__))
                kept.append(at)
                use.append((listed[word] * count / total) ** 0.5)
        self.views = [view[kept] for view in _views(words, work / "en.npz")]
        self.prior = _PER_TENFOLD_USE * np.log10(np.minimum(use, _ENOUGH_USE) / _ENOUGH_USE, dtype=np.float32)
        self.letters = _letter_pairs(self.words)
        self.is_name = np.array([word[0].isupper() for word in self.words])


def build(data: Path, work: Path) -> None:
    english = English(data, work)
    save({language: dictionary(language, english, work) for language in gloss.LANGUAGES})


def words_read(language: str) -> list[str]:
    forms, total = _READ[language]
    stems, words = set(), []
    for word in wordfreq.get_frequency_dict(language, "small"):
        if word.isalpha() and not (word.isascii() and profile(language).latin_as_english):
            stem = vocabulary(language).cut(word)
            if len(words) < forms or stem not in stems:
                words.append(word)
            stems.add(stem)
    return words[:total]


def written(language: str) -> dict[str, str]:
    """From `english:form,form`, where _ is a space and * is any ending. A later one overrules."""
    listed = sorted(wordfreq.get_frequency_dict(language, "small"))
    whole, completed = {}, {}
    for entry in " ".join(lines(f"glosses-{language}.txt")).split():
        english, forms = entry.replace("_", " ").split(":")
        for form in forms.split(","):
            start = folded(form.rstrip("*"), language)
            if form.endswith("*"):
                following = islice(listed, bisect_left(listed, start), None)
                for word in [start, *takewhile(lambda word: word.startswith(start), following)]:  # noqa: B023
                    word = word.capitalize() if form[0].isupper() else word
                    completed[word] = max(completed.get(word, (0, "")), (len(start), english))
            else:
                whole[start if form.islower() or not form.lower().islower() else form] = english
    return {word: english for word, (_, english) in completed.items()} | whole


def dictionary(language: str, english: English, work: Path) -> dict[str, Entry]:
    given = written(language)
    words = words_read(language)
    entries = dict(zip(words, _nearest(words, language, english, work), strict=True))
    entries = {word: _doubted(word, entry) for word, entry in entries.items()}
    if profile(language).segmenter == "jieba":
        entries |= {
            word: Entry(anyascii(word).capitalize(), 1)
            for word, entry in entries.items()
            if entry.strength < _BEYOND_DOUBT and _is_chinese_name(word)
        }
    if lender := _BORROWS_FROM.get(language):
        lent = dictionary(lender, english, work)
        for word in wordfreq.get_frequency_dict(language, "small"):
            same = (
                lent.get(each)
                for each in (folded(word, lender), gloss.stem_entry(folded(word, lender), lender))
            )
            if (loan := next(filter(None, same), None)) and loan.english.lower() != anyascii(word).lower():
                entries[word] = max(entries.get(word, loan), loan, key=lambda each: each.strength)
    meant = {gloss.stem_entry(word, language): meaning for word, meaning in given.items() if word.islower()}

    def is_kept(word: str, entry: Entry) -> bool:
        """Another form of a written word may have its own tense, but hardly its own meaning."""
        stem, cut = gloss.stem_entry(word, language), vocabulary("en").cut
        if len(stem) > _SHORTEST_STEM and meant.get(stem) and cut(meant[stem]) != cut(entry.english):
            return entry.strength > _BEYOND_DOUBT
        return entry.strength > _USABLE

    entries = {word: entry for word, entry in entries.items() if is_kept(word, entry)}
    entries |= {word: Entry(meaning, 1) for word, meaning in given.items()}
    # A stem means what its surest form does, and a form that means the same need not be listed.
    stems: dict[str, Entry] = {}
    for word, entry in sorted(entries.items(), key=lambda pair: -pair[1].strength):
        if word == word.lower() and " " not in word and entry.english:
            stems.setdefault(gloss.stem_entry(word, language), entry)
    return stems | {
        word: entry
        for word, entry in entries.items()
        if word in given or entry.shipped != stems.get(gloss.stem_entry(word, language), _NONE).shipped
    }


def _doubted(word: str, entry: Entry) -> Entry:
    """The teacher takes a word that it does not know for an English one that starts alike."""
    latin, english = anyascii(word).lower(), entry.english.lower()
    if latin == english or word[0] >= _FIRST_IDEOGRAPH:
        return entry
    is_cognate = len(latin) > _SHORTEST_STEM and SequenceMatcher(None, latin, english).ratio() >= 0.72
    doubts = (latin[:2] == english[:2]) + entry.english[0].isupper() + (len(word) < _SHORTEST_STEM)
    return entry if is_cognate else entry._replace(strength=entry.strength - _DOUBT * doubts)


def _is_chinese_name(word: str) -> bool:
    import rjieba

    return len(word) > 1 and [tag[:2] for _, tag in rjieba.tag(word)] in (["nr"], ["ns"])


def _views(words: list[str], kept: Path) -> list[Floats]:
    words = as_usually_written(words)
    views = meanings(words, kept), unit_rows(piece_meanings(words))
    return [unit_rows(view - view.mean(0)) for view in views]


def _in_one_space(foreign: list[Floats], english: list[Floats]) -> tuple[Floats, Floats]:
    """The broadest directions say little of a word's meaning, so they are shrunk."""
    sides = []
    for own, theirs, (evenness, share) in zip(foreign, english, _VIEWS, strict=True):
        spreads, axes = np.linalg.eigh(own.T @ own + theirs.T @ theirs)
        axes /= (spreads + 0.1 * spreads.mean()) ** evenness
        sides.append([unit_rows(each @ axes) * share**0.5 for each in (own, theirs)])
    own, theirs = map(np.hstack, zip(*sides, strict=True))
    return own, theirs


def _nearest(words: list[str], language: str, english: English, work: Path) -> Iterator[Entry]:
    vectors, targets = _in_one_space(_views(words, work / f"{language}.npz"), english.views)
    stems = [gloss.stem_entry(word, language) for word in words]
    families = np.unique(stems, return_inverse=True)[1]
    sums = np.zeros_like(vectors)
    np.add.at(sums, families, vectors)
    vectors = unit_rows(vectors + _OTHER_FORMS * unit_rows(sums[families]))
    # Some English words are near everything that the teacher does not know.
    hubness = np.partition(targets @ vectors[::10].T, -3)[:, -3:].mean(1)
    merit = english.prior - _HUBNESS * (hubness - hubness.mean())
    rows = (row for block in np.array_split(vectors, 16) for row in block @ targets.T)
    for letters, cosines in zip(_letter_pairs(words), rows, strict=True):
        candidates = np.argpartition(cosines + merit, -_CANDIDATES)[-_CANDIDATES:]
        theirs = english.letters[candidates]
        alike = 2 * _bits(theirs & letters) / (_bits(theirs) + _bits(letters))
        # A word that the teacher does not know is put near whatever starts like it, above all near names.
        support = cosines[candidates] + np.interp(alike, *_FOR_SPELLING)
        support -= _UNLIKE_NAME * (english.is_name[candidates] & (alike < 0.7))
        support += english.prior[candidates] / 2
        best = (support + merit[candidates] - english.prior[candidates] / 2).argmax()
        yield Entry(english.words[candidates[best]], float(support[best]))


def _letter_pairs(words: list[str]) -> np.ndarray:
    """As 256 bits. Letters that languages use for the same sound count as one."""
    same = str.maketrans("kzjyw", "csiiv", "h'")
    bits = np.zeros((len(words), 256), bool)
    for row, word in zip(bits, words, strict=True):
        latin = f" {anyascii(word).lower().replace('ph', 'f').translate(same)}".encode()
        row[[zlib.crc32(latin[at : at + 2]) % 256 for at in range(max(1, len(latin) - 1))]] = True
    return np.packbits(bits, axis=1).view(np.uint64)


def _bits(sets: np.ndarray) -> np.ndarray:
    return np.bitwise_count(sets).sum(-1)


def save(dictionaries: dict[str, dict[str, Entry]]) -> None:
    counts = Counter(entry.english for each in dictionaries.values() for entry in each.values())
    numbers = {word: number for number, (word, _) in enumerate(counts.most_common())}
    arrays = {"english": np.frombuffer("\n".join(numbers).encode(), np.uint8)}
    for language, entries in dictionaries.items():
        codes = {
            gloss.key_of(word): numbers[each.english] * 2 + each.shipped[1] for word, each in entries.items()
        }
        keys = sorted(codes)
        arrays[f"{language}_steps"] = np.diff(keys, prepend=0).astype(np.uint32)
        arrays[f"{language}_codes"] = np.array([codes[key] for key in keys], np.uint16)
    np.savez_compressed(gloss.FILE, **arrays)
