"""Seeded edits to a sentence: some keep its facts, some change one."""

import re
from collections import defaultdict
from functools import cache
from random import Random

import wordfreq

from newsift.classifier.thesaurus import MODELS
from newsift.text.words import HAN, segment_chinese, stem

_PIECES = re.compile(r"[A-Za-z]+|\d+(?:[.,]\d+)*|.")
_AUXILIARIES = ("is", "are", "was", "were", "has", "have", "had", "will", "would", "can", "could")
_OPPOSED_FUNCTION_WORDS = {
    "before": "after", "after": "before", "over": "under", "under": "over", "with": "without",
    "will": "may", "could": "will", "may": "will", "against": "for", "将": "已", "已": "将",
}  # fmt: skip
_INTERCHANGEABLE = {
    "in": "at", "at": "in", "on": "", "its": "the", "their": "the", "his": "the", "her": "the",
    "will": "is to",
    "because": "as", "about": "around", "but": "though", "when": "as", "which": "that", "who": "that",
    "near": "close to", "said": "stated", "and": "as well as",
    "在": "于", "和": "与", "将": "将会", "已": "已经",
}  # fmt: skip
_ATTRIBUTED = re.compile(r"(.+), ([^,]+) said(?: on \w+)?\.")
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_SYLLABLES = (
    "bar",
    "cor",
    "del",
    "fen",
    "gar",
    "hol",
    "kes",
    "lin",
    "mor",
    "nev",
    "pra",
    "sul",
    "tav",
    "vor",
)


@cache
def _relatives() -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """By stem: the words that mean the same, and those that exclude it."""
    same: dict[str, list[str]] = defaultdict(list)
    opposed: dict[str, list[str]] = defaultdict(list)
    for path in sorted(MODELS.glob("thesaurus-*.txt")):
        for line in path.read_text("utf-8").splitlines():
            sides = (
                []
                if line.startswith("#")
                else [[w.strip() for w in side.split(",")] for side in line.split("|")]
            )
            for side in sides:
                for key in (stem(word) for word in side if word.isalpha()):
                    same[key] += [word for word in side if word and stem(word) != key]
                    opposed[key] += [word for other in sides if other is not side for word in other]
    return {k: v for k, v in same.items() if k and v}, {k: v for k, v in opposed.items() if k and v}


class Editor:
    def __init__(self, random: Random) -> None:
        self._random = random
        self._common = {
            language: [
                word for word in wordfreq.top_n_list(language, 6000)[300:] if word.isalpha() and stem(word)
            ]
            for language in ("en", "zh")
        }

    def reword(self, sentence: str, rate: float) -> str:
        """Roughly what another outlet does to the words: synonyms, omissions and other wording."""
        same, _ = _relatives()
        pieces = _pieces(sentence)
        for at in self._content(pieces):
            if self._random.random() < rate:
                options = same.get(stem(pieces[at]))
                pieces[at] = self._random.choice(options) if options and self._random.random() < 0.6 else ""
        return "".join(pieces).strip() or sentence

    def keep_facts(self, sentence: str) -> str | None:
        """A synonym, a typing error, other small words, another order, or something left out."""
        same, _ = _relatives()
        pieces, device = _pieces(sentence), self._random.random()
        small = [at for at, piece in enumerate(pieces) if piece in _INTERCHANGEABLE]
        if device < 0.12 and len(pieces) > 12:
            return "".join(pieces[: self._random.randrange(len(pieces) * 2 // 3, len(pieces))]).strip()
        if device < 0.2 and (parts := _ATTRIBUTED.fullmatch(sentence)):
            frame = self._random.choice(
                ["According to {1}, {0}.", "{1} said {0}.", "{0}, according to {1}.", "{0}."]
            )
            return frame.format(*parts.groups())
        if device < 0.3 and small:
            at = self._random.choice(small)
            return _with(pieces, at, _INTERCHANGEABLE[pieces[at]])
        if device < 0.38 and (long := [at for at in self._content(pieces) if len(pieces[at]) > 6]):
            at, letter = self._random.choice(long), self._random.randrange(2, 5)
            return _with(pieces, at, pieces[at][:letter] + pieces[at][letter + 1 :])
        return self._swap_in(pieces, same)

    def change_fact(self, sentence: str, other_sentence: str) -> str | None:
        """None if the device that was drawn does not fit the sentence."""
        pieces, pick = _pieces(sentence), self._random.choice
        content, names = self._content(pieces), self.names(pieces)
        match self._random.randrange(9):
            case 0 if figures := [at for at, piece in enumerate(pieces) if piece.isdecimal()]:
                at = pick(figures)
                return _with(
                    pieces, at, str(int(pieces[at]) + self._random.randint(1, 9 + int(pieces[at]) // 2))
                )
            case 1 if verbs := [at for at, piece in enumerate(pieces) if piece in _AUXILIARIES]:
                at = pick(verbs)
                return (
                    None
                    if "not" in pieces
                    else _with(pieces, at, f"{pieces[at]} {pick(['not', 'no longer'])}")
                )
            case 2:
                return self._swap_in(pieces, _relatives()[1])
            case 3 if names:
                return _with(pieces, pick(names), self.invented_name())
            case 4 if len(names) > 1 and names[-1] - names[0] > 4 and pieces[names[0]] != pieces[names[-1]]:
                pieces[names[0]], pieces[names[-1]] = pieces[names[-1]], pieces[names[0]]
                return "".join(pieces)
            case 5 if days := [at for at, piece in enumerate(pieces) if piece in _WEEKDAYS]:
                return _with(pieces, days[0], pick([day for day in _WEEKDAYS if day != pieces[days[0]]]))
            case 6 if small := [at for at, piece in enumerate(pieces) if piece in _OPPOSED_FUNCTION_WORDS]:
                return _with(pieces, small[0], _OPPOSED_FUNCTION_WORDS[pieces[small[0]]])
            case 7 if content:
                return _with(
                    pieces, pick(content), pick(self._common["zh" if HAN.search(sentence) else "en"])
                )
            case 8:
                clause = "".join(_pieces(other_sentence)[-self._random.randint(6, 12) :])
                return f"{sentence.rstrip('.。')}{'，' if HAN.search(sentence) else ' and '}{clause}"
        return None

    def invented_name(self) -> str:
        return "".join(self._random.sample(_SYLLABLES, 3)).title()

    @staticmethod
    def names(pieces: list[str]) -> list[int]:
        return [
            at
            for at, piece in enumerate(pieces)
            if at and piece.istitle() and stem(piece) and piece not in _WEEKDAYS
        ]

    @staticmethod
    def _content(pieces: list[str]) -> list[int]:
        return [
            at for at, piece in enumerate(pieces)
            if len(piece) > 1 and piece.isalpha() and not piece[0].isupper() and stem(piece).isalpha()
        ]  # fmt: skip

    def _swap_in(self, pieces: list[str], relatives: dict[str, list[str]]) -> str | None:
        if not (places := [at for at in self._content(pieces) if stem(pieces[at]) in relatives]):
            return None
        at = self._random.choice(places)
        return _with(pieces, at, self._random.choice(relatives[stem(pieces[at])]))


def _pieces(sentence: str) -> list[str]:
    return segment_chinese(sentence) if HAN.search(sentence) else _PIECES.findall(sentence)


def _with(pieces: list[str], at: int, piece: str) -> str:
    return "".join([*pieces[:at], piece, *pieces[at + 1 :]])
