"""Which story does an article belong to, and does it show two stories to be one?"""

import logging
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from cachetools import LRUCache
from msgspec.structs import replace

from newsift.classifier.failures import FailureLog
from newsift.classifier.story_evidence import Portrait, Probe, marks_of
from newsift.encoder.gist import gist_of
from newsift.index.recent import Recent
from newsift.index.sources import Match
from newsift.index.story_draft import StoryDraft
from newsift.records import Arrival, Article, FactChange
from newsift.store.changes import Delivered
from newsift.text.analysis import Analysis
from newsift.text.terms import Floats, contains

FILE = Path(__file__).with_name("models") / "stories.npz"

Question = Literal["within", "across", "join"]

_NEIGHBOURS = 24
_MOST_STORIES = 5
_CLOSE_GIST = 0.3
_LEAST_COSINE = 0.05
"""Below this a story shares no telling word, and came up through a feed's habits or by chance."""
_BELONGS = {"within": 0.6, "across": 0.65}
_MAY_BELONG = 0.15
_SAME_STORY = 0.58
_KEPT_BY_AN_EDIT = 0.2
_ALL_BUT_IDENTICAL = 0.99
_PORTRAIT_CELLS = 4_000_000

log = logging.getLogger(__name__)


class Placement(NamedTuple):
    story: str | None
    """None if it starts a story."""
    joined: Sequence[str] = ()
    """Stories that are from now on part of that one."""
    doubt: str = ""
    """Why the story could not be told, as a clause for the verdict's reason."""


class Candidate(NamedTuple):
    story: str
    members: list[Delivered]
    portrait: Portrait


class Storyteller:
    """It keeps nothing that an answer depends on."""

    def __init__(self) -> None:
        self._portraits: LRUCache[tuple[str, ...], Portrait] = LRUCache(
            _PORTRAIT_CELLS, lambda each: (each.size + 10) * (len(each.terms) + 200)
        )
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

    def chances(self, question: Question, rows: Floats, groups: Sequence[list[Delivered]]) -> Floats:
        """For each row of evidence. The recipe overrides this, and labels the rows by their `groups`."""
        return probabilities(_networks()[question], rows)

    def _place(self, arrival: Arrival, sources: Sequence[Delivered], draft: StoryDraft) -> Placement:
        article, now = arrival.article, arrival.arrived
        for own in sources:
            if own.article.id == article.id and _is_edit(draft.analyse(article), draft.analyse(own.article)):
                return Placement(draft.present(own.story))
        recent = draft.recent(now)
        language = draft.analyse(article).language
        analysis = _without_habits(article, draft.analyse(article), recent)
        probe = Probe(article, analysis, recent)
        neighbours = recent.closest(gist_of(analysis), _NEIGHBOURS)
        close = [each for cosine, each in neighbours if cosine >= _CLOSE_GIST]
        # In a crowd of look-alikes, being close means less.
        crowd = [
            neighbours[rank][0] if rank < len(neighbours) else _CLOSE_GIST for rank in (4, _NEIGHBOURS - 1)
        ]

        stories = [each.story for each in sources] + [
            each.story for each in close if each.language == language
        ]
        candidates = self._candidates(stories, draft, now, language, foreign=False)
        if candidates and len(probe.marks.terms):
            rows = _in_context(probe.within_language([each.portrait for each in candidates]), crowd)
            chances = self.chances("within", rows, [each.members for each in candidates])
            chances *= rows[:, 0] >= _LEAST_COSINE
            if chances.max() >= _BELONGS["within"]:
                return self._with_joins(probe, candidates, chances)

        stories = [each.story for each in close if each.language != language]
        if candidates := self._candidates(stories, draft, now, language, foreign=True):
            rows = _in_context([probe.across_languages(each.portrait) for each in candidates], [])
            chances = self.chances("across", rows, [each.members for each in candidates])
            if chances.max() >= _BELONGS["across"]:
                return Placement(candidates[chances.argmax()].story)
        return Placement(None)

    def _candidates(
        self, stories: Iterable[str], draft: StoryDraft, now: float, language: str, *, foreign: bool
    ) -> list[Candidate]:
        """The first few of these stories, each by its articles in this language, or by those in others."""
        found: list[Candidate] = []
        for story in list(dict.fromkeys(map(draft.present, stories)))[:_MOST_STORIES]:
            members = draft.members(story, now)
            members = [
                each for each in members if (draft.analyse(each.article).language != language) == foreign
            ]
            if not members:
                continue
            key = tuple(each.verdict_id for each in members)
            if (portrait := self._portraits.get(key)) is None:
                articles = [each.article for each in members]
                portrait = Portrait(articles, [marks_of(draft.analyse(each)) for each in articles])
                self._portraits[key] = portrait
            if len(portrait.terms):
                found.append(Candidate(story, members, portrait))
        return found

    def _with_joins(self, probe: Probe, candidates: Sequence[Candidate], chances: Floats) -> Placement:
        first, *others = np.argsort(-chances, kind="stable").tolist()
        same = [candidates[first]]
        if others := [at for at in others if chances[at] >= _MAY_BELONG]:
            best = same[0]
            rows = [
                [*probe.between(best.portrait, candidates[at].portrait), chances[first], chances[at]]
                for at in others
            ]
            groups = [best.members, *(candidates[at].members for at in others)]
            alike = self.chances("join", np.array(rows, np.float32), groups)
            same += [candidates[at] for at, each in zip(others, alike, strict=True) if each >= _SAME_STORY]
        # The largest keeps its id, which the most subscribers know.
        kept, *joined = sorted(same, key=lambda each: -len(each.members))
        return Placement(kept.story, [each.story for each in joined])


def story_of_edit(closest: Match, changes: Sequence[FactChange]) -> str | None:
    """The model has never met a long table, but one changed cell does not make another story."""
    return closest.delivered.story if changes and closest.similarity >= _ALL_BUT_IDENTICAL else None


def _is_edit(now: Analysis, was: Analysis) -> bool:
    """Some feeds give one id to whatever is on their front page."""
    kept = now.bag.weights[contains(was.bag.terms, now.bag.terms)]
    return bool(kept @ kept >= _KEPT_BY_AN_EDIT)


def _without_habits(article: Article, analysis: Analysis, recent: Recent) -> Analysis:
    title, text = analysis.title, analysis.text
    if not (habits := recent.habits(article, analysis)):
        return analysis
    for line in sorted(habits, key=len, reverse=True):
        title = title.removesuffix(line).removeprefix(line) if line != title else title
        text = text.replace(line, " ")
    if not (title.strip() or text.strip()):
        return analysis
    bare = Analysis(replace(article, title=title, text=text))
    bare.language = analysis.language
    return bare


def _in_context(rows: list[list[float]], crowd: list[float]) -> Floats:
    """Each row gains the first number of its best rival, and the crowd's."""
    firsts = sorted([0.0, *(row[0] for row in rows)], reverse=True)
    return np.array([[*row, firsts[int(row[0] >= firsts[0])], *crowd] for row in rows], np.float32)


def probabilities(network: Sequence[Floats], rows: Floats) -> Floats:
    hidden, hidden_bias, output, output_bias = network
    logits = np.maximum(rows @ hidden + hidden_bias, 0) @ output + output_bias
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2), np.float32)


@cache
def _networks() -> dict[str, list[Floats]]:
    with np.load(FILE) as stored:
        return {name: [stored[f"{name}{n}"] for n in range(4)] for name in ("within", "across", "join")}
