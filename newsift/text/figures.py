"""The figures of a sentence: their values however they are spelled, and when one only rounds another."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import regex

from newsift.text.numbers import number_words, plain_digits
from newsift.text.profile import phrases, profile
from newsift.text.spelling import folded, normalised, simplified
from newsift.text.terms import term_of
from newsift.text.words import split_words

_CURRENCIES = {"$": "dollar", "€": "euro", "£": "pound", "¥": "yen", "₹": "rupee", "₩": "won", "₽": "rouble"}
_MINUS = "−"
_MOST_DIGITS = 15
_WINDOW = 4
"""How many words a hedge, a scale or a unit may take up."""
# Digits with whatever ties them into a score, a time, a date or a part number; or a sign that matters.
_DIGITS_OR_SIGN = re.compile(
    r"((?:(?<=[A-Za-z])|(?<=[A-Za-z]-))\d+(?:[.,:/-]\d+)*(?:[A-Za-z](?![A-Za-z]))?)"
    r"|(\d+(?:[.,:/–-]\d+)*(?:[A-Za-z](?![A-Za-z]))?)"
    rf"|((?<![\w.%)/-])[-−–](?=[$€£]?\d))|([%{''.join(_CURRENCIES)};:()!?、。]|[,.](?=\s|$)|,)"
)
_MIXED_NUMBER = re.compile(r"\b(\d{1,4})[- ](\d\d?)/(2|4|8|16|32)\b(?!/)")
_SHORT_SCALE = re.compile(r"([$€£¥]\s?[\d.,]{1,20})\s?([mb])\b|(?<=\d)(m)\b", re.IGNORECASE)
_ORDINAL_ENDING = re.compile(r"(?<=\d)(?:st|nd|rd|th|:00)\b", re.IGNORECASE)
_MYRIAD_SCALES = re.compile(r"(?<=\d)([多余여]?)([百千万萬亿億兆백천만억조]{1,3})(?![米克瓦])")
_HAN_NUMBER = "[零〇一二两兩三四五六七八九十][零〇一二两兩三四五六七八九十百千万萬亿億点]{0,20}"


class Figure(NamedTuple):
    value: float
    """Not a number for an identifier that has none, such as 1.2.13, 2-1 or 14:30."""
    step: float
    """The place of its last significant digit: 100 for 4,200."""
    hedge: int | None = None
    """0 for "about", 1 for "more than", -1 for "nearly"; None if it is given as exact."""
    kind: str = ""
    """What its unit measures, if it has one that can be converted."""
    amount: float = 0.0
    """Its value in that kind's base unit."""
    counts: int | None = None
    """The term of its currency or unit, or else of the content word that follows it."""
    identifier: str = ""
    """As written, if it may name something and not measure it: 3.20 is then neither 3.2 nor near 3.19."""

    @property
    def key(self) -> str:
        """The same for figures that are written differently but are exactly equal."""
        return self.identifier or f"{self.value:.15g}"

    def restates(self, known: "Figure") -> bool:
        """Is this the known figure again, perhaps in other units or rounded?"""
        if (self.hedge or 0) * (known.hedge or 0) < 0:
            return False
        if self.identifier or known.identifier:
            return self.key == known.key
        if self.kind and known.kind:
            if self.kind != known.kind:
                return False
            if not math.isclose(self.amount * known.value, known.amount * self.value):
                return math.isclose(self.amount, known.amount, rel_tol=0.03 if self.hedge is None else 0.1)
        if self.key == known.key:
            return True
        if self.step <= known.step * 1.01 or self.value <= 0:
            return False
        gap = known.value - self.value
        if self.hedge is None:
            # A toll that goes from 28 to 30, or a year from 2019 to 2020, has not been rounded.
            roundable = known.value >= 1e5 or (known.step < 1 and self.step < 1)
            return roundable and abs(gap) <= min(self.step / 2, 0.025 * self.value)
        return gap * self.hedge >= 0 and abs(gap) <= min(
            self.step, self.value * (0.5 if self.hedge > 0 else 0.15)
        )


