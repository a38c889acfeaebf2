"""What identifies an article's event: the words of its headline and opening, also put into English."""

import math
import re
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from newsift.encoder.gist import gist_of, names_in
from newsift.encoder.gloss import LANGUAGES, gloss
from newsift.text.analysis import Analysis, once_per_text
from newsift.text.profile import profile
from newsift.text.terms import RARE, Floats, terms_of, weight_of

FILE = Path(__file__).with_name("news-weights.npz")
_OPENING = 600
_START = 160
_LEAD_TERMS = 24
_IN_HEADLINE, _AFTER_LEAD = 1.4, 0.6
_HEADLINE_TERMS = 12
"""The first terms of a text stand in for a missing headline."""
_LOWER_CASE_WORD = re.compile(r" [a-zà-ÿа-яα-ω]{4}")


class Marks:
    """The terms of an article, weighed, with those of its headline and of its names."""

    def __init__(self, analysis: Analysis) -> None:
        language = self.language = analysis.language
        # An original and its translation should be cut at about the same place.
        length = int(_OPENING / profile(language).density)
        title, text = analysis.title[:length], analysis.text[:length]
        self.whole = analysis.bag if len(analysis.text) > length else None
        """Events of one kind open alike, and what tells them apart may come later."""
        self.in_english = language == "en" or language in LANGUAGES
        self._opening = f"{title} . {text}"
        self.start = self._opening[:_START].lower()
        versions = [(title, text, language)]
        if language in LANGUAGES:
            versions.append((gloss(title, language), gloss(text, language), "en"))
        emphasis: dict[int, float] = {}
        self.headline: tuple[int, ...] = ()
        self.names: tuple[int, ...] = ()
        for title, text, language in versions:
            body = terms_of(text, language)
            headline = terms_of(title, language) or body[:_HEADLINE_TERMS]
            emphasis |= dict.fromkeys(body[_LEAD_TERMS:], _AFTER_LEAD) | dict.fromkeys(body[:_LEAD_TERMS], 1)
            self.headline += tuple(headline)
            # In capitals or in Title Case, a capital does not show a word to be a name.
            words = " ".join(filter(_LOWER_CASE_WORD.search, (title, text))).split()
            self.names += tuple(terms_of(" ".join([each for each in words if each[0].isupper()]), language))
        emphasis |= dict.fromkeys(self.headline, _IN_HEADLINE)
        in_news = _news_weights().get
        self.weights = {
            term: value * (in_news(term) or weight_of(term) / RARE) for term, value in emphasis.items()
        }
        self.length = math.hypot(*self.weights.values())

    @cached_property
    def gist(self) -> Floats:
        return gist_of(self._opening)

    @cached_property
    def spellings(self) -> frozenset[str]:
        return names_in(self._opening)


@once_per_text
def marks_of(analysis: Analysis) -> Marks:
    return Marks(analysis)


@cache
def _news_weights() -> dict[int, float]:
    """From 0 to 1, by how rare a term is in English news: "killed" and "says" are common there."""
    with np.load(FILE) as stored:
        return dict(zip(stored["steps"].cumsum().tolist(), (stored["weights"] / 255).tolist(), strict=True))
