"""The figures of a sentence: their values however they are spelled, and when one only rounds another."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, lru_cache
from itertools import compress, count
from typing import NamedTuple

from newsift.text.memo import Memo, flattened
from newsift.text.numbers import number_words, plain_digits
from newsift.text.profile import may_start, phrases, profile
from newsift.text.spelling import folded, normalised, simplified
from newsift.text.terms import term_of
from newsift.text.words import is_unspaced, split_words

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
_DIGIT = re.compile(r"\d")
_THOUSANDS_AS_K = re.compile(r"(\d)(?=[kK]\b)")
_MIXED_NUMBER = re.compile(r"\b(\d{1,4})[- ](\d\d?)/(2|4|8|16|32)\b(?!/)")
_SHORT_SCALE = re.compile(r"([$€£¥]\s?[\d.,]{1,20})\s?([mb])\b|(?<=\d)(m)\b", re.IGNORECASE)
_M_OR_B = re.compile(r"[\d.,]\s?[mbMB]\b")
_ORDINAL_ENDING = re.compile(r"(\d)(?i:st|nd|rd|th|:00)\b(?::00\b)*")
_MYRIAD_SCALES = re.compile(r"(?<=\d)([多余여]?)([百千万萬亿億兆백천만억조]{1,3})(?![米克瓦])")
_WHAT_IS_COUNTED = r"(?:[^\s\d,.;、。]+ )?"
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
        if self.identifier and known.identifier:
            return self.identifier == known.identifier
        # Writing numbers out is slow, and most are far apart.
        same = math.isclose(self.value, known.value) and self.key == known.key
        if self.identifier or known.identifier:
            return same
        if self.kind and known.kind:
            if self.kind != known.kind:
                return False
            if not math.isclose(self.amount * known.value, known.amount * self.value):
                return math.isclose(self.amount, known.amount, rel_tol=0.03 if self.hedge is None else 0.1)
        if same:
            return True
        if self.step <= known.step * 1.01 or self.value <= 0:
            return False
        gap = known.value - self.value
        if self.hedge is None:
            # A toll that goes from 28 to 30, or a year from 2019 to 2020, has not been rounded.
            roundable = known.value >= 1e5 or (known.step < 1 and self.step < 1)
            return roundable and abs(gap) <= min(self.step / 2, 0.025 * self.value)
        leeway = min(self.step, self.value * (0.5 if self.hedge > 0 else 0.15))
        return gap * self.hedge >= 0 and abs(gap) <= leeway


def figures_in(text: str, language: str) -> list[Figure]:
    """In the order of the text."""
    grammar = _grammar(language)
    words = grammar.words(text)
    starts = list(compress(count(), map(grammar.may_start_a_figure, words)))
    return _FigureParser(words, grammar).figures(starts) if starts else []


class _AfterLetters(str):
    """Digits that are tied to letters, as in A320."""


class _Sizes:
    """Phrases that each stand for a size of some kind."""

    def __init__(self, tables: Mapping[str, Mapping[float, str]]) -> None:
        listed = [(kind, size, each) for kind, table in tables.items() for size, each in table.items()]
        any_of = " ".join(each for _, _, each in listed)

        def starting_with(word: str) -> tuple[tuple[str, float, str], ...]:
            tried = listed if may_start(any_of, word) else ()
            return tuple(each for each in tried if may_start(each[2], word))

        self._starting_with = Memo(starting_with).__getitem__

    def at(self, words: list[str], at: int) -> tuple[str, float, int] | None:
        """The kind and size of the phrase that starts here, and the place after it."""
        for kind, size, listed in self._starting_with(words[at]) if at < len(words) else ():
            if found := phrases(listed).match(" ".join(words[at : at + _WINDOW])):
                return kind, size, at + found[0].count(" ") + 1
        return None


class _Grammar:
    """How one language writes figures."""

    def __init__(self, language: str) -> None:
        self.language = language
        self.profile = known = profile(language)
        self.spelled = number_words(language)
        self.ordinals = known.ordinals.split()
        self.scales, self.fractions = _Sizes({"": known.scales}), _Sizes({"": known.fractions})
        self.percent, self.units = _Sizes({"share": {1: f"% {known.percent}"}}), _Sizes(known.units)
        self.any_hedge = phrases(f"{known.over} {known.under} {known.about}", after="$")
        self._parts_and_scales = " ".join([*known.fractions.values(), *known.scales.values()])
        self.may_start_a_figure = Memo(self._may_start_a_figure).__getitem__
        self._words_of_chunk = Memo(self._split).__getitem__

    def words(self, text: str) -> list[str]:
        """Folded, with the digits and signs among them."""
        text = self._rewritten(normalised(text, self.language))
        if is_unspaced(text):
            return list(self._split(text))
        return flattened(map(self._words_of_chunk, text.split()))

    def _split(self, text: str) -> tuple[str, ...]:
        if text.isalpha() and text.isascii():
            return (folded(text, self.language),)
        words: list[str] = []
        parts = _DIGITS_OR_SIGN.split(text)
        for at in range(0, len(parts), 5):
            written = split_words(parts[at], self.language)
            words += filter(None, [folded(each, self.language) for each in written])
            if at + 1 < len(parts):
                tied, digits, minus, sign = parts[at + 1 : at + 5]
                word = _MINUS if minus else (tied or digits or sign).lower().replace("–", "-")
                words.append(_AfterLetters(word) if tied else word)
        return tuple(words)

    def _may_start_a_figure(self, word: str) -> bool:
        is_number = word[0].isdecimal() or word in self.spelled or word in self.ordinals
        return is_number or may_start(self._parts_and_scales, word)

    def _rewritten(self, text: str) -> str:
        """With the forms that splitting into words would spoil written out."""
        if self.profile.counters:
            numerals = (
                rf"百分之({_HAN_NUMBER})|(?<![\d周期万千]){_HAN_NUMBER}(?=[多余]?[{self.profile.counters}])"
            )
            text = re.sub(numerals, _in_digits, text)
        if self.profile.myriads:
            return _MYRIAD_SCALES.sub(lambda found: f" {' '.join(found[2])} {found[1]} ", text)
        if not _DIGIT.search(text):
            return text.replace("US$", "$") if self.language == "en" else text
        if self.language == "en":
            text = _MIXED_NUMBER.sub(_as_decimal, text) if "/" in text else text
            text = _SHORT_SCALE.sub(_as_scale, text) if _M_OR_B.search(text) else text
            text = _ORDINAL_ENDING.sub(r"\1", text.replace("US$", "$"))
        return _THOUSANDS_AS_K.sub(r"\1 ", text)


class _FigureParser:
    def __init__(self, words: list[str], grammar: _Grammar) -> None:
        self._words, self._grammar = words, grammar
        self._language, self._profile = grammar.language, grammar.profile
        self._spelled, self._ordinals = grammar.spelled, grammar.ordinals

    def figures(self, starts: list[int]) -> list[Figure]:
        found, end = [], 0
        for start in starts:
            if start >= end and (read := self._figure(start)):
                found.append(read[0])
                end = read[1]
        return found

    def _figure(self, start: int) -> tuple[Figure, int] | None:
        """The figure that starts at this word, and the place after it."""
        word = self._words[start]
        written = plain_digits(word, self._language) if word[0].isdecimal() else ""
        is_number = written.replace(".", "", 1).isdecimal() and len(written) <= _MOST_DIGITS
        if written and (not is_number or isinstance(word, _AfterLetters)):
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
        symbol = currency or ("percent" if (kind, size) == ("share", 1) else "")
        counts = term_of(symbol, "en") if symbol else self._counted(end)
        hedge = self._hedge(" ".join([each for each in before if each != "%"]), after)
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
        elif part := self._grammar.fractions.at(words, at):
            (_, value, at), fraction = part, True
        elif words[at] in self._spelled:
            value, at = self._in_words(at)
        elif words[at] in self._ordinals:
            return self._ordinals.index(words[at]) + 1, at + 1, False
        elif at and words[at - 1] in self._profile.one.split() and self._grammar.scales.at(words, at):
            value = 1
        else:
            return None
        # "Two million three hundred thousand": a scale multiplies the smaller parts before it.
        parts = [value]
        while len(parts) < 8 and (scale := self._grammar.scales.at(words, at)):
            (_, size, at), fraction = scale, False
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
        if found := self._grammar.percent.at(self._words, at):
            return found
        known = self._profile
        if known.percent_first and phrases(f"% {known.percent}", after="$").search(" ".join(before)):
            return "share", 1, at
        return self._grammar.units.at(self._words, at) or ("", 0, at)

    def _hedge(self, before: str, end: int) -> int | None:
        known, after = self._profile, " ".join(self._words[end : end + 3])
        if known.hedges_follow or self._grammar.any_hedge.search(before):
            for hedge, listed in ((1, known.over), (-1, known.under), (0, known.about)):
                follows = known.hedges_follow and phrases(listed, _WHAT_IS_COUNTED).match(after)
                if follows or phrases(listed, after="$").search(before):
                    return hedge
        return None

    def _counted(self, at: int) -> int | None:
        for word in self._words[at : at + 3]:
            if not word[0].isalpha() or word in self._spelled:
                break
            if term := term_of(word, self._language):
                return term
        return None


_grammar = cache(_Grammar)


def _as_scale(found: re.Match[str]) -> str:
    return f"{found[1] or ''} {(found[2] or found[3]).lower()}n"


def _as_decimal(found: re.Match[str]) -> str:
    return f"{int(found[1]) + int(found[2]) / int(found[3]):g}"


def _in_digits(found: re.Match[str]) -> str:
    import cn2an  # slow to import, and only Chinese numerals need it

    with suppress(ValueError, KeyError, IndexError):
        return f" {cn2an.cn2an(simplified(found[1] or found[0]), 'smart'):.12g}{'%' if found[1] else ''} "
    return found[0]


@lru_cache(4096)
def _step(value: float) -> float:
    digits, _, exponent = f"{abs(value):.11e}".partition("e")
    return 10.0 ** (int(exponent) - len(digits.rstrip("0")) + 2)
