"""Where a sentence is a source's although the letters differ, and where it is not although they agree."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from newsift.classifier.facts.statement import Role, read_statement
from newsift.classifier.facts.turning_points import advances, undoes
from newsift.records import FactChange

_ELLIPSIS = re.compile(r"\s*(?:…+|\.\.\.|\[(?:…|\.\.\.)\])(?:\s*\[\+\d+ chars\]|\s*(?i:read more))?$")
_SIGNED = re.compile(r"(.{12,})(?: [-–—|] |_)([^-–—|_]{2,30})")
_CREDITED = re.compile(r"([^:：]{2,20})[:：] ?(.{12,})")
_SHORT_LINE = 24


def is_cut_short(sentence: str, sources: Iterable[str]) -> bool:
    """A teaser breaks off anywhere, even inside a word or a figure."""
    if not (mark := _ELLIPSIS.search(sentence[-40:])):
        return False
    start = sentence.removesuffix(mark[0])
    return any(each.startswith(start) for each in sources)


def is_quoted_in(sentence: str, longer: str) -> bool:
    """A quotation of several sentences is split in one article and kept whole in another."""
    core = sentence.strip("\"“”'‘’ ")
    return (
        core.endswith(".") and core[0].isupper() and any(lead + core in longer for lead in ('"', "“", ". "))
    )


def is_retitled(headline: str, earlier: str, same_body: bool) -> bool:
    """The same headline under an outlet's name.

    Two different names may be two places, as in "Flood warning - Tarnby", unless the body is the same too.
    """
    own = _unsigned(headline)
    return own == earlier or (same_body and own == _unsigned(earlier))


def _unsigned(headline: str) -> str:
    if len(headline) < 300:
        if (signed := _SIGNED.fullmatch(headline)) and _may_be_outlet(signed[2]):
            return signed[1]
        if (credited := _CREDITED.fullmatch(headline)) and _may_be_outlet(credited[1]):
            return credited[2]
    return headline


def _may_be_outlet(text: str) -> bool:
    """Not a status such as "Resolved" or "False Alarm"."""
    if not text.isascii():
        return text.endswith(("网", "报", "新闻", "财经", "社"))
    tokens = read_statement(f"from {text}", "en")[1:]
    return (
        all(not word[0].islower() and not word.lower().endswith(("ed", "ing")) for word in text.split())
        and (text.startswith("The ") or any(token.weight >= 2.6 and not token.senses for token in tokens))
        and not any(undoes(each) or advances(each) or each.role is Role.NEGATION for each in tokens)
    )


def swapped_lines(sentences: Sequence[str], sources: Sequence[Sequence[str]]) -> list[FactChange]:
    """In a list such as "North line / Closed", a short line means what it does by the line before it."""
    pairs = [pair for pair in pairwise(sentences) if len(pair[1]) <= _SHORT_LINE]
    if not pairs:
        return []
    earlier = [pair for source in sources for pair in pairwise(source) if len(pair[1]) <= _SHORT_LINE]
    known, follows = set(earlier), dict(earlier)
    lines = set(follows.values())
    return [
        FactChange(follows[label], line)
        for label, line in pairs
        if label in follows and line in lines and (label, line) not in known
    ]
