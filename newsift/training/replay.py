"""Judges the stored verdicts again, in order, in a memory of its own."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from newsift.config import Settings
from newsift.filter import NoveltyFilter
from newsift.filter.novelty_filter import BATCH_SIZE
from newsift.records import ASKED_FOR, Arrival, Article, Verdict
from newsift.store.database import Database
from newsift.store.verdicts import VerdictLog
from newsift.training.stored import delivered_article, verdicts_up_to


class Flip(NamedTuple):
    was: Verdict
    now: Verdict


def is_news(verdict: Verdict) -> bool:
    """Unlike `deliver`, this also tells something in a channel that only labels."""
    return verdict.kind in ("new", "update")


class Replay:
    """An article that is now delivered, or no longer, changes what later ones are compared with."""

    def __init__(self, database: Database, settings: Settings, threshold: float | None) -> None:
        self.counts = Counter[str]()
        """Of the verdicts `replayed`, and of those whose texts are `gone`."""
        self._database = database
        self._met: set[str] = set()
        self._waiting: list[tuple[Verdict, Arrival]] = []
        self._now = 0.0
        changes: dict[str, object] = {"topic": None, "keywords": []}
        if threshold is not None:
            changes["threshold"] = threshold
        channels = {
            name: settings.channel(name).model_copy(update=changes)
            for name in database.channels_in("verdicts")
        }
        self._settings = settings.model_copy(update={"channels": channels})

    def flips(self, channel: str | None = None) -> Iterator[Flip]:
        """The verdicts that go from held back to delivered, or the other way. Topics are not scored again."""
        stored = verdicts_up_to(self._database, VerdictLog(self._database).last_seq())
        config = self._settings.replace(channels={})
        with NoveltyFilter(config=config, clock=lambda article: self._now) as judge:
            judge.configure(self._settings)
            for verdict, arrived in stored:
                if verdict.kind != "off_topic" and channel in (None, verdict.channel):
                    yield from self._take(judge, verdict, arrived)
            yield from self._judge_waiting(judge)

    def _take(self, judge: NoveltyFilter, verdict: Verdict, arrived: float) -> Iterator[Flip]:
        unmet = [source.verdict for source in verdict.sources if source.verdict not in self._met]
        earlier = {each: found for each in unmet if (found := delivered_article(self._database, each))}
        gone = verdict.truncated or len(earlier) < len(unmet)
        asked_for = verdict.reason == ASKED_FOR  # no threshold or model would have kept it back
        if earlier or gone or asked_for or len(self._waiting) == BATCH_SIZE:
            yield from self._judge_waiting(judge)
        for article, moment in sorted(earlier.values(), key=lambda found: found[1]):
            self._remember(judge, article, verdict.channel, moment)
        self._met.update([*earlier, verdict.id])
        self.counts["gone" if gone else "replayed"] += 1
        if not (gone or asked_for):
            self._waiting.append((verdict, Arrival(verdict.article, verdict.channel, arrived)))
        elif is_news(verdict):
            self._remember(judge, verdict.article, verdict.channel, arrived)

    def _remember(self, judge: NoveltyFilter, article: Article, channel: str, arrived: float) -> None:
        self._now = arrived
        judge.remember([article], channel)

    def _judge_waiting(self, judge: NoveltyFilter) -> Iterator[Flip]:
        waiting, self._waiting = self._waiting, []
        decision = judge.decide([arrival for _, arrival in waiting])
        judge.apply(decision.changes)
        for (was, _), now in zip(waiting, decision.verdicts, strict=True):
            if is_news(was) != is_news(now):
                yield Flip(was, now)
