"""`NoveltyFilter`: the one decision procedure behind the library, the command line and Kafka."""

import gc
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

from newsift.classifier.judge import Judge
from newsift.classifier.stories import Storyteller
from newsift.config import Settings, load_settings
from newsift.config.load import overridden
from newsift.encoder.device import gpu_failures_named, resolve_device
from newsift.errors import InputError
from newsift.fields import as_article
from newsift.filter.lookahead import Lookahead, pace_on
from newsift.filter.procedure import Mode, Procedure
from newsift.index.flat import one_thread
from newsift.index.memory import Memory
from newsift.intake import Clock, Intake, wall_clock
from newsift.records import DAY, DEFAULT_CHANNEL, Arrival, Article, Verdict
from newsift.store.changes import Change
from newsift.store.database import Database
from newsift.store.positions import Positions
from newsift.store.verdicts import VerdictLog
from newsift.text.analysis import Analyser

BATCH_SIZE = 256
"""The fastest number of one channel's articles for `decide`, whose cost grows with its square."""
_EXPIRED_PER_ARRIVAL = 16
"""Enough to catch up after a long pause, without stalling the stream."""

T = TypeVar("T")


def in_batches(items: Iterable[T], size: int = BATCH_SIZE) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def in_batches_for_decide(arrivals: Iterable[Arrival]) -> Iterator[list[Arrival]]:
    """In order, with up to `BATCH_SIZE` for each channel. The channels of one batch share their work."""
    batch: list[Arrival] = []
    counts = Counter[str]()
    for arrival in arrivals:
        if counts[arrival.channel] == BATCH_SIZE:
            yield batch
            batch, counts = [], Counter()
        batch.append(arrival)
        counts[arrival.channel] += 1
    if batch:
        yield batch


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A batch makes many lasting objects and no cycles. The search for cycles would cost up to a third."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class Decision(NamedTuple):
    verdicts: list[Verdict]
    """One for each arrival, in order."""
    changes: list[Change]


class NoveltyFilter:
    """Tells which articles say something that a channel's subscriber does not have.

    The memory is kept in the folder `state`, or else only in this process. `config` is a settings file or
    a `Settings`; `device` and `model` override it. Use a filter from one thread at a time.
    """

    def __init__(
        self,
        state: str | Path | None = None,
        *,
        config: str | Path | Settings | None = None,
        device: str | None = None,
        model: str | Path | None = None,
        clock: Clock = wall_clock,
    ) -> None:
        settings = load_settings(Path(config)) if isinstance(config, str | Path) else config or Settings()
        settings = overridden(settings, device=device, model=model)
        self.device = resolve_device(settings.device)
        self.analyse = Analyser()
        self._clock = clock
        with gpu_failures_named(self.device):
            self._judge = Judge(settings, self.device, self.analyse)
        self._storyteller = Storyteller()
        self.configure(settings)
        self.database = Database(Path(state).expanduser() if state else None, judging=True)
        self.memory = Memory(self.database, lambda article: self._judge.report(article).analysis, self.device)
        self.log = VerdictLog(self.database)
        self.positions = Positions(self.database)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    def configure(self, settings: Settings) -> None:
        """Takes new feeds and channels. The device and the model stay as they were."""
        self.intake = Intake(settings, self.analyse, self._clock)
        self.settings = settings

    def sift(self, articles: Iterable[Article], channel: str = DEFAULT_CHANNEL) -> list[Verdict]:
        """Judges articles in order, and remembers those it delivers."""
        verdicts: list[Verdict] = []
        # All or nothing: verdicts that were stored but never returned would be lost to the caller.
        with self.memory.transaction():
            for batch in self._batches(articles, channel):
                arrivals = self.intake.admit(batch, channel)
                decision = self.decide(arrivals)
                self.commit(arrivals, decision)
                verdicts += decision.verdicts
        return verdicts

    def judge(self, articles: Iterable[Article], channel: str = DEFAULT_CHANNEL) -> list[Verdict]:
        """Judges each article against the memory alone, which stays unchanged."""
        batches = (self.intake.admit(batch, channel) for batch in self._batches(articles, channel))
        return [verdict for batch in batches for verdict in self._decide(batch, Mode.JUDGE).verdicts]

    def remember(self, articles: Iterable[Article], channel: str = DEFAULT_CHANNEL) -> None:
        """Counts articles as already delivered."""
        for batch in self._batches(articles, channel):
            arrivals = [Arrival(article, channel, self._clock(article)) for article in batch]
            self.apply(self._decide(arrivals, Mode.REMEMBER).changes)

    def decide(self, arrivals: Sequence[Arrival]) -> Decision:
        """Stores nothing. Apply the changes before deciding on more articles of the same channels."""
        return self._decide(arrivals, Mode.SIFT)

    def apply(self, changes: Iterable[Change]) -> None:
        self.memory.apply(changes)

    def commit(
        self,
        arrivals: Sequence[Arrival],
        decision: Decision,
        positions: Mapping[str, bytes | None] | None = None,
    ) -> None:
        """Stores a batch's memory, its verdicts and the positions that it reached, in one transaction."""
        with self.memory.transaction():
            self.apply(decision.changes)
            self.positions.put(positions or {})
            if self.database.folder:
                self.log.append(zip(decision.verdicts, (each.arrived for each in arrivals), strict=True))
                self.log.expire(self.settings.keep_verdicts_days)

    def expired(self, channel: str, now: float, limit: int = 4000) -> list[Change]:
        """What has left a channel's window. `decide` includes this; an idle channel needs it asked for."""
        return self.memory.expired(channel, now, self.settings.channel(channel).window_days * DAY, limit)

    def _batches(self, articles: Iterable[Article], channel: str) -> Iterator[list[Article]]:
        if not (channel and isinstance(channel, str)):
            raise InputError(f"a channel needs a name, not {channel!r}")
        many = [articles] if isinstance(articles, Article | Mapping | str) else articles
        return in_batches(map(as_article, many))

    def _decide(self, arrivals: Sequence[Arrival], mode: Mode) -> Decision:
        """Channel by channel, while the models look ahead into the next."""
        order = sorted(range(len(arrivals)), key=lambda at: arrivals[at].channel)
        batch = [arrivals[at] for at in order]
        articles = {id(each.article): each.article for each in batch}  # many channels may get one
        digests = {key: article.digest() for key, article in articles.items()}
        self._judge.reports.clear()
        lookahead = Lookahead(self._judge, pace_on(self.device))
        parts = self.settings, self.memory, self._judge, self._storyteller, lookahead, batch, digests, mode
        channels = groupby(range(len(batch)), key=lambda at: batch[at].channel)
        procedures = deque(Procedure(*parts, list(places)) for _, places in channels)
        verdicts: dict[int, Verdict] = {}
        changes: list[Change] = []
        with one_thread(), _collector_paused(), gpu_failures_named(self.device):
            while procedures:
                procedure = procedures.popleft()  # which frees the last one's draft
                verdicts.update((order[at], procedure.decide(at)) for at in procedure.places)
                own = [batch[at] for at in procedure.places]
                now = min(each.arrived for each in own)
                changes += self.expired(own[0].channel, now, _EXPIRED_PER_ARRIVAL * len(own))
                changes += procedure.changes
        return Decision([verdicts[at] for at in range(len(arrivals))], changes)