def figures_in(text: str, language: str) -> list[Figure]:
    """In the order of the text."""
    return _Reader(text, language).figures()


class _Reader:
    def __init__(self, text: str, language: str) -> None:
        self._language = language
        self._profile = profile(language)
        self._spelled = number_words(language)
        self._ordinals = self._profile.ordinals.split()
        self._words: list[str] = []
        self._after_letters: set[int] = set()
        parts = _DIGITS_OR_SIGN.split(self._rewritten(normalised(text, language)))
        for at in range(0, len(parts), 5):
            self._words += filter(None, [folded(word, language) for word in split_words(parts[at], language)])
            if at + 1 < len(parts):
                tied, digits, minus, sign = parts[at + 1 : at + 5]
                if tied:
                    self._after_letters.add(len(self._words))
                self._words.append(_MINUS if minus else (tied or digits or sign).lower().replace("–", "-"))

    def _rewritten(self, text: str) -> str:
        """With the forms that splitting into words would spoil written out."""
        if self._profile.counters:
            numerals = (
                rf"百分之({_HAN_NUMBER})|(?<![\d周期万千]){_HAN_NUMBER}(?=[多余]?[{self._profile.counters}])"
            )
            text = re.sub(numerals, _in_digits, text)
        if self._profile.myriads:
            return _MYRIAD_SCALES.sub(lambda found: f" {' '.join(found[2])} {found[1]} ", text)
        if self._language == "en":
            text = _MIXED_NUMBER.sub(lambda found: f"{int(found[1]) + int(found[2]) / int(found[3]):g}", text)
            text = _SHORT_SCALE.sub(lambda found: f"{found[1] or ''} {(found[2] or found[3]).lower()}n", text)
            text = _ORDINAL_ENDING.sub("", text.replace("US$", "$"))
        return re.sub(r"(?<=\d)(?=[kK]\b)", " ", text)

    def figures(self) -> list[Figure]:
        found, at = [], 0
        while at < len(self._words):
            figure, at = self._figure(at) or (None, at + 1)
            if figure:
                found.append(figure)
        return found

    def _figure(self, start: int) -> tuple[Figure, int] | None:
        """The figure that starts at this word, and the place after it."""
        word = self._words[start]
        written = plain_digits(word, self._language) if word[0].isdecimal() else ""
        is_number = written.replace(".", "", 1).isdecimal() and len(written) <= _MOST_DIGITS
        if written and (not is_number or start in self._after_letters):
            value = float(written) if is_number else math.nan
            sign = "-" * (self._words[start - 1 : start] == [_MINUS])
            return Figure(value, 0, counts=self._counted(start + 1), identifier=sign + written), start + 1
        if not (number := self._number(start)):
            return None
        value, end, fraction = number
        before = self._words[max(0, start - _WINDOW) : start]
        currency = _CURRENCIES.get(before[-1] if before else "")
        before = before[:-1] if currency else before
        if before[-1:] == [_MINUS]:
            value, before = -value, before[:-1]
        kind, size, after = self._unit(before, end)
        currency = currency or _CURRENCIES.get("".join(self._words[end : end + 1]))
        counts = (
            term_of(currency or "percent", "en")
            if currency or (kind, size) == ("share", 1)
            else self._counted(end)
        )
        hedge = self._hedge([each for each in before if each != "%"], after)
        if fraction and not kind:
            return Figure(value * 100, 1, 0, "share", value * 100, counts), end
        figure = Figure(value, _step(value), hedge, kind, value * size, counts)
        # Nothing shows that a bare decimal or a long run of digits is an amount, so it is never rounded.
        bare = end == start + 1 and hedge is None and not (kind or currency)
        if bare and ("." in written or (word.isdecimal() and len(word) > 4)):
            figure = figure._replace(identifier="-" * (value < 0) + written)
        return figure, end

    def _number(self, at: int) -> tuple[float, int, bool] | None:
        """Its value with its scales, the place after it, and whether it is only a fraction in words."""
        words, fraction = self._words, False
        if words[at][0].isdecimal():
            value, at = float(plain_digits(words[at], self._language)), at + 1
        elif self._profile.fractions and (part := self._sized(self._profile.fractions, at)):
            (value, at), fraction = part, True
        elif words[at] in self._spelled:
            value, at = self._in_words(at)
        elif words[at] in self._ordinals:
            return self._ordinals.index(words[at]) + 1, at + 1, False
        elif at and words[at - 1] in self._profile.one.split() and self._sized(self._profile.scales, at):
            value = 1
        else:
            return None
        # "Two million three hundred thousand": a scale multiplies the smaller parts before it.
        parts = [value]
        while len(parts) < 8 and (scale := self._sized(self._profile.scales, at)):
            (size, at), fraction = scale, False
            group = parts.pop()
            while parts and parts[-1] < size:
                group += parts.pop()
            parts.append(group * size)
            if (rest := self._rest(at, size)) and rest[0] < size:
                parts.append(rest[0])
                at = rest[1]
            if not abs(parts[0]) < 1e30:
                break
        return sum(parts), at, fraction

    def _in_words(self, at: int) -> tuple[float, int]:
        value, end = self._spelled[self._words[at]], at + 1
        for _ in range(2):
            following = end + (self._words[end : end + 1] == [self._profile.plus])
            word = "".join(self._words[following : following + 1])
            small = self._spelled.get(word, word in self._ordinals and self._ordinals.index(word) + 1)
            if value >= 20 and 0 < small < (100 if value % 100 == 0 else 10 if value % 10 == 0 else 0):
                value, end = value + small, following + 1
        return value, end

    def _rest(self, at: int, scale: float) -> tuple[float, int] | None:
        """A smaller number that goes on from a scale."""
        word = "".join(self._words[at : at + 1])
        if self._profile.myriads and word.isdecimal() and len(word) <= 4:
            return float(word), at + 1
        at += word == self._profile.plus and scale == 100
        return self._in_words(at) if at < len(self._words) and self._words[at] in self._spelled else None

    def _unit(self, before: list[str], at: int) -> tuple[str, float, int]:
        """Its kind, its size and the place after it."""
        percent = f"% {self._profile.percent}"
        if found := self._sized({1: percent}, at):
            return "share", 1, found[1]
        if self._profile.percent_first and phrases(percent, after="$").search(" ".join(before)):
            return "share", 1, at
        for kind, sizes in self._profile.units.items():
            if found := self._sized(sizes, at):
                return kind, *found
        return "", 0, at

    def _sized(self, table: Mapping[float, str], at: int) -> tuple[float, int] | None:
        """The size of the phrase that starts here, and the place after it."""
        following = " ".join(self._words[at : at + _WINDOW])
        if not _any_of(*table.values()).match(following):
            return None
        for size, listed in table.items():
            if found := phrases(listed).match(following):
                return size, at + found[0].count(" ") + 1
        return None

    def _hedge(self, before: list[str], end: int) -> int | None:
        known = self._profile
        for hedge, listed in ((1, known.over), (-1, known.under), (0, known.about)):
            if phrases(listed, after="$").search(" ".join(before)):
                return hedge
            # What is counted may come between.
            if known.hedges_follow and phrases(listed, r"(?:[^\s\d,.;、。]+ )?").match(
                " ".join(self._words[end : end + 3])
            ):
                return hedge
        return None

    def _counted(self, at: int) -> int | None:
        for word in self._words[at : at + 3]:
            if not word[0].isalpha() or word in self._spelled:
                break
            if term := term_of(word, self._language):
                return term
        return None


@cache
def _any_of(*listed: str) -> regex.Pattern[str]:
    return phrases(" ".join(listed))


def _in_digits(found: re.Match[str]) -> str:
    import cn2an  # slow to import, and only Chinese numerals need it

    with suppress(ValueError, KeyError, IndexError):
        return f" {cn2an.cn2an(simplified(found[1] or found[0]), 'smart'):.12g}{'%' if found[1] else ''} "
    return found[0]


def _step(value: float) -> float:
    digits, _, exponent = f"{abs(value):.11e}".partition("e")
    return 10.0 ** (int(exponent) - len(digits.rstrip("0")) + 2)
