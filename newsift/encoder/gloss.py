"""Other languages put into English word by word, for the models that know only English."""

import re
import zlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from anyascii import anyascii

from newsift.text.memo import Memo
from newsift.text.profile import profile
from newsift.text.spelling import folded, normalised
from newsift.text.vocabulary import vocabulary
from newsift.text.words import chunks

FILE = Path(__file__).with_name("glosses.npz")


class Habits(NamedTuple):
    inflects_names: bool = False
    capital_nouns: bool = False
    shortest_part: int = 0
    """Of a word that is made of others; 0 where words are not joined."""


LANGUAGES = {
    "de": Habits(capital_nouns=True, shortest_part=4),
    "es": Habits(),
    "fr": Habits(),
    "it": Habits(),
    "ja": Habits(shortest_part=1),
    "nl": Habits(shortest_part=4),
    "pl": Habits(inflects_names=True),
    "pt": Habits(),
    "ru": Habits(inflects_names=True),
    "zh": Habits(shortest_part=1),
}

_UNSPACED = re.compile(r"[\u3005\u3041-\u30fa\u30fc\u4e00-\u9fff]+")
# Letters that touch a digit are part of a figure or a code. An apostrophe between letters ends a word.
_WORD = re.compile(r"(?<!\w)([^\W\d_]+)(?!\w)(?:['’](?=\w))?")
_MARKS = str.maketrans(
    {"。": ". ", "，": ", ", "、": ", ", "：": ": ", "【": "[", "】": "] ", "・": " ", "¿": "", "¡": ""}
)
_QUOTES = str.maketrans(dict.fromkeys("«»„“”「」『』《》", '"'))
_STRAY_SPACE = re.compile(r" (?=[,.:;!?%)\]»”」』》](?!\w))|(?:(?<=[(\[「『《])|(?<=(?<!\S)[«“])) ")
_RUN_ON = re.compile(r"(?<=[,:;!?])(?=[A-Za-z])")
_INITIALS = 4
_LONGEST_WORD = 40
_SHORTEST_ROOT = 5
_LONGEST_NAME, _LONGEST_UNKNOWN = 14, 7


def gloss(text: str, language: str) -> str:
    """Rough English. Text in a language that is not among `LANGUAGES` comes back as it is."""
    if language not in LANGUAGES:
        return text
    text = normalised(text.translate(_MARKS), language)
    text = _UNSPACED.sub(lambda run: f" {' '.join(chunks(run[0], language))} ", text)
    english = " ".join("".join(_dictionary(language).read(_WORD.split(text))).split())
    english = _RUN_ON.sub(" ", _STRAY_SPACE.sub("", english)).translate(_QUOTES)
    return english[:1].upper() + english[1:]


def key_of(entry: str) -> int:
    """An entry is a folded word, two with a space between, a word with its capitals, or `stem_entry`."""
    return zlib.crc32(entry.encode())


def stem_entry(word: str, language: str) -> str:
    return vocabulary(language).cut(word) + "-"


class _Dictionary:
    """Each entry has twice the number of its English word, plus one if that is no mere guess."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._habits = LANGUAGES[language]
        with np.load(FILE) as stored:
            self._english = stored["english"].tobytes().decode().split("\n")
            keys = stored[f"{language}_steps"].cumsum().tolist()
            self._entries = dict(zip(keys, stored[f"{language}_codes"].tolist(), strict=True))
        self._folded = Memo[str](lambda word: folded(word, language)).__getitem__
        self._word = Memo(self._english_for).__getitem__

    def read(self, pieces: list[str]) -> Iterator[str]:
        """Words are at the odd places, and what lies between them at the even ones."""
        yield pieces[0]
        at = 1
        while at < len(pieces):
            english = None
            if at + 2 < len(pieces) and pieces[at + 1] in ("", " ", "-"):
                english = self._find(f"{self._folded(pieces[at])} {self._folded(pieces[at + 2])}")
            if english is None:
                english = self._word(pieces[at])
            else:
                at += 2
            yield english + (pieces[at + 1] or " ")
            at += 2

    def _english_for(self, word: str) -> str:
        if word.isascii() and profile(self._language).latin_as_english:
            return word
        if (listed := self._find(word)) is not None:
            return listed
        if word.isupper() and 1 < len(word) <= _INITIALS:
            return anyascii(word).upper()
        plain = self._folded(word[:_LONGEST_WORD])
        # A guess would turn a name into some word that it resembles.
        guess = not word[0].isupper() or self._habits.capital_nouns
        if (found := self._known(plain, guess)) is not None:
            return found
        return self._by_parts(plain, guess) or self._by_root(plain, guess) or self._spelled_out(word, plain)

    def _find(self, entry: str, guess: bool = True) -> str | None:
        code = self._entries.get(key_of(entry))
        return self._english[code >> 1] if code is not None and (guess or code & 1) else None

    def _known(self, plain: str, guess: bool) -> str | None:
        listed = key_of(plain) in self._entries
        return self._find(plain if listed else stem_entry(plain, self._language), guess)

    def _by_parts(self, plain: str, guess: bool) -> str | None:
        parts = []
        while plain and (shortest := self._habits.shortest_part):
            for end in range(len(plain), shortest - 1, -1):
                if (
                    not 0 < len(plain) - end < shortest
                    and (part := self._known(plain[:end], guess)) is not None
                ):
                    break
            else:
                return None
            if end == 1 and part == anyascii(plain[0]):  # a character that is used only for its sound
                return None
            parts.append(part)
            plain = plain[end:]
        return " ".join(parts)

    def _by_root(self, plain: str, guess: bool) -> str | None:
        """Stemmers leave some endings on."""
        stem = vocabulary(self._language).cut(plain)
        roots = (stem[:-less] for less in (1, 2) if guess and len(stem) - less >= _SHORTEST_ROOT)
        return next(filter(None, (self._find(f"{root}-") for root in roots)), None)

    def _spelled_out(self, word: str, plain: str) -> str:
        """Short, and the same for all forms of the word."""
        is_name = not word[0].islower()
        if is_name and not self._habits.inflects_names:
            latin = anyascii(word[:_LONGEST_WORD])
            return latin if word[0].isupper() else latin[:_LONGEST_NAME].capitalize()
        latin = "".join(filter(str.isalpha, anyascii(stem_entry(plain, self._language))))
        return latin[:_LONGEST_NAME].capitalize() if is_name else latin[:_LONGEST_UNKNOWN]


_dictionary = cache(_Dictionary)
