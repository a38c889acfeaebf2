"""The numbers that tell whether an article belongs to a story, and whether two stories are one."""

import math
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from statistics import fmean
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from newsift.encoder.gist import LENGTH, gist_of
from newsift.index.recent import Recent
from newsift.records import Article
from newsift.text.analysis import Analysis
from newsift.text.terms import Floats, Terms, contains, terms_of, weights_of

_MOST_TERMS = 120
_OPENING = 700
_LEAD_TERMS = 12
_RARE_FROM = 3.6
_LONGEST_GAP_HOURS = 96
_CAPITALISED = regex.compile(r"(?<=[\w,:] )\p{Lu}[\w.&'’-]*")
_LOWER_CASE_WORD = regex.compile(r"(?<![\w'’])\p{Ll}{4}")
_NAME_OR_FIGURE = regex.compile(r"(?<=[\w,:] |\p{Lo})\p{Lu}\p{L}{2,12}|\d{2,}")
_ALIKE = str.maketrans("cqwz", "kkvs")
_NO_CONSONANT = regex.compile(r"[^bdfgklmnprstvx]|(?<=(.))\1")
_TINY = 1e-6
# The columns of `Probe.within_language`. The first four weigh each term by its rarity in the channel.
_ALL, _PRODUCT_SQUARED, _SHARED, _PRODUCT, _LACKING, _FOUND, _PLAIN, _SUBJECT = range(8)
_COVERED, _FOUND_OF_KIND = slice(8, 12), slice(12, 15)


class Marks(NamedTuple):
    """What identifies an article's event."""

    terms: Terms
    parts: Floats
    """Rows of weights for the terms: all of them, and those of its headline, its names and its figures."""
    gist: Floats
    opening: str


def marks_of(analysis: Analysis) -> Marks:
    found: Marks | None = analysis.derived.get("marks")
    if found is None:
        terms, weights = analysis.bag
        if len(terms) > _MOST_TERMS:
            heaviest = np.sort(np.argsort(-weights, kind="stable")[:_MOST_TERMS])
            terms, weights = terms[heaviest], weights[heaviest]
        title, opening, language = analysis.title, analysis.text[:_OPENING], analysis.language

        def among(wanted: list[int]) -> NDArray[np.bool_]:
            return contains(np.array(sorted(wanted), np.int64), terms)

        # In capitals or in Title Case, only its rarity shows a word to be a name.
        cased = " . ".join(part for part in (title, opening) if _LOWER_CASE_WORD.search(part))
        figures = terms & 1 == 1
        names = among(terms_of(" ".join(_CAPITALISED.findall(cased)), language))
        names |= (weights_of(terms) >= _RARE_FROM) & ~figures
        headline = among(terms_of(title, language) or terms_of(opening, language)[:_LEAD_TERMS])
        parts = np.array([weights, weights * headline, weights * names, weights * figures])
        gist = gist_of(analysis) / np.float32(LENGTH)
        found = analysis.derived["marks"] = Marks(terms, parts, gist, f"{title} . {opening}")
    return found


@lru_cache(4000)
def _tokens(opening: str) -> frozenset[str]:
    """Its figures and the consonants of its names, which translation mostly leaves alone."""
    return frozenset(filter(None, map(_skeleton, _NAME_OR_FIGURE.findall(opening))))


@lru_cache(20_000)
def _skeleton(word: str) -> str:
    """The same for Trump and Трамп, or Macedonia and Makedonija."""
    if word.isdigit():
        return word
    from wordfreq.transliterate import transliterate  # slow to import

    latin = transliterate("sr-Latn", word.lower())  # type: ignore[arg-type]
    consonants = _NO_CONSONANT.sub("", unicodedata.normalize("NFD", latin).translate(_ALIKE))
    return consonants[:3] if len(consonants) > 1 else ""


class Portrait:
    """A story's articles in one table."""

    def __init__(self, articles: Sequence[Article], marks: Sequence[Marks]) -> None:
        self.size = len(marks)
        self.terms, columns = np.unique(np.concatenate([each.terms for each in marks]), return_inverse=True)
        table = np.zeros((4, self.size, len(self.terms)), np.float32)
        owners = np.arange(self.size).repeat([len(each.terms) for each in marks])
        table[:, owners, columns] = np.concatenate([each.parts for each in marks], axis=1)
        self.weights = table[0].copy()
        """A row for each article."""
        self.parts = table.sum(1) / self.size
        shares = (self.weights > 0).sum(0, keepdims=True) / self.size
        subject = self.parts[:1] * (self.parts[1] > 0) * (self.parts[2] > 0) * shares
        rows = [self.parts[:1], self.parts**2, subject**2, shares, shares > 0, shares * (self.parts[1:] > 0)]
        self.table = np.concatenate([*rows, self.weights, self.weights**2], dtype=np.float32)
        """Whatever `Probe` sums over the terms, so that one product gives all the sums."""
        self.length = len(columns) / self.size
        self.gists = np.array([each.gist for each in marks])
        self.gist = _unit(self.gists.sum(0))
        self.openings = [each.opening for each in marks]
        self.feeds = [each.feed for each in articles]
        self.dates = [each.published.timestamp() for each in articles if each.published]


