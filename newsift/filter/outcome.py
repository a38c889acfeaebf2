"""Turns what was found about an article into its kind and its reason."""

from collections.abc import Sequence
from typing import NamedTuple

from newsift.classifier.comparison import Judgement
from newsift.index.draft import Match
from newsift.records import FactChange, Kind, Source
from newsift.store.changes import Fingerprint, Revision
from newsift.text.analysis import Analysis

_OPENING_SENTENCES = 3
_ALL_BUT_IDENTICAL = 0.99
"""The story model has never met a long table, but one changed cell does not make another story."""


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


def unrelated(analysis: Analysis, story: str | None) -> Outcome:
    opening = analysis.sentences[:_OPENING_SENTENCES]
    if story:
        return Outcome(
            "update", 1.0, "No article with such words has been delivered in its story", story, (), opening
        )
    return Outcome("new", 1.0, "No related article has been delivered", None, (), opening)


def judged(analysis: Analysis, matches: Sequence[Match], judgement: Judgement, story: str | None) -> Outcome:
    novelty, deliver, why, teller, new_sentences, changes = judgement
    sources = _sources(matches)
    if not deliver:
        told_by = next(match for match in matches if teller is None or match.seq == teller.seq)
        reason = f"It is held back because {why}" if why else "Its news has already been delivered"
        return Outcome("redundant", novelty, reason, story or told_by.delivered.story, sources)
    if story is None and changes and matches[0].similarity >= _ALL_BUT_IDENTICAL:
        story = matches[0].delivered.story
    if why:
        reason = f"It is delivered because {why}"
    elif story is None:
        reason = "It resembles delivered articles but is about another event"
    elif any(change.was for change in changes):
        reason = "It changes a fact in a story already delivered"
    else:
        reason = "It adds news to a story already delivered"
    opening = analysis.sentences[:_OPENING_SENTENCES]
    if story is None:
        return Outcome("new", novelty, reason, None, sources, opening)
    return Outcome("update", novelty, reason, story, sources, new_sentences or opening, changes)


def _sources(matches: Sequence[Match]) -> list[Source]:
    return [
        Source(
            known.article.id, known.article.title, known.article.url, min(similarity, 1.0), known.verdict_id
        )
        for similarity, _, known, _ in matches
    ]
