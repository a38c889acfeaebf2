"""The way in: stamps each article, fans it out to its channels and scores it against their topics."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from newsift.config import Settings
from newsift.records import Arrival, Article
from newsift.relevance.gate import TopicGate
from newsift.text.analysis import Analyser

Clock = Callable[[Article], float]
"""Gives an article its arrival time, in seconds since the epoch."""


def wall_clock(article: Article) -> float:
    return time.time()


class PublishedClock:
    """For replaying an archive. It never runs backwards, and a date in the future does not move it."""

    def __init__(self, start: float = 0) -> None:
        self._latest = start

    def __call__(self, article: Article) -> float:
        if article.published and article.published.timestamp() <= time.time():
            self._latest = max(self._latest, article.published.timestamp())
        return self._latest


class Intake:
    """Keeps no state that a verdict depends on, so any number of processes can run one."""

    def __init__(
        self, settings: Settings, analyse: Analyser | None = None, clock: Clock = wall_clock
    ) -> None:
        self._settings = settings
        self._analyse = analyse or Analyser()
        self._clock = clock
        self._gate = TopicGate(settings)

    def admit(
        self, articles: Iterable[Article], channel: str | None = None, folders: Sequence[list[str]] = ()
    ) -> list[Arrival]:
        """One arrival for each article and channel, in the articles' order.

        Without `channel`, an article goes to every channel that takes its feed. `folders` has a list for
        each article, which places it if the settings do not list its feed.
        """
        arrivals: list[Arrival] = []
        to_score: dict[str, list[int]] = defaultdict(list)
        for number, article in enumerate(articles):
            arrived, own = self._clock(article), folders[number] if folders else []
            for name in [channel] if channel else self._settings.channels_for(article.feed, own):
                if self._gate.is_selective(name):
                    to_score[name].append(len(arrivals))
                arrivals.append(Arrival(article, name, arrived))
        for name, places in to_score.items():
            analyses = [self._analyse(arrivals[at].article) for at in places]
            found = zip(self._gate.assess(analyses, name), self._gate.excluded(analyses, name), strict=True)
            for at, ((relevance, note), excluded) in zip(places, found, strict=True):
                arrivals[at] = replace(arrivals[at], relevance=relevance, note=note, excluded=excluded)
        return arrivals
