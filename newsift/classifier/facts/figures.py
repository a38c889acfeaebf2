"""Figures: their values however they are spelled, and when one only rounds another."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from newsift.text.numbers import number_words
from newsift.text.spelling import normalised
from newsift.text.words import HAN

NUMBER_WORDS = number_words("en")


def _each(table: dict[str, float]) -> dict[str, float]:
    return {word: value for words, value in table.items() for word in words.split()}


_SCALES = _each({
    "dozen": 12, "hundred": 1e2, "thousand k 千": 1e3, "万": 1e4, "lakh": 1e5, "million mln mn 百万": 1e6,
    "crore 千万": 1e7, "亿": 1e8, "billion bln bn": 1e9, "trillion trn tn 万亿": 1e12,
})  # fmt: skip
_ORDINALS = _each({
    "first": 1, "second twice": 2, "third": 3, "fourth": 4, "fifth": 5, "sixth": 6, "seventh": 7, "eighth": 8,
    "ninth": 9, "tenth": 10, "eleventh": 11, "twelfth": 12, "twentieth": 20,
})  # fmt: skip
_FRACTIONS = _each({"half": 1 / 2, "third thirds": 1 / 3, "quarter quarters": 1 / 4, "fifth fifths": 1 / 5})
# For each kind of quantity, its units and their sizes.
_QUANTITIES: dict[str, dict[str, float]] = {
    "time": {
        "seconds 秒": 1 / 3600, "minute minutes 分钟": 1 / 60,
        "hour hours 小时 个小时": 1, "day days 天": 24, "week weeks": 168,
        "month months 个月": 730, "year years": 8760, "decade decades": 87_600,
    },
    "length": {
        "mm millimetres millimeters 毫米": 1e-3, "cm centimetres centimeters 厘米": 0.01,
        "inch inches": 0.0254,
        "foot feet ft": 0.3048, "metre metres meter meters 米": 1, "mile miles mph": 1609.3,
        "km kph kmh kilometre kilometres kilometer kilometers 公里 千米": 1000,
    },
    "mass": {
        "grams 克": 1e-3, "lb lbs": 0.4536, "kg kilos kilograms 公斤 千克": 1,
        "ton tons tonne tonnes 吨": 1000,
    },
    "area": {"acre acres": 0.4047, "hectare hectares 公顷": 1},
    "share": {"percent": 1, "成": 10},
    "points": {"percentage 百分点 个百分点": 1, "basis bps 基点 个基点": 0.01},
    "heat": {"c celsius centigrade 摄氏度": 1, "f fahrenheit": 5 / 9},
}  # fmt: skip
_UNITS = {word: (kind, size) for kind, units in _QUANTITIES.items() for word, size in _each(units).items()}
_STARTS_A_NUMBER = {*NUMBER_WORDS, *_ORDINALS, *_FRACTIONS, *_SCALES}
_BEFORE_A_UNIT = ("of", "a", "an", "degrees", "个")
HEDGES = _each({
    "about around some roughly approximately estimated 约 大约 左右 约为 约有": 0,
    "nearly almost under less fewer close 近 将近 接近 不到 不足": -1,
    "over more top tops topped exceed exceeds exceeded above past 超 超过 逾 多 余 以上 突破": 1,
})  # fmt: skip

_SYMBOLS = {
    mark: f" {word} "
    for marks, word in {
        "%": "percent", "$": "dollar", "€": "euro", "£": "pound", "¥": "yen", "₹": "rupee", "₩": "won",
        "₽": "rouble", "&": "and", "▲↑📈": "up", "▼↓📉": "down", "✅✓✔🟢": "yes", "❌✗✘🔴": "not",
    }.items()
    for mark in marks
}  # fmt: skip
_SYMBOL = re.compile(f"[{''.join(_SYMBOLS)}]")
_NEEDS_SPELLING_OUT = re.compile(rf"[\d{''.join(_SYMBOLS)}+#-]|(?i:p[ec][rt])")
_GRADE = re.compile(r"(?<=[A-Z])(?:[+#]|-(?=[\s.,;]|$))")
_GRADES = {"+": " plus ", "#": " sharp ", "-": " minus "}
_PER_CENT = re.compile(r"\b(?:per[ -]cent|pct)\b", re.IGNORECASE)
_MINUS = re.compile(r"(?<![A-Za-z0-9.%)/-])[-−–](?=[$€£]?\d)")
_MIXED_NUMBER = re.compile(r"\b(\d{1,4})[- ](\d\d?)/(2|4|8|16|32)\b")
_SUFFIX = re.compile(r"(?<=\d)(?:st|nd|rd|th|:00)\b", re.IGNORECASE)
_MONEY_SCALE = re.compile(r"([$€£¥]\s?[\d.,]+)\s?([mb])\b|(\d)(m)\b", re.IGNORECASE)
_WHICH_WEEK = re.compile("([本上下])(?=周[一二三四五六日])")
_CURRENCIES = {"美元": "dollar", "欧元": "euro", "英镑": "pound", "日元": "yen", "元": "yuan"}
_CHINESE_CURRENCY = re.compile(rf"(?<=[\d ])(?:{'|'.join(_CURRENCIES)})")
_CHINESE_NUMBER = re.compile(
    r"(?<![\d周期万千])(?:百分之)?[零〇一二两三四五六七八九十][零〇一二两三四五六七八九十百千万亿点]{0,20}"
    r"(?=[多余]?[人名个位家起例次架辆艘座所条项件台岁年月日天周时分级号届场米吨元倍成比轮户栋只枚票]|小时|公里|美元|季度)"
    r"|百分之[零一二三四五六七八九十百点]{1,20}|\d{1,18}(?:\.\d{1,18})?(?:万亿|千万|百万|[万亿千])"
)


class Figure(NamedTuple):
    value: float
    step: float
    """The place of its last significant digit: 100 for 4,200."""
    hedge: int | None = None
    """0 for "about", 1 for "more than", -1 for "nearly"; None if it is given as exact."""
    kind: str = ""
    """What its unit measures, if it has one that can be converted."""
    amount: float = 0.0
    """Its value in that kind's base unit."""

    def restates(self, known: "Figure") -> bool:
        """Is this the known figure again, perhaps in other units or rounded?"""
        if (self.hedge or 0) * (known.hedge or 0) < 0:
            return False
        if self.kind and known.kind:
            if self.kind != known.kind:
                return False
            if not math.isclose(self.amount * known.value, known.amount * self.value):
                return math.isclose(self.amount, known.amount, rel_tol=0.03 if self.hedge is None else 0.1)
        if math.isclose(self.value, known.value):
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


