"""Turns what was found about an article into its kind and its reason."""

from collections.abc import Sequence
from typing import NamedTuple

from newsift.classifier.comparison import Judgement
from newsift.index.changes import Fingerprint, Revision
from newsift.index.draft import Match
from newsift.records import FactChange, Kind, Source
from newsift.text.analysis import Analysis
from newsift.text.language import UNKNOWN

MEASURED = ("en", "zh")
_OPENING_SENTENCES = 3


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
    reason = (
        "No article with such words has been delivered in its story"
        if story
        else "No related article has been delivered"
    )
    if analysis.language not in MEASURED:
        reason = f"It is delivered because {unmeasured(analysis.language)}"
    return Outcome(
        "update" if story else "new",
        1.0,
        reason,
        story,
        new_sentences=analysis.sentences[:_OPENING_SENTENCES],
    )


def unmeasured(language: str) -> str:
    named = "" if language == UNKNOWN else f" ({language})"
    return f"its language{named} is neither English nor Chinese, so only exact copies are held back"


def returned(
    analysis: Analysis, story: str, matches: Sequence[Match], changes: Sequence[FactChange]
) -> Outcome:
    reason = "It returns to an earlier state, and is dated later than the article that changed it"
    shown = [change.now for change in changes] or analysis.sentences[:_OPENING_SENTENCES]
    return Outcome("update", 0.0, reason, story, _sources(matches), shown, changes)


def judged(
    analysis: Analysis, matches: Sequence[Match], judgement: Judgement, threshold: float, story: str | None
) -> Outcome:
    novelty, _, new_sentences, changes, doubt = judgement
    sources = _sources(matches)
    if doubt:
        reason = f"It is delivered because {doubt}"
    elif novelty < threshold and not changes:
        reason = "It adds no fact to what has been delivered"
        return Outcome("redundant", novelty, reason, story or matches[0].delivered.story, sources)
    elif story is None:
        reason = "It resembles delivered articles but is about another event"
    elif any(change.was for change in changes):
        reason = "It changes a fact in a story already delivered"
    elif novelty < threshold:
        reason = "It adds a fact to a story already delivered"
    else:
        reason = "Much of it is new to a story already delivered"
    new_sentences = new_sentences or analysis.sentences[:_OPENING_SENTENCES]
    if story is None:
        return Outcome("new", novelty, reason, None, sources, new_sentences)
    return Outcome("update", novelty, reason, story, sources, new_sentences, changes)


def _sources(matches: Sequence[Match]) -> list[Source]:
    return [
        Source(
            known.article.id, known.article.title, known.article.url, min(similarity, 1.0), known.verdict_id
        )
        for similarity, _, known, _ in matches
    ]
