"""Which story does an article belong to, and does it show two stories to be one?"""

import logging
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from msgspec.structs import replace

from newsift.classifier.failures import FailureLog
from newsift.classifier.glance import logits
from newsift.classifier.model import Logistic
from newsift.classifier.story_evidence import Probe, Story
from newsift.encoder.marks import Marks, marks_of
from newsift.index.recent import Recent
from newsift.index.sources import Match
from newsift.index.story_draft import StoryDraft
from newsift.records import Arrival, Article
from newsift.store.changes import Delivered
from newsift.text.analysis import Analysis
from newsift.text.terms import Floats, contains

FILE = Path(__file__).with_name("models") / "stories.npz"

Relation = Literal["within", "across", "join"]

_MOST_STORIES = 4
_LEAST_VOTES = 0.06
_SHARE_OF_BEST = 0.3
_NEIGHBOURS = 24
_STRAYS = 0.02
"""Other languages are not searched while they have less than this share of the recent articles."""
_LEAST_COSINE = 0.05
"""Below this a story shares no telling word, and came up through a feed's habits or by chance."""
_BELONGS, _BELONGS_IN_ENGLISH, _BELONGS_ACROSS = 0.44, 0.55, 0.65
_SURE = 0.8
"""Below this, a story in another language may still prove likelier."""
_MAY_BELONG = 0.15
_SAME_STORY = 0.55
_KEPT_BY_AN_EDIT = 0.2
_ALL_BUT_IDENTICAL = 0.99

log = logging.getLogger(__name__)


class Placement(NamedTuple):
    story: str | None
    """None if it starts a story."""
    joined: Sequence[str] = ()
    """Stories that are from now on part of that one."""
    doubt: str = ""
    """Why the story could not be told, as a clause for the verdict's reason."""


class Storyteller:
    """It keeps nothing that an answer depends on."""

    def __init__(self) -> None:
        self._failures = FailureLog(log, "The story model failed, so articles start stories of their own")

    def place(self, arrival: Arrival, sources: Sequence[Delivered], draft: StoryDraft) -> Placement:
        """`sources` are the delivered articles with the closest words. This never raises.

        Call it in the order of arrival, once all earlier deliveries and joins have been staged.
        """
        try:
            return self._place(arrival, sources, draft)
        except Exception as error:  # whatever went wrong, the article must not be lost
            self._failures.warn(error)
            return Placement(None, doubt=f"the story model failed ({type(error).__name__})")

    def chances(self, question: Relation, rows: list[list[float]], stories: Sequence[Story]) -> list[float]:
        """For each row of evidence. The recipe overrides this, and labels the rows by their `stories`."""
        return probabilities(_networks()[question], rows)

    def _place(self, arrival: Arrival, sources: Sequence[Delivered], draft: StoryDraft) -> Placement:
        article, now, analysis = arrival.article, arrival.arrived, draft.analyse(arrival.article)
        for own in sources:
            if own.article.id == article.id and _is_edit(analysis, draft.analyse(own.article)):
                return Placement(draft.present(own.story))
        recent, language = draft.recent(now), analysis.language
        probe = Probe(article, _without_habits(article, analysis, recent), recent)

        def first_of(ids: Iterable[str], *, foreign: bool) -> list[Story]:
            """Each by its articles in this language, or by those in others."""
            found = [Story(each, [], []) for each in dict.fromkeys(map(draft.present, ids))][:_MOST_STORIES]
            for story in found:
                for each in draft.members(story.id, now):
                    seen = recent.sightings.get(each.verdict_id)
                    marks = seen.marks if seen else marks_of(draft.analyse(each.article))
                    if marks.weights and (marks.language != language) == foreign:
                        story.members.append(each)
                        story.marks.append(marks)
            return [story for story in found if story.members]

        votes = probe.votes
        least = max(_LEAST_VOTES, _SHARE_OF_BEST * max(votes.values(), default=0))
        voted = sorted([story for story in votes if votes[story] >= least], key=lambda story: -votes[story])
        placement, needed = Placement(None), _BELONGS_ACROSS
        if stories := first_of([each.story for each in sources[:2]] + voted, foreign=False):
            rows = _with_rivals([probe.within_language(each) for each in stories])
            chances = self.chances("within", rows, stories)
            chances = [each * (row[1] >= _LEAST_COSINE) for each, row in zip(chances, rows, strict=True)]
            if max(chances) >= (_BELONGS_IN_ENGLISH if language == "en" else _BELONGS):
                placement, needed = self._with_joins(probe, stories, chances), max(needed, *chances)

        if needed < _SURE and recent.languages[language] < (1 - _STRAYS) * len(recent.sightings):
            close = recent.closest(probe.marks, _NEIGHBOURS)
            if stories := first_of([each.story for each in close if each.language != language], foreign=True):
                rows = _with_rivals([probe.across_languages(each) for each in stories])
                if max(chances := self.chances("across", rows, stories)) >= needed:
                    return Placement(stories[chances.index(max(chances))].id)
        return placement

    def _with_joins(self, probe: Probe, stories: Sequence[Story], chances: list[float]) -> Placement:
        (surest, best), *rest = sorted(zip(chances, stories, strict=True), key=lambda pair: -pair[0])
        same = [best]
        if others := [story for chance, story in rest if chance >= _MAY_BELONG]:
            rows = [[*probe.between(best, story), surest, chance] for chance, story in rest[: len(others)]]
            alike = self.chances("join", rows, [best, *others])
            same += [story for story, chance in zip(others, alike, strict=True) if chance >= _SAME_STORY]
        # The largest keeps its id, which the most subscribers know.
        kept, *joined = sorted(same, key=lambda each: -len(each.members))
        return Placement(kept.id, [each.id for each in joined])


def story_of_edit(closest: Match) -> str | None:
    """The model has never met a long table, but one changed cell does not make another story."""
    return closest.delivered.story if closest.similarity >= _ALL_BUT_IDENTICAL else None


def _is_edit(now: Analysis, was: Analysis) -> bool:
    """Some feeds give one id to whatever is on their front page."""
    kept = now.bag.weights[contains(was.bag.terms, now.bag.terms)]
    return bool(kept @ kept >= _KEPT_BY_AN_EDIT)


def _without_habits(article: Article, analysis: Analysis, recent: Recent) -> Marks:
    title, text, habits = analysis.title, analysis.text, recent.habits(article, analysis)
    for line in sorted(habits, key=len, reverse=True):
        title = title.removesuffix(line).removeprefix(line) if line != title else title
        text = text.replace(line, " ")
    if not (habits and (title.strip() or text.strip())):
        return marks_of(analysis)
    bare = Analysis(replace(article, title=title, text=text))
    bare.language = analysis.language
    return marks if (marks := Marks(bare)).weights else marks_of(analysis)


def _with_rivals(rows: list[list[float]]) -> list[list[float]]:
    """Each row gains the first number of its best rival."""
    firsts = sorted([0.0, *[row[0] for row in rows]], reverse=True)
    return [[*row, firsts[row[0] >= firsts[0]]] for row in rows]


def probabilities(network: Sequence[Floats], rows: list[list[float]]) -> list[float]:
    return list(map(Logistic(), logits(network, np.array(rows, np.float32)).tolist()))


@cache
def _networks() -> dict[str, list[Floats]]:
    with np.load(FILE) as stored:
        return {name: [stored[f"{name}{n}"] for n in range(4)] for name in ("within", "across", "join")}