def spell_out(text: str) -> str:
    """Rewrites signs and numerals so that splitting into words keeps their meaning."""
    if not text.isascii():
        text = normalised(text)
        if HAN.search(text):
            text = _CHINESE_NUMBER.sub(_in_digits, _WHICH_WEEK.sub(r" \1 ", text))
            text = _CHINESE_CURRENCY.sub(lambda found: f" {_CURRENCIES[found[0]]} ", text)
    if not _NEEDS_SPELLING_OUT.search(text):
        return text
    text = _MIXED_NUMBER.sub(lambda found: f"{int(found[1]) + int(found[2]) / int(found[3]):g}", text)
    text = _MONEY_SCALE.sub(lambda found: f"{found[1] or found[3]} {(found[2] or found[4]).lower()}n", text)
    text = _MINUS.sub(" minus ", _SUFFIX.sub("", _PER_CENT.sub("percent", text)))
    text = _GRADE.sub(lambda found: _GRADES[found[0]], text.replace("US$", "$"))
    return _SYMBOL.sub(lambda found: _SYMBOLS[found[0]], text)


def _in_digits(found: re.Match[str]) -> str:
    written = found[0].removeprefix("百分之")
    unit = "%" if written != found[0] else ""
    if written[0].isdigit():
        digits = written.rstrip("百千万亿")
        return f" {float(digits) * _SCALES[written.removeprefix(digits)]:.0f} "
    import cn2an  # slow to import, and only Chinese numerals need it

    with suppress(ValueError, KeyError):
        return f" {cn2an.cn2an(written, 'smart'):.12g}{unit} "
    return found[0]


def read_figure(words: Sequence[str], at: int) -> tuple[Figure, int] | None:
    """The figure that starts at this place among lower-case words, and the place after it and its unit."""
    if not (words[at] in _STARTS_A_NUMBER or words[at][0].isdecimal()):
        return None
    if not (number := _read_number(words, at)):
        return None
    value, end, fraction = number
    while end < len(words) and words[end] in _SCALES:
        value, end, fraction = value * _SCALES[words[end]], end + 1, False
    if at and words[at - 1] == "minus":
        value = -value
    around = [*words[max(0, at - 3) : at], *(each for each in words[end : end + 2] if not each.isascii())]
    hedge = next((int(HEDGES[each]) for each in reversed(around) if each in HEDGES), None)
    unit = next((n for n in range(end, min(end + 3, len(words))) if words[n] not in _BEFORE_A_UNIT), None)
    if unit is not None and (words[unit] in _UNITS or (fraction and words[unit] == "point")):
        kind, size = _UNITS.get(words[unit], ("points", 1))
        amount = (value - 32 * (kind == "heat" and size != 1)) * size
        end = unit + 1 + (kind == "points" and words[unit + 1 : unit + 2] in (["point"], ["points"]))
        return Figure(value, _step(value), hedge, kind, amount), end
    if fraction:
        return Figure(1 / value, 1, 0, "share", value * 100), end
    return Figure(value, _step(value), hedge), end


def _read_number(words: Sequence[str], at: int) -> tuple[float, int, bool] | None:
    """Its value, the place after it, and whether it is a fraction in words."""
    word, end = words[at], at + 1
    before = words[at - 1] if at else ""
    following = words[end] if end < len(words) else ""
    if word[0].isdecimal():
        plain = word.replace(",", "")
        return float((plain if plain.count(".") < 2 else _version(plain))[:18]), end, False
    if word in _FRACTIONS and (
        word == "half" or following == "point" or (before == "a" and following == "of")
    ):
        return (
            _FRACTIONS[word],
            end + (following == "a" and end + 1 < len(words) and words[end + 1] in _SCALES),
            True,
        )
    if word in NUMBER_WORDS:
        value: float = NUMBER_WORDS[word]
        if value and following in ("third", "thirds", "fifths") and value < 5:
            return value * _FRACTIONS[following], end + 1, True
        if value >= 20 and 0 < (units := NUMBER_WORDS.get(following) or _ORDINALS.get(following, 0)) < 10:
            return value + units, end + 1, False
        return value, end, False
    if word in _ORDINALS:
        return _ORDINALS[word], end, False
    return (_SCALES[word], end, False) if word in _SCALES and before == "a" else None


def _version(dotted: str) -> str:
    """Keeps 1.2.13 and 1.21.3 apart, and under one, where nothing is taken to be rounded."""
    return "0." + "".join(part.zfill(3) for part in dotted.split(".")) + "1"


def _step(value: float) -> float:
    digits, _, exponent = f"{abs(value):.11e}".partition("e")
    return 10.0 ** (int(exponent) - len(digits.rstrip("0")) + 2)
