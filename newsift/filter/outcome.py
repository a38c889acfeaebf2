"""Turns what was found about an article into its kind and its reason."""

from collections.abc import Sequence
from typing import NamedTuple

from newsift.classifier.comparison import Judgement
from newsift.classifier.stories import Placement, story_of_edit
from newsift.index.sources import Match
from newsift.records import ASKED_FOR, FactChange, Kind, Source
from newsift.store.changes import Delivered, Fingerprint, Revision
from newsift.text.analysis import Analysis

_OPENING_SENTENCES = 3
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


def seen(revision: Revision) -> Outcome:
    return Outcome("seen", 0.0, "This revision of the article has already been judged", revision.story)


def duplicate(fingerprint: Fingerprint, title: str, url: str | None) -> Outcome:
    reason = "It has the same title and text as an article already delivered"
    source = Source(fingerprint.article_id, title, url, 1.0, fingerprint.verdict_id)
    return Outcome("duplicate", 0.0, reason, fingerprint.story, [source])


def off_topic(level: int, wanted: int) -> Outcome:
    return Outcome("off_topic", 1.0, f"Its topic level is {level}, and the channel wants {wanted} or more")


def excluded(entry: str) -> Outcome:
    return Outcome("off_topic", 1.0, f"It matches “{entry}”, which the channel excludes")


def wanted(story: str | None, granted: Delivered | None) -> Outcome:
    kind: Kind = "seen" if granted else "update" if story else "new"
    return Outcome(kind, 1.0, ASKED_FOR.removesuffix("."), story)


def unrelated(analysis: Analysis, placement: Placement) -> Outcome:
    story, opening = placement.story, analysis.sentences[:_OPENING_SENTENCES]
    if story:
        reason = "No article with such words has been delivered in its story"
        return Outcome("update", 1.0, reason, story, (), opening, placement=placement)
    return Outcome(
        "new", 1.0, "No related article has been delivered", None, (), opening, placement=placement
    )


def judged(
    analysis: Analysis, matches: Sequence[Match], judgement: Judgement, placement: Placement
) -> Outcome:
    """The judgement's teller is numbered among the matches, in their order of delivery."""
    novelty, deliver, why, teller, new_sentences, changes, _ = judgement
    found = Outcome(
        "new", novelty, "", None, list(map(_source, matches)), matches=matches, placement=placement
    )
    if not deliver:
        told_by = sorted(matches, key=lambda match: match.seq)[teller.seq] if teller else matches[0]
        reason = f"It is held back because {why}" if why else "Its news has already been delivered"
        return found._replace(
            kind="redundant", reason=reason, story=placement.story or told_by.delivered.story
        )
    story = placement.story or story_of_edit(matches[0], changes)
    if why:
        reason = f"It is delivered because {why}"
    elif story is None:
        reason = "It resembles delivered articles but is about another event"
    elif any(change.was for change in changes):
        reason = "It changes a fact in a story already delivered"
    else:
        reason = "It adds news to a story already delivered"
    found = found._replace(reason=reason, new_sentences=analysis.sentences[:_OPENING_SENTENCES])
    if story is None:
        return found
    shown = new_sentences or found.new_sentences
    return found._replace(kind="update", story=story, new_sentences=shown, changes=changes)


def _source(match: Match) -> Source:
    article = match.delivered.article
    similarity = min(round(match.similarity, 3), 1.0)
    return Source(article.id, article.title, article.url, similarity, match.delivered.verdict_id)
