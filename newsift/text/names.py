"""Names of people, companies and places, told by their capitals and their rarity."""

import re
from functools import cache

from newsift.text.terms import term_of_stem, terms_of, weight_of
from newsift.text.words import HAN, stem

_RARE_FROM = 3.6
_LOWER_CASE_WORD = re.compile(r"(?<![\w'’])[a-z]{4}")
_CAPITALISED = re.compile(r"[A-Z][\w.&'’-]*")
_CAPITALISED_INSIDE = re.compile(r"(?<=[\w,][ \n])[A-Z][\w.&'’-]*")
_CALENDAR = (
    "Monday Tuesday Wednesday Thursday Friday Saturday Sunday January February March April June July August "
    "September October November December Jan Feb Aug Sept Oct Nov Dec"
)
_PROPER_TAGS = ("nr", "ns", "nt", "nz")


def shows_case(text: str) -> bool:
    """False for a headline in capitals or in Title Case, where a capital says nothing."""
    return _LOWER_CASE_WORD.search(text) is not None


def is_name(word: str, term: int, *, telling_case: bool) -> bool:
    if HAN.match(word):
        return bool(_chinese_names(word))
    return word[0].isupper() and (telling_case or weight_of(term) >= _RARE_FROM)


def names_in(text: str) -> set[int]:
    """As terms."""
    if not text.isascii() and HAN.search(text):
        return _chinese_names(text)
    names = {term for term in terms_of(" ".join(_CAPITALISED.findall(text))) if weight_of(term) >= _RARE_FROM}
    if shows_case(text):
        names.update(terms_of(" ".join(_CAPITALISED_INSIDE.findall(text))))
    return names - _calendar_terms()


@cache
def _calendar_terms() -> set[int]:
    return set(terms_of(_CALENDAR))


def _chinese_names(text: str) -> set[int]:
    import rjieba

    tagged = [(stem(word), tag) for word, tag in rjieba.tag(text) if HAN.match(word)]
    # The tagger marks a word that its dictionary lacks with x.
    return {
        term_of_stem(word) for word, tag in tagged if word and (tag.startswith(_PROPER_TAGS) or tag == "x")
    }
