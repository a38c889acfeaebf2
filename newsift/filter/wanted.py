"""Delivers an article that was held back, because the subscriber has asked for it."""

from newsift.index.memory import Memory
from newsift.index.story_draft import StoryDraft
from newsift.records import ASKED_FOR, Arrival, Verdict
from newsift.store.changes import Change, Delivered, Fingerprint, Joined


def grant(arrival: Arrival, memory: Memory, changes: list[Change]) -> Verdict:
    """Adds to the batch's `changes` what makes it evidence. Asked for again, it is `seen`."""
    assert arrival.wanted
    article, channel, verdict_id = arrival.article, arrival.channel, arrival.wanted.delivery_id
    stories = StoryDraft(memory, channel, 0)
    for join in (each for each in changes if isinstance(each, Joined) and each.channel == channel):
        stories.stage(join)
    story = stories.present(arrival.wanted.story or verdict_id)
    granted = memory.by_verdict(verdict_id) is not None or any(
        isinstance(change, Delivered) and change.verdict_id == verdict_id for change in changes
    )
    if not granted:
        changes.append(Fingerprint(channel, article.digest(), verdict_id, article.id, story, arrival.arrived))
        changes.append(Delivered(channel, verdict_id, article, story, arrival.arrived))
    return Verdict(
        id=verdict_id,
        channel=channel,
        article=article,
        kind="seen" if granted else "update" if arrival.wanted.story else "new",
        deliver=not granted,
        novelty=1.0,
        story=story,
        relevance=arrival.relevance,
        reason=ASKED_FOR,
    )
