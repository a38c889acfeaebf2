"""The entries of `languages.toml`: how the words and figures of each language are read."""

from functools import cache
from pathlib import Path
from typing import Literal

import msgspec
import regex

UNKNOWN = "und"


class Profile(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    codes: str = ""
    """Other codes that mean this language."""
    word_data: bool = True
    """Whether wordfreq has its word frequencies."""

    density: float = 1
    """How many characters of English one of its characters is worth."""
    segmenter: str = ""
    """For a script without spaces: `jieba`, or the name of a BudouX model."""
    latin_as_english: bool = False
    """Whether its texts quote names in Latin letters, which are then read as English."""
    spelling: str = ""
    """The code by which wordfreq folds its spelling, if not its own."""
    spellings: dict[str, str] = {}
    """Short forms, each with the word that it stands for."""
    apostrophe: Literal["ending", "article", "letter"] = "ending"
    """What an apostrophe sets off: Ankara'da, l'Italie, or nothing."""
    function_words: str = ""
    """Without a list, they are told by their frequency."""

    stemmer: str = ""
    """A Snowball algorithm. The next four fields serve the languages that have none."""
    inflection: str = ""
    """A regular expression for what a word loses."""
    endings: str = ""
    stacked_endings: bool = False
    """Whether endings pile up, and come off until a listed word is left."""
    prefixes: str = ""
    """One comes off if a commoner word is left."""

    decimal: Literal[".", ",", ""] = "."
    """Empty where countries differ: three digits after either mark are then thousands."""
    numerals: str | None = None
    """The CLDR rules that spell its numbers, if not those of its own code. Empty for none."""
    number_words: dict[str, int] = {}
    one: str = ""
    """Articles that mean one before a scale."""
    plus: str = ""
    """The word between tens and units."""
    not_numbers: str = ""
    """Number words that more often mean something else."""
    ordinals: str = ""
    """In order, from the first."""
    fractions: dict[float, str] = {}
    counters: str = ""
    """The characters after which Chinese numerals are a number, and not part of a word."""
    myriads: bool = False
    """Whether scales are written straight after digits, and add up: 1億2000万."""
    scales: dict[float, str] = {}
    percent: str = ""
    percent_first: bool = False
    units: dict[str, dict[float, str]] = {}
    """For each kind of quantity, the sizes of its units."""
    about: str = ""
    over: str = ""
    under: str = ""
    hedges_follow: bool = False
    """Whether those three may also come after the figure."""
    negations: str = ""


PROFILES = msgspec.toml.decode(
    Path(__file__).with_name("languages.toml").read_bytes(), type=dict[str, Profile]
)
_CODES = {alias: code for code, each in PROFILES.items() for alias in each.codes.split()}
_NOTHING_KNOWN = Profile("", word_data=False, decimal="", numerals="")


def profile(language: str) -> Profile:
    return PROFILES.get(language, _NOTHING_KNOWN)


def usual_code(code: str) -> str:
    return _CODES.get(code, code)


@cache
def phrases(listed: str, before: str = "", after: str = "") -> regex.Pattern[str]:
    """Finds any of a profile's phrases among folded words that are joined by spaces."""
    choices = "|".join(listed.split()).replace("*", r"\S*").replace("_", " ") or "(?!)"
    return regex.compile(rf"{before}(?<!\S)(?:{choices})(?!\S){after}")


def may_start(listed: str, word: str) -> bool:
    return bool(phrases(listed).match(f"{word} ", partial=True))