class Probe:
    """An article, ready to be held against stories. Words that fill the channel's news count for less."""

    def __init__(self, article: Article, analysis: Analysis, recent: Recent) -> None:
        self._article = article
        self._recent = recent
        self._known = recent.size(analysis.language)
        self.marks = marks_of(analysis)
        plain = self.marks.parts
        parts = plain * self._rarity(self.marks.terms)
        weights = _unit(parts[:1])
        subject = weights**2 * (parts[1] > 0) * (parts[2] > 0)
        self._subject = float(subject.sum())
        rows = [
            weights,
            weights**2,
            plain[:1] > 0,
            _unit(plain[:1]),
            subject,
            _unit(parts) ** 2,
            plain[1:] > 0,
        ]
        self._table = np.concatenate(rows, dtype=np.float32).T
        self._own = [*np.log1p((plain > 0).sum(1)).tolist(), math.log1p(self._known)]

    def _rarity(self, terms: Terms) -> Floats:
        size = self._known + 30
        counts = np.minimum(np.maximum(self._recent.counts(terms), 1), size - 1)
        return np.asarray(1 - np.log(counts, dtype=np.float32) / math.log(size), np.float32)

    def within_language(self, stories: Sequence[Portrait]) -> list[list[float]]:
        """For each story; the first number is the cosine with it as a whole. All must have terms."""
        terms = np.concatenate([story.terms for story in stories])
        places = np.minimum(self.marks.terms.searchsorted(terms), len(self.marks.terms) - 1)
        own = self._table[places] * (self.marks.terms[places] == terms)[:, None]
        rarity = self._rarity(terms)[:, None]
        squared = rarity * rarity
        columns = np.hstack(
            [squared, squared * own[:, 1:3], rarity * own[:, :1], 1 - own[:, 2:3], own[:, 2:]]
        )
        bounds = pairwise(accumulate((len(story.terms) for story in stories), initial=0))
        return [
            self._evidence(story, (story.table @ columns[start:end]).tolist())
            for story, (start, end) in zip(stories, bounds, strict=True)
        ]

    def _evidence(self, story: Portrait, sums: list[list[float]]) -> list[float]:
        whole, *squares, subject, shares, present = sums[:8]
        kinds, members, member_squares = sums[8:11], sums[11 : 11 + story.size], sums[11 + story.size :]
        each = [
            member[_PRODUCT] / math.sqrt(square[_ALL] + _TINY)
            for member, square in zip(members, member_squares, strict=True)
        ]
        length, ranked = squares[0][_ALL] + _TINY, sorted(each)
        # One article may name more than the other. If each has a subject of its own, they differ.
        missing = [
            math.sqrt(max(self._subject - present[_SUBJECT], 0)),
            math.sqrt(max(subject[_ALL] - subject[_SHARED], 0) / length),
        ]
        feed = self._article.feed
        return [
            whole[_PRODUCT] / math.sqrt(length), math.sqrt(squares[0][_PRODUCT_SQUARED] / length),
            whole[_PLAIN], max([member[_PLAIN] for member in members]),
            ranked[-1], fmean(ranked[-3:]), fmean(each), each[0], each[-1],
            *present[_COVERED], *shares[_COVERED],
            *[square[_SHARED] / (square[_ALL] + _TINY) for square in squares],
            *map(math.log1p, [present[_FOUND], *present[_FOUND_OF_KIND]]),
            *[math.log1p(kind[_LACKING]) for kind in kinds],
            *missing, min(missing),
            float(feed is not None and story.feeds[each.index(ranked[-1])] == feed),
            story.feeds.count(feed) / story.size if feed else 0,
            *self._gaps(story), *self._gists(story), *self._own,
        ]  # fmt: skip

    def across_languages(self, story: Portrait) -> list[float]:
        """The first is the cosine of the gists."""
        own, theirs = _tokens(self.marks.opening), frozenset[str]().union(*map(_tokens, story.openings))
        shared = own & theirs
        figures = sum(map(str.isdigit, shared))
        return [
            *self._gists(story),
            math.log1p(figures), math.log1p(len(shared) - figures),
            len(shared) / (min(len(own), len(theirs)) + 1),
            math.log1p(min(len(own), len(theirs)) - len(shared)),
            self._own[0],
        ]  # fmt: skip

    def between(self, one: Portrait, other: Portrait) -> list[float]:
        _, own, theirs = np.intersect1d(one.terms, other.terms, assume_unique=True, return_indices=True)
        parts = [_unit(each.parts * self._rarity(each.terms)) for each in (one, other)]
        pairs = one.weights[:, own] @ other.weights[:, theirs].T
        return [
            *(parts[0][:, own] * parts[1][:, theirs]).sum(1),
            pairs.mean(), pairs.max(), float(one.gist @ other.gist), (one.gists @ other.gists.T).mean(),
            math.log(one.size), math.log(other.size), math.log1p(min(one.length, other.length)),
        ]  # fmt: skip

    def _gists(self, story: Portrait) -> list[float]:
        each = (story.gists @ self.marks.gist).tolist()
        whole = float(story.gist @ self.marks.gist)
        return [whole, max(each), fmean(each), math.log(story.size), math.log1p(story.length)]

    def _gaps(self, story: Portrait) -> list[float]:
        """By the articles' own dates, so that a replay gives the same stories."""
        if not (self._article.published and story.dates):
            return [0, 2, 2.5]
        published = self._article.published.timestamp()
        hours = [abs(published - date) / 3600 for date in story.dates]
        return [1, *(math.log1p(min(pick(hours), _LONGEST_GAP_HOURS)) for pick in (min, max))]


def _unit(values: Floats) -> Floats:
    unit: Floats = values / np.sqrt((values * values).sum(-1, keepdims=True) + _TINY**2)
    return unit
