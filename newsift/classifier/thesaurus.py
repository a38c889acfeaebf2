"""Which words report the same fact, and which exclude each other."""

from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from newsift.text.terms import Terms, contains, term_of_stem
from newsift.text.words import HAN, split_words, stem

MODELS = Path(__file__).with_name("models")

Key = int | tuple[str, str]
"""A term, or the forms of a two-word phrase."""
Senses = tuple[int, ...]

_SIDES = 16
_FIRST_LINE = {"en": 0, "zh": 100_000}  # so that no sense is in both


def form(word: str) -> str:
    """The stem, or for a function word the word itself, since `call off` is not `call`."""
    return stem(word) or word.lower()


class Thesaurus:
    """A sense is one side of one line; the other sides of that line are its opposites."""

    def __init__(self, language: str) -> None:
        senses: dict[Key, list[int]] = defaultdict(list)
        lines = (MODELS / f"thesaurus-{language}.txt").read_text("utf-8").splitlines()
        for number, line in enumerate(lines, _FIRST_LINE[language]):
            for side, entries in enumerate([] if line.startswith("#") else line.split("|")[:_SIDES]):
                for entry in entries.split(","):
                    for key in _keys(entry.strip()):
                        senses[key].append(number * _SIDES + side)
        self.senses: dict[Key, Senses] = {key: tuple(set(found)) for key, found in senses.items()}

        pairs = [
            (key, sense) for key, found in self.senses.items() if isinstance(key, int) for sense in found
        ]
        self._terms, self._senses = np.array(sorted(pairs)).T.copy()

    def senses_of(self, entry: str) -> list[int]:
        return [sense for key in _keys(entry) for sense in self.senses.get(key, ())]

    def have_synonyms(self, terms: Terms, others: Terms) -> NDArray[np.bool_]:
        """For each of `terms`, whether one of the sorted `others` shares a sense with it."""
        present = set(self._senses[contains(others, self._terms)].tolist())
        return np.array([not present.isdisjoint(self.senses.get(term, ())) for term in terms.tolist()])

    @staticmethod
    def line(sense: int) -> int:
        return sense // _SIDES


def _keys(entry: str) -> list[Key]:
    words = [entry] if entry.isascii() and entry.isalpha() else split_words(entry)
    keys: list[Key] = [(form(words[0]), form(words[1]))] if len(words) == 2 else []
    # The segmenter may keep in one piece, within a sentence, what it splits when it stands alone.
    if (len(words) == 1 and (whole := stem(words[0]))) or (HAN.match(entry) and (whole := stem(entry))):
        keys.append(term_of_stem(whole))
    return keys


@cache
def thesaurus(language: str) -> Thesaurus:
    return Thesaurus("zh" if language == "zh" else "en")
