"""A sentence as the judge compares it. Nothing here depends on one language."""

from collections.abc import Iterable
from operator import attrgetter

from propcache import cached_property

from newsift.classifier.furniture import furniture_odds
from newsift.text.analysis import Analysis, once_per_text
from newsift.text.figures import Figure, figures_in
from newsift.text.terms import term_of, total_weight
from newsift.text.words import negations_in, split_words

NO_TERMS = frozenset[int]()
_as_written = attrgetter("value", "identifier", "kind", "hedge")


class Statement:
    """Each part is worked out when first asked for."""

    def __init__(self, text: str, terms: list[int], language: str) -> None:
        self.text = text
        self.order = terms
        self.terms = frozenset(terms)
        self.weight = total_weight(self.terms)
        self.language = language

    @cached_property
    def words(self) -> list[str]:
        return split_words(self.text, self.language)

    @cached_property
    def spellings(self) -> frozenset[str]:
        """With inflections and function words, which is where tense shows."""
        return frozenset(map(str.casefold, self.words))

    @cached_property
    def figures(self) -> list[Figure]:
        return figures_in(self.text, self.language)

    @cached_property
    def negations(self) -> int:
        return negations_in(self.words, self.language)

    @cached_property
    def names(self) -> frozenset[int]:
        """The terms of capitalised words, unless nearly all words are."""
        capitalised = [word for word in self.words[1:] if word[0].isupper()]
        return self._terms(capitalised if 2 * len(capitalised) < len(self.words) else ())

    @cached_property
    def codes(self) -> frozenset[int]:
        """The terms of words in capitals among others that are not: tickers, datelines, ratings."""
        words = () if self.text.isupper() else filter(str.isupper, self.words)
        return self._terms([word for word in words if len(word) > 1])

    @cached_property
    def furniture(self) -> float:
        return furniture_odds(self.text, self.language, self.words)

    def likeness(self, other: "Statement") -> float:
        """Dice's coefficient on weighted terms."""
        if not (shared := self.terms & other.terms):
            return float(self.text == other.text)
        return 2 * total_weight(shared) / (self.weight + other.weight)

    def _terms(self, words: Iterable[str]) -> frozenset[int]:
        return frozenset(filter(None, [term_of(word, self.language) for word in words]))


@once_per_text
def statements_of(analysis: Analysis) -> list[Statement]:
    pairs = zip(analysis.sentences, analysis.sentence_terms, strict=True)
    return [Statement(text, terms, analysis.language) for text, terms in pairs]


@once_per_text
def terms_in(analysis: Analysis) -> frozenset[int]:
    """Of all its sentences."""
    return NO_TERMS.union(*[each.terms for each in statements_of(analysis)])


def unmatched(figures: Iterable[Figure], known: Iterable[Figure]) -> list[Figure]:
    """The figures that restate none of the known ones. Only a few are tried for rounding."""
    known = list(known)
    exact = set(map(_as_written, known))
    return [
        each for each in figures if _as_written(each) not in exact and not any(map(each.restates, known[:50]))
    ]
