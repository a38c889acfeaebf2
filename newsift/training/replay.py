"""Judges the stored verdicts again, in order, in a memory of its own."""

from collections.abc import Iterator

from newsift.config import Settings
from newsift.filter.novelty_filter import BATCH_SIZE, NoveltyFilter
from newsift.records import ASKED_FOR, Arrival, Verdict
from newsift.store.database import Database
from newsift.store.verdicts import VerdictLog


def is_news(verdict: Verdict) -> bool:
    """Unlike `deliver`, this also tells something in a channel that only labels."""
    return verdict.kind in ("new", "update")


def replayed(
    database: Database, settings: Settings, threshold: float | None, channel: str | None
) -> Iterator[tuple[Verdict, Verdict | None]]:
    """Each verdict with what it would be now, or None if a text that it rests on is gone."""
    changes: dict[str, object] = {"topic": None, "keywords": []}  # topics are not scored again
    changes |= {} if threshold is None else {"threshold": threshold}
    log, names = VerdictLog(database), database.channels_in("verdicts")
    channels = {name: settings.channel(name).model_copy(update=changes) for name in names}
    met: set[str] = set()
    waiting: list[tuple[Verdict, Arrival]] = []
    now = 0.0

    def judge_waiting() -> Iterator[tuple[Verdict, Verdict]]:
        decision = judge.decide([arrival for _, arrival in waiting])
        judge.apply(decision.changes)
        yield from zip((was for was, _ in waiting), decision.verdicts, strict=True)
        waiting.clear()

    with NoveltyFilter(config=settings.replace(channels={}), clock=lambda article: now) as judge:
        judge.configure(settings.model_copy(update={"channels": channels}))
        for verdict, arrived in log.after(0):
            if verdict.kind == "off_topic" or channel not in (None, verdict.channel):
                continue
            compared = (source.verdict for source in verdict.sources)
            unmet = {each: log.delivered_article(each) for each in compared if each not in met}
            earlier = sorted(filter(None, unmet.values()), key=lambda found: found[1])
            gone = verdict.truncated or len(earlier) < len(unmet)
            stands = gone or verdict.reason == ASKED_FOR  # no threshold or model would have kept that back
            met.update([verdict.id], filter(unmet.get, unmet))
            if earlier or stands or len(waiting) == BATCH_SIZE:
                yield from judge_waiting()
            for article, moment in earlier + [(verdict.article, arrived)] * (stands and is_news(verdict)):
                now = moment
                judge.remember([article], verdict.channel)
            if stands:
                yield verdict, None if gone else verdict
            else:
                waiting.append((verdict, Arrival(verdict.article, verdict.channel, arrived)))
        yield from judge_waiting()
