"""Turns what was found about an article into its kind and its reason."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from newsift.classifier.comparison import Judgement
from newsift.classifier.stories import Placement, story_of_edit
from newsift.index.sources import Match
from newsift.records import FactChange, Kind, Source
from newsift.text.analysis import Analysis

_NOTHING_RELATED = "No related article has been delivered"
_UNPLACED = Placement(None)


class Outcome(NamedTuple):
    kind: Kind
    novelty: float
    reason: str
    """One sentence, still without its full stop."""
    story: str | None = None
    """None starts a story."""
    sources: Sequence[Source] = ()
    new_sentences: Sequence[str] = ()
    changes: Sequence[FactChange] = ()
    matches: Sequence[Match] = ()
    placement: Placement = _UNPLACED


def unrelated(analysis: Analysis, placement: Placement) -> Outcome:
    story, opening = placement.story, analysis.opening
    reason = "No article with such words has been delivered in its story" if story else _NOTHING_RELATED
    return Outcome("update" if story else "new", 1.0, reason, story, (), opening, placement=placement)


def judged(
    analysis: Analysis, matches: Sequence[Match], judgement: Judgement, placement: Placement
) -> Outcome:
    """The judgement's teller is numbered among the matches, in their order of delivery."""
    if judgement.deliver and judgement.explain and (placement.story or story_of_edit(matches[0])):
        judgement = judgement.explain()
    novelty, deliver, why, teller, new_sentences, changes, _ = judgement
    sources, opening = list(map(_source, matches)), analysis.opening
    found = partial(Outcome, novelty=novelty, sources=sources, matches=matches, placement=placement)
    if not deliver:
        told_by = sorted(matches, key=lambda match: match.seq)[teller.seq] if teller else matches[0]
        reason = f"It is held back because {why}" if why else "Its news has already been delivered"
        return found("redundant", reason=reason, story=placement.story or told_by.delivered.story)
    story = placement.story or (story_of_edit(matches[0]) if changes else None)
    if why:
        reason = f"It is delivered because {why}"
    elif story is None:
        reason = "It resembles delivered articles but is about another event"
    elif any(change.was for change in changes):
        reason = "It changes a fact in a story already delivered"
    else:
        reason = "It adds news to a story already delivered"
    if story is None:
        return found("new", reason=reason, new_sentences=opening)
    shown = new_sentences or opening
    return found("update", reason=reason, story=story, new_sentences=shown, changes=changes)


def _source(match: Match) -> Source:
    article = match.delivered.article
    similarity = min(round(match.similarity, 3), 1.0)
    return Source(article.id, article.title, article.url, similarity, match.delivered.verdict_id)
