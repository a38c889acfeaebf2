"""The decision on each article of one channel, in order: identity, relevance, recall, novelty, delivery."""

import math
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from msgspec.structs import replace

from newsift.classifier import policy
from newsift.classifier.judge import Judge
from newsift.classifier.stories import Storyteller
from newsift.config import Settings
from newsift.filter import outcome
from newsift.filter.lookahead import Lookahead, Question
from newsift.filter.outcome import Outcome
from newsift.index.draft import Draft
from newsift.index.memory import Memory
from newsift.records import ASKED_FOR, DAY, Arrival, Kind, Source, Verdict, stable_id
from newsift.store.changes import Delivered, Fingerprint, Forgotten, Joined, Revision

_SEEN = "This revision of the article has already been judged"
_DUPLICATE = "It has the same title and text as an article already delivered"


class Mode(Enum):
    SIFT = auto()
    JUDGE = auto()
    """The articles do not see each other."""
    REMEMBER = auto()
    """Every article counts as delivered."""


@dataclass
class Procedure:
    """It takes the `places` of a batch that are one channel's."""

    _settings: Settings
    _memory: Memory
    _judge: Judge
    _storyteller: Storyteller
    _lookahead: Lookahead
    _arrivals: Sequence[Arrival]
    _digests: Mapping[int, str]
    """By the `id` of each article."""
    _mode: Mode
    places: Sequence[int]

    def __post_init__(self) -> None:
        self._name = self._arrivals[self.places[0]].channel
        self._channel = self._settings.channel(self._name)
        self._draft = Draft(self._memory, self._name, self._channel.window_days * DAY, self._arrivals)
        self.changes = self._draft.changes
        self._announce()

    def decide(self, at: int) -> Verdict:
        """Each place in turn."""
        arrival = self._arrivals[at]
        if arrival.wanted:
            return self._grant(at)
        previous = self._draft.revision(article_id := arrival.article.id, arrival.arrived)
        digest = self._digest(at, previous)
        found = self._identity(at, digest, previous) or self._relevance(arrival) or self._novelty(at)
        number = 0 if previous is None else previous.number + (found.kind != "seen")
        verdict = self._verdict(arrival, stable_id(self._name, article_id, digest, str(number)), found)
        if self._mode is not Mode.JUDGE and verdict.kind != "seen":
            revision = Revision(self._name, article_id, digest, number, verdict.story, arrival.arrived)
            self._remember(at, revision, verdict, found)
        self._lookahead.decided(at)
        return verdict

    def _identity(self, at: int, digest: str, previous: Revision | None) -> Outcome | None:
        """None unless it is the same thing as before."""
        article, arrived = self._arrivals[at].article, self._arrivals[at].arrived
        seen = Outcome("seen", 0.0, _SEEN, previous.story) if previous and previous.digest == digest else None
        if not (fingerprint := self._draft.fingerprint(digest, arrived)):
            return None if self._mode is Mode.REMEMBER else seen
        delivery = self._draft.delivery(fingerprint.verdict_id)
        original = delivery.article if delivery and self._draft.stories.counts(delivery, arrived) else None
        dated = article.published.timestamp() if article.published else -math.inf
        first_dated = original.published.timestamp() if original and original.published else 0
        # An unchanged item comes back only if it was replaced, and its publisher has since dated it anew.
        replaced = max(fingerprint.superseded or math.inf, first_dated)
        if seen and not (fingerprint.article_id == article.id and dated > replaced):
            return seen
        if original is None and (seen or dated > fingerprint.arrived + self._channel.window_days * DAY):
            return None
        target, sources, _ = self._question(at).comparison(self._judge)
        if not policy.is_mere_copy(target, self._judge.report(original) if original else None, sources):
            return None
        url = original.url if original else None
        source = Source(fingerprint.article_id, article.title, url, 1.0, fingerprint.verdict_id)
        return seen or Outcome("duplicate", 0.0, _DUPLICATE, fingerprint.story, [source])

    def _relevance(self, arrival: Arrival) -> Outcome | None:
        """None unless it is off topic."""
        if arrival.excluded:
            return Outcome("off_topic", 1.0, f"It matches “{arrival.excluded}”, which the channel excludes")
        if arrival.relevance and (level := arrival.relevance.level) < (wanted := self._channel.min_level):
            reason = f"Its topic level is {level}, and the channel wants {wanted} or more"
            return Outcome("off_topic", 1.0, reason)
        return None

    def _novelty(self, at: int) -> Outcome:
        arrival, question = self._arrivals[at], self._question(at)
        analysis, matches = self._memory.analyse(arrival.article), question.matches
        closest = [each.delivered for each in matches]
        placement = self._storyteller.place(arrival, closest, self._draft.stories)
        if not matches or self._mode is Mode.REMEMBER:
            return outcome.unrelated(analysis, placement)
        return outcome.judged(analysis, matches, self._lookahead.judgement(at, question), placement)

    def _verdict(self, arrival: Arrival, verdict_id: str, found: Outcome) -> Verdict:
        """News is delivered, and so is whatever a feed's or the channel's settings ask for."""
        kind, reason, feed = found.kind, found.reason, self._settings.feed(arrival.article.feed)
        if feed and feed.always_deliver and kind in ("duplicate", "redundant", "off_topic"):
            kind = "update" if found.story else "new"
            reason += ", but its feed is set to always deliver"
        novel = kind in ("new", "update")
        labelled = self._channel.label_only and not novel and kind != "seen"
        clauses = [reason, arrival.note, found.placement.doubt]
        clauses += ["the channel only labels, so it is delivered"] * labelled
        story = self._draft.stories.present(found.story) if found.story and kind != "seen" else found.story
        return Verdict(
            id=verdict_id,
            channel=self._name,
            article=arrival.article,
            kind=kind,
            deliver=novel or labelled,
            novelty=round(found.novelty, 4),
            story=story or verdict_id,
            # Stories are joined only by a verdict that subscribers get.
            joined=list(found.placement.joined) if novel and self._mode is Mode.SIFT else [],
            sources=list(found.sources),
            new_sentences=list(found.new_sentences),
            changes=list(found.changes),
            relevance=arrival.relevance,
            reason="; ".join(filter(None, clauses)) + ".",
        )

    def _remember(self, at: int, revision: Revision, verdict: Verdict, found: Outcome) -> None:
        article, arrived = verdict.article, revision.arrived
        self._draft.stage(at, revision)
        if verdict.kind not in ("new", "update"):
            return
        for story in verdict.joined:
            self._draft.stage(at, Joined(self._name, story, verdict.story, arrived))
        # One text is held once, at its latest place, or its copies would crowd out other sources.
        if earlier := self._draft.fingerprint(revision.digest, arrived):
            self._draft.stage(at, Forgotten(self._name, earlier.verdict_id))
        self._make_evidence(at, revision.digest, verdict)
        overturned = {change.was for change in verdict.changes if change.was}
        for match in found.matches if overturned else ():
            source = match.delivered.article
            if not overturned.isdisjoint(self._memory.analyse(source).sentences) and (
                old := self._draft.fingerprint(source.digest(), arrived)
            ):
                dated = article.published.timestamp() if article.published else arrived
                self._draft.stage(at, replace(old, superseded=dated))

    def _make_evidence(self, at: int, digest: str, verdict: Verdict) -> None:
        article, story, arrived = verdict.article, verdict.story, self._arrivals[at].arrived
        self._draft.stage(at, Fingerprint(self._name, digest, verdict.id, article.id, story, arrived))
        self._draft.stage(at, Delivered(self._name, verdict.id, article, story, arrived))

    def _grant(self, at: int) -> Verdict:
        """Delivers an article that was held back and then asked for. Asked for again, it is `seen`."""
        arrival = self._arrivals[at]
        assert arrival.wanted
        verdict_id = arrival.wanted.delivery_id
        story = arrival.wanted.story and self._draft.stories.present(arrival.wanted.story)
        kind: Kind = "seen" if self._draft.delivery(verdict_id) else "update" if story else "new"
        verdict = self._verdict(arrival, verdict_id, Outcome(kind, 1.0, ASKED_FOR.removesuffix("."), story))
        if verdict.deliver:
            self._make_evidence(at, self._digests[id(arrival.article)], verdict)
        return verdict

    def _digest(self, at: int, previous: Revision | None) -> str:
        """An article first judged without its media, as all were by 0.1.0, keeps its digest."""
        digest = self._digests[id(article := self._arrivals[at].article)]
        if not previous or previous.digest == digest or not article.media():
            return digest
        later = article.published and article.published.timestamp() > previous.arrived
        return previous.digest if previous.digest == article.wording() and not later else digest

    def _question(self, at: int, assumed: Container[int] = ()) -> Question:
        return Question(self._arrivals[at].article, self._draft.sources(at, assumed), self._channel.threshold)

    def _announce(self) -> None:
        """Tells recall and the lookahead which articles are likely to get that far."""
        searched, met = [], set[str]()
        for at in self.places:
            arrival = self._arrivals[at]
            previous = self._draft.revision(arrival.article.id, arrival.arrived)
            digest = self._digest(at, previous)
            if arrival.wanted or self._relevance(arrival) or (previous and previous.digest == digest):
                continue
            searched.append(at)
            is_copy = digest in met or self._draft.fingerprint(digest, arrival.arrived)
            if not is_copy and self._mode is not Mode.REMEMBER:
                self._lookahead.expect(at, self._question, may_be_source=self._mode is Mode.SIFT)
            met.add(digest)
        self._draft.expect_searches(searched)
