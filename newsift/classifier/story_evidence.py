"""The numbers that tell whether an article belongs to a story, and whether two stories are one."""

import math
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np
from propcache import cached_property

from newsift.encoder.gist import LENGTH
from newsift.encoder.marks import Marks
from newsift.index.recent import Recent
from newsift.records import Article
from newsift.store.changes import Delivered
from newsift.text.profile import profile
from newsift.text.terms import FIGURE_BIT

_VOTERS = 8
"""So many of the latest articles with a term vote for their stories."""
_LONGEST_GAP_HOURS = 96


class Story(NamedTuple):
    id: str
    members: list[Delivered]
    marks: list[Marks]


class Probe:
    """An article, ready to be held against stories. Words that fill the channel's news count for less."""

    def __init__(self, article: Article, marks: Marks, recent: Recent) -> None:
        self.marks = marks
        self._article = article
        self._having = recent.having
        self._scale = math.log(len(recent.sightings) + 30)
        self._headline, self._names = set(marks.headline), set(marks.names)
        self._subject = self._headline & self._names
        self._rare: dict[int, float] = {}
        self.votes: dict[str, float] = defaultdict(float)
        """For each story in its language, about how much of the article points to that story."""
        votes, language, length, unseen = self.votes, marks.language, marks.length, 0.0
        sighting_in = recent.by_row.__getitem__
        for term, weight in marks.weights.items():
            if others := self._having.get(term):
                weight = self._rare[term] = weight * (1 - math.log(len(others)) / self._scale)
                vote = (weight / length) ** 2 / len(voters := others[-_VOTERS:]) ** 0.5
                for each in map(sighting_in, voters):
                    if each.language == language:
                        votes[each.story] += vote
            else:
                self._rare[term] = weight
                unseen += weight * weight
        self._length = math.hypot(*self._rare.values()) or 1.0
        self._own = [
            *map(math.log1p, map(len, (self._rare, self._headline, self._names))),
            self._scale, self._length / (length or 1), unseen / self._length**2, len(votes) ** 0.5,
        ]  # fmt: skip

    def within_language(self, story: Story) -> list[float]:
        """The first number is the mean cosine with the story's articles."""
        rare, size = self._rare, len(story.marks)
        cosines, found = self._shared(story)
        covered = common = in_headline = named = figures = pointing = surest = 0.0
        for term, count in found.items():
            part, share = (rare[term] / self._length) ** 2, count / size
            covered += part
            common += part * share
            in_headline += part * share * (term in self._headline)
            named += part * share * (term in self._names)
            figures += term & FIGURE_BIT
            # The share of the channel's articles with this term that are in the story.
            peculiar = count / max(count, len(self._having.get(term, ())))
            pointing += peculiar * share
            surest += peculiar * part
        closest = cosines.index(max(cosines))
        best, feed = story.marks[closest], self._article.feed
        feeds = [each.article.feed for each in story.members]
        # One article may name more than the other. If each has a subject of its own, they differ.
        missing = [
            math.hypot(*[rare[term] for term in self._subject.difference(found)]),
            math.hypot(
                *[best.weights[term] for term in {*best.headline}.intersection(best.names) - rare.keys()]
            ),
        ]
        letters = sum(map(best.start.__contains__, self._runs))
        # English, whose words are weighed by their use in news, gains nothing from gists.
        gists = [0.0] * 3 if self.marks.language == "en" else self._gists(story)
        return [
            sum(cosines) / size, cosines[closest], cosines[0], cosines[-1], min(cosines), *gists,
            *self._as_wholes(story), self._names_cosine(best),
            covered, common, in_headline, named, surest, *missing, min(missing),
            letters / math.sqrt(len(self._runs) * len(best.start) + 1),
            *map(math.log1p, [
                len(found), len(self._headline.intersection(found)), len(self._names.intersection(found)),
                len(self._headline.intersection(best.headline)), len(self._names.difference(found)),
                len({*best.names} - rare.keys()), figures, pointing, letters,
                size, len(best.weights), len({*feeds}),
            ]),
            feed is not None and feeds[closest] == feed, feeds.count(feed) / size if feed else 0,
            *self._gaps(story, closest), *self._own,
        ]  # fmt: skip

    def across_languages(self, story: Story) -> list[float]:
        """The first number is the highest cosine of the gists."""
        own, theirs = self.marks.spellings, frozenset[str]().union(*[each.spellings for each in story.marks])
        shared, fewest = own & theirs, min(len(own), len(theirs))
        figures = sum(map(str.isdigit, shared))
        cosines, found = self._shared(story)
        counts = [
            figures,
            len(shared) - figures,
            fewest - len(shared),
            len(found),
            len(cosines),
            len(self._rare),
        ]
        return [
            *self._gists(story), max(cosines), len(shared) / (fewest + 1),
            *map(math.log1p, [*counts, len(story.marks[0].weights)]),
            self.marks.in_english and story.marks[0].in_english,
        ]  # fmt: skip

    def between(self, one: Story, other: Story) -> list[float]:
        """The first number is the cosine of the two as wholes."""
        own, theirs = self._centre(one), self._centre(other)
        lengths = math.hypot(*own.values()), math.hypot(*theirs.values())
        shared = own.keys() & theirs.keys()
        covered = [math.hypot(*[each[term] for term in shared]) for each in (own, theirs)]
        product = sum([own[term] * theirs[term] for term in shared])
        return [
            product / math.prod(lengths), product, covered[0] / lengths[0], covered[1] / lengths[1], *lengths,
            math.log(len(one.marks)), math.log(len(other.marks)), self._own[0],
        ]  # fmt: skip

    def _as_wholes(self, story: Story) -> list[float]:
        """Whether there are long articles on both sides, and their highest and mean cosine."""
        if not (own := self.marks.whole) or not len(own.terms):
            return [0, 0, 0]
        cosines = []
        for terms, weights in filter(None, [each.whole for each in story.marks[-_VOTERS:]]):
            at = own.terms[:-1].searchsorted(terms)
            cosines.append(float(own.weights[at] @ (weights * (own.terms[at] == terms))))
        return [1, max(cosines), sum(cosines) / len(cosines)] if cosines else [0, 0, 0]

    def _names_cosine(self, other: Marks) -> float:
        own, theirs = (
            [self._rare[term] for term in self._names],
            [other.weights[term] for term in {*other.names}],
        )
        product = sum(
            [self._rare[term] * other.weights[term] for term in self._names.intersection(other.names)]
        )
        return product and product / math.hypot(*own) / math.hypot(*theirs)

    def _gists(self, story: Story) -> list[float]:
        """Its highest and mean cosine with the articles, and that with their sum."""
        gists = np.array([each.gist for each in story.marks])
        cosines, whole = (gists @ self.marks.gist / LENGTH**2).tolist(), math.hypot(*gists.sum(0).tolist())
        return [max(cosines), sum(cosines) / len(cosines), sum(cosines) * LENGTH / (whole + 1)]

    @cached_property
    def _runs(self) -> set[str]:
        """Runs of letters match the parts of compounds, and phrases."""
        start, size = self.marks.start, 2 if profile(self.marks.language).segmenter else 5
        return {start[at : at + size] for at in range(len(start) - size + 1)}

    def _centre(self, story: Story) -> dict[int, float]:
        sums: dict[int, float] = defaultdict(float)
        for each in (latest := story.marks[-_VOTERS:]):
            length = each.length * len(latest)
            for term, weight in each.weights.items():
                sums[term] += weight / length
        having, scale = self._having, self._scale
        return {
            term: each * (1 - math.log(len(having.get(term, ())) or 1) / scale) for term, each in sums.items()
        }

    def _shared(self, story: Story) -> tuple[list[float], Counter[int]]:
        """Its cosine with each article, and how many of them have each of its terms."""
        rare, cosines, found = self._rare, [], list[int]()
        for each in story.marks:
            weights = each.weights
            found += (shared := rare.keys() & weights.keys())
            cosines.append(sum([rare[term] * weights[term] for term in shared]) / each.length / self._length)
        return cosines, Counter(found)

    def _gaps(self, story: Story, closest: int) -> list[float]:
        """By the articles' own dates, so that a replay gives the same stories."""
        own, dates = self._article.published, [story.members[at].article.published for at in (-1, closest, 0)]
        hours = [abs((own - date).total_seconds()) / 3600 for date in dates if own and date]
        return (
            [1, *[math.log1p(min(each, _LONGEST_GAP_HOURS)) for each in hours]]
            if hours[2:]
            else [0, 2, 2, 2.5]
        )
