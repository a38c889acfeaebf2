"""An article's text, analysed once for every channel and stage, and only as far as it is asked for."""

import html
import re
from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple, TypeVar

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray
from propcache import cached_property

from newsift.records import Article
from newsift.text.language import language_of
from newsift.text.memo import flattened
from newsift.text.sentences import split_sentences
from newsift.text.terms import Floats, Terms, terms_of, weights_of

T = TypeVar("T")

_LEAD_TERMS = 24
_LEAD_SHARE = 0.6
_OVERHEAD = 400
"""What an analysis costs beyond its text, in characters."""
# Only these, in lower case: to an HTML parser, a wire's <TICKER> is a tag too.
_BLOCK_TAG = re.compile(r"</?(?:p|br|div|li|ul|ol|h[1-6]|blockquote)(?:[ /][^<>]{0,500})?>")
_INLINE_TAG = re.compile(r"</?(?:a|b|i|em|strong|span|img)(?:[ /][^<>]{0,500})?>")
_ENTITY = re.compile(r"&#?\w{2,8};")
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")


def _readable(text: str) -> str:
    """Without the markup and invisible characters that come with text taken from a page."""
    if "<" in text:
        text = _INLINE_TAG.sub("", _BLOCK_TAG.sub("\n\n", text))
    if "&" in text:
        text = _ENTITY.sub(lambda found: html.unescape(found[0]), text)
    return text if text.isascii() else _INVISIBLE.sub("", text)


class Bag(NamedTuple):
    """An article's distinct terms, sorted, with weights of unit length."""

    terms: Terms
    weights: Floats


class TermsInOrder(NamedTuple):
    """An article's terms in order, sentence by sentence."""

    terms: Terms
    weights: Floats
    bounds: NDArray[np.intp]
    """Sentence `k` holds `terms[bounds[k]:bounds[k + 1]]`."""


class Analysis:
    def __init__(self, article: Article) -> None:
        self.title = " ".join(_readable(article.title).split())
        self.text = _readable(article.text)
        self._declared_language = article.language
        self.derived: dict[object, Any] = {}
        """What later stages have worked out from this text, each under a key of its own."""

    @cached_property
    def language(self) -> str:
        return language_of(f"{self.title} {self.text[:500]}", self._declared_language)

    @cached_property
    def sentences(self) -> list[str]:
        """The headline, if there is one, and then the text."""
        body = split_sentences(self.text, self.language)
        return [self.title, *body] if self.title else body or [self.text]

    @property
    def opening(self) -> list[str]:
        return self.sentences[:3]

    @cached_property
    def terms(self) -> tuple[list[int], list[int]]:
        """Of the headline and of the text, in order."""
        return terms_of(self.title, self.language), terms_of(self.text, self.language)

    @cached_property
    def distinct_terms(self) -> frozenset[int]:
        return frozenset({*self.terms[0], *self.terms[1]})

    @cached_property
    def bag(self) -> Bag:
        # The headline and lead get a fixed share, so that a bare headline finds the long article it heads.
        title, body = self.terms
        terms = np.fromiter(self.distinct_terms, np.int64, len(self.distinct_terms))
        terms.sort()
        weights = weights_of(terms)
        if len(terms):
            lead = terms.searchsorted(list({*title, *body[:_LEAD_TERMS]}))
            opening = weights[lead]
            weights[lead] *= 1 + _LEAD_SHARE * (weights.dot(weights) / opening.dot(opening)) ** 0.5
            if title:
                weights[terms.searchsorted(title)] *= 1.3
            weights /= weights.dot(weights) ** 0.5
        return Bag(terms, weights)

    @cached_property
    def sentence_terms(self) -> list[list[int]]:
        return [terms_of(sentence, self.language) for sentence in self.sentences]

    @cached_property
    def layout(self) -> TermsInOrder:
        terms = np.fromiter(flattened(self.sentence_terms), np.int64)
        return TermsInOrder(terms, weights_of(terms), np.add.accumulate([0, *map(len, self.sentence_terms)]))


def once_per_text(work_out: Callable[[Analysis], T]) -> Callable[[Analysis], T]:
    """Keeps a function's result with the analysis, for as long as that is kept."""

    @wraps(work_out)
    def kept(analysis: Analysis) -> T:
        found: T | None = analysis.derived.get(work_out)
        if found is None:
            found = analysis.derived[work_out] = work_out(analysis)
        return found

    return kept


class Analyser:
    """Hands out analyses, and keeps the most recently used within a budget."""

    def __init__(self, characters: int = 12_000_000) -> None:
        self._kept = LRUCache[tuple[str, str, str | None], Analysis](
            characters, lambda each: min(len(each.title) + len(each.text) + _OVERHEAD, characters)
        )
        self.hits = self.misses = 0

    def __call__(self, article: Article) -> Analysis:
        if analysis := self._kept.get(key := (article.title, article.text, article.language)):
            self.hits += 1
        else:
            self.misses += 1
            analysis = self._kept[key] = Analysis(article)
        return analysis
