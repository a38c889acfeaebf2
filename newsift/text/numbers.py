"""Single numbers, in digits or as a word."""

import re
from functools import cache

from newsift.text.profile import profile
from newsift.text.spelling import folded

_GROUPED = re.compile(r"(?!0)\d{1,3}([.,])(?:\d{2,3}\1)*\d{3}(?:(?!\1)[.,](\d+))?")
_SPELLED = (*range(2, 100), *range(200, 1000, 100))
"""Not one, which in most languages is also an article."""


def plain_digits(written: str, language: str) -> str:
    """Without marks between thousands, and with a point before decimals. A version stays as it is."""
    marks = written.count(".") + written.count(",")
    grouped = _GROUPED.fullmatch(written)
    if grouped and (marks > 1 or grouped[1] != profile(language).decimal):
        whole = written[: grouped.start(2) - 1] if grouped[2] else written
        parts = whole.split(grouped[1])
        # Only India groups by two, and it does so with commas: 10.15.200 is a version.
        if grouped[1] == "," or all(len(part) == 3 for part in parts[1:]):
            return "".join(parts) + (f".{grouped[2]}" if grouped[2] else "")
    return written.replace(",", ".") if marks == 1 else written


@cache
def number_words(language: str) -> dict[str, int]:
    """Folded, in every gender and case that the Unicode CLDR spells."""
    known = profile(language)
    words = dict(known.number_words)
    if rules := language if known.numerals is None else known.numerals:
        from unicode_rbnf import RbnfEngine

        engine = RbnfEngine.for_language(rules)
        for value in _SPELLED:
            for spelled in engine.format_number(value).text_by_ruleset.values():
                if not re.search(r"[\s\d\u200b-]", spelled):
                    words.setdefault(folded(spelled, language), value)
    return {word: value for word, value in words.items() if word not in known.not_numbers.split()}
