"""The steps of the decision, for one channel's share of a batch: identity, relevance, recall, novelty."""

import math
from collections.abc import Sequence
from enum import Enum, auto

from msgspec.structs import replace

from newsift.classifier import policy
from newsift.classifier.comparison import Comparison, Source
from newsift.classifier.judge import Judge
from newsift.classifier.stories import Placement, Storyteller
from newsift.config import Settings
from newsift.filter import outcome
from newsift.filter.outcome import Outcome
from newsift.index.draft import Draft, Match
from newsift.index.memory import Memory
from newsift.index.threads import one_thread
from newsift.records import DAY, Arrival, Verdict, stable_id
from newsift.store.changes import Change, Delivered, Fingerprint, Forgotten, Joined, Revision


class Mode(Enum):
    SIFT = auto()
    JUDGE = auto()
    """The articles do not see each other."""
    REMEMBER = auto()
    """Every article counts as delivered."""


class Procedure:
    """Articles wait so that the models can take several at once, but never for one that they depend on.

    The verdicts are therefore those of judging one article at a time.
    """

    def __init__(
        self,
        settings: Settings,
        memory: Memory,
        judge: Judge,
        storyteller: Storyteller,
        arrivals: Sequence[Arrival],
        mode: Mode,
    ) -> None:
        self._settings = settings
        self._name = arrivals[0].channel
        self._channel = settings.channel(self._name)
        self._analyse = memory.analyse
        self._judge = judge
        self._storyteller = storyteller
        self._arrivals = arrivals
        self._mode = mode
        self._draft = Draft(memory, self._name, self._channel.window_days * DAY, arrivals)
        self._present = self._draft.stories.present
        self._digests = [self._digest(at) for at in range(len(arrivals))]
        self._previous: dict[int, Revision | None] = {}
        self._waiting: dict[int, list[Match]] = {}
        self._verdicts: dict[int, Verdict] = {}

    @property
    def changes(self) -> list[Change]:
        return self._draft.changes

    def run(self) -> list[Verdict]:
        places = range(len(self._arrivals))
        self._draft.search([at for at in places if self._may_need_sources(at)])
        earlier: set[str] = set()
        with one_thread():
            for at in places:
                identity = (self._arrivals[at].article.id, self._digests[at])
                if not earlier.isdisjoint(identity) or self._draft.may_depend_on(at, self._waiting):
                    self._judge_waiting()
                earlier.update(identity)
                self._examine(at)
            self._judge_waiting()
        return [self._verdicts[at] for at in places]

    def _digest(self, at: int) -> str:
        """An article first judged without its media, as all were by 0.1.0, keeps its digest."""
        article = self._arrivals[at].article
        revision = self._draft.revision(at) if article.media() else None
        later = revision and article.published and article.published.timestamp() > revision.arrived
        return (
            revision.digest
            if revision and revision.digest == article.wording() and not later
            else article.digest()
        )

    def _may_need_sources(self, at: int) -> bool:
        revision = self._draft.revision(at)
        return not (revision and revision.digest == self._digests[at]) and not self._is_off_topic(at)

    def _is_off_topic(self, at: int) -> bool:
        relevance, excluded = self._arrivals[at].relevance, self._arrivals[at].excluded
        return bool(excluded) or (relevance is not None and relevance.level < self._channel.min_level)

    def _examine(self, at: int) -> None:
        arrival = self._arrivals[at]
        previous = self._previous[at] = self._draft.revision(at)
        same_revision = previous if previous and previous.digest == self._digests[at] else None
        feed = self._settings.feed(arrival.article.feed)
        fingerprint = self._draft.fingerprint(self._digests[at], arrival.arrived)
        if fingerprint or (feed and feed.always_deliver and self._is_off_topic(at)):
            self._judge_waiting()  # one of them may replace the original, and stories go by the order
            fingerprint = self._draft.fingerprint(self._digests[at], arrival.arrived)
        if fingerprint and (repeat := self._repeat(at, fingerprint, same_revision)):
            self._settle(at, repeat)
        elif same_revision and not fingerprint and self._mode is not Mode.REMEMBER:
            self._settle(at, outcome.seen(same_revision))
        elif arrival.excluded:
            self._settle(at, outcome.excluded(arrival.excluded))
        elif arrival.relevance and self._is_off_topic(at):
            self._settle(at, outcome.off_topic(arrival.relevance.level, self._channel.min_level))
        else:
            self._waiting[at] = self._draft.sources(at, edited=previous is not None)

    def _repeat(self, at: int, fingerprint: Fingerprint, same_revision: Revision | None) -> Outcome | None:
        """For words that have been delivered before. None if they may be news again."""
        article, arrived = self._arrivals[at].article, self._arrivals[at].arrived
        dated = article.published.timestamp() if article.published else -math.inf
        original = self._draft.original(fingerprint, arrived)
        first_dated = original and original.article.published
        # An unchanged item comes back only if it was replaced, and its publisher has since dated it anew.
        replaced = max(fingerprint.superseded or math.inf, first_dated.timestamp() if first_dated else 0)
        if same_revision and not (fingerprint.article_id == article.id and dated > replaced):
            return outcome.seen(same_revision)
        after_window = dated > fingerprint.arrived + self._channel.window_days * DAY
        if original is None and (same_revision or after_window):
            return None
        edited = self._previous[at] is not None
        target, sources, _ = self._comparison(at, self._draft.sources(at, edited=edited))
        if not policy.is_mere_copy(
            target, self._judge.report(original.article) if original else None, sources
        ):
            return None
        if same_revision:
            return outcome.seen(same_revision)
        return outcome.duplicate(fingerprint, article.title, original.article.url if original else None)

    def _judge_waiting(self) -> None:
        waiting, self._waiting = self._waiting, {}
        judged = [at for at, matches in waiting.items() if matches and self._mode is not Mode.REMEMBER]
        answers = self._judge.judge([self._comparison(at, waiting[at]) for at in judged]) if judged else []
        judgements = dict(zip(judged, answers, strict=True))
        for at, matches in waiting.items():
            arrival, sources = self._arrivals[at], [match.delivered for match in matches]
            analysis = self._analyse(arrival.article)
            placement = self._storyteller.place(arrival, sources, self._draft.stories)
            if at in judgements:
                found = outcome.judged(analysis, matches, judgements[at], placement.story)
            else:
                found = outcome.unrelated(analysis, placement.story)
            self._settle(at, found, matches, placement)

    def _comparison(self, at: int, matches: Sequence[Match]) -> Comparison:
        report = self._judge.report
        sources = [Source(report(each.delivered.article), each.similarity, each.seq) for each in matches]
        return Comparison(report(self._arrivals[at].article), sources, self._channel.threshold)

    def _settle(
        self, at: int, found: Outcome, matches: Sequence[Match] = (), placement: Placement | None = None
    ) -> None:
        arrival, previous = self._arrivals[at], self._previous[at]
        article = arrival.article
        number = 0 if previous is None else previous.number + (found.kind != "seen")
        verdict_id = stable_id(self._name, article.id, self._digests[at], str(number))
        feed = self._settings.feed(article.feed)
        if feed and feed.always_deliver and found.kind in ("duplicate", "redundant", "off_topic"):
            reason = f"{found.reason}, but its feed is set to always deliver"
            found = found._replace(kind="update" if found.story else "new", reason=reason)
        novel = found.kind in ("new", "update")
        labelled = self._channel.label_only and not novel and found.kind != "seen"
        story = self._present(found.story) if found.story and found.kind != "seen" else found.story
        # Stories are joined only by a verdict that subscribers get.
        joined = placement.joined if placement and novel and self._mode is Mode.SIFT else ()
        clauses = [
            found.reason,
            arrival.note,
            placement.doubt if placement else "",
            "the channel only labels, so it is delivered" if labelled else "",
        ]
        verdict = self._verdicts[at] = Verdict(
            id=verdict_id,
            channel=self._name,
            article=article,
            kind=found.kind,
            deliver=novel or labelled,
            novelty=round(found.novelty, 4),
            story=story or verdict_id,
            joined=list(joined),
            sources=list(found.sources),
            new_sentences=list(found.new_sentences),
            changes=list(found.changes),
            relevance=arrival.relevance,
            reason="; ".join(filter(None, clauses)) + ".",
        )
        if self._mode is not Mode.JUDGE and found.kind != "seen":
            revision = Revision(
                self._name, article.id, self._digests[at], number, verdict.story, arrival.arrived
            )
            self._draft.stage(at, revision)
            if novel:
                self._stage_delivery(at, verdict, matches)

    def _stage_delivery(self, at: int, verdict: Verdict, matches: Sequence[Match]) -> None:
        article, arrived, digest = verdict.article, self._arrivals[at].arrived, self._digests[at]
        for story in verdict.joined:
            self._draft.stage(at, Joined(self._name, story, verdict.story, arrived))
        # One text is held once, at its latest place, or its copies would crowd out other sources.
        if earlier := self._draft.fingerprint(digest, arrived):
            self._draft.stage(at, Forgotten(self._name, earlier.verdict_id))
        self._draft.stage(at, Fingerprint(self._name, digest, verdict.id, article.id, verdict.story, arrived))
        self._draft.stage(at, Delivered(self._name, verdict.id, article, verdict.story, arrived))
        overturned = {change.was for change in verdict.changes if change.was}
        for match in matches if overturned else ():
            if not overturned.isdisjoint(match.analysis.sentences) and (
                old := self._draft.fingerprint(match.delivered.article.digest(), arrived)
            ):
                dated = article.published.timestamp() if article.published else arrived
                self._draft.stage(at, replace(old, superseded=dated))
