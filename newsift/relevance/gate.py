"""Applies each channel's topic and its `exclude` list."""

import logging
from collections.abc import Sequence
from pathlib import Path

from newsift.config import Settings
from newsift.disk import stamp
from newsift.errors import ConfigError, InputError, ModelError
from newsift.records import Relevance
from newsift.relevance.keywords import Keywords
from newsift.relevance.topic import Topic
from newsift.text.analysis import Analysis
from newsift.text.language import UNKNOWN

_log = logging.getLogger(__name__)


class _TopicInUse:
    """From a channel's keywords, or from a file that may be replaced at any time."""

    def __init__(self, path: Path | None, keywords: Sequence[str]) -> None:
        self.key = ("relevance", path or frozenset(keywords))
        self.edition = object()
        """Replaced along with the topic. Cached scores hold this, so that they keep no old model alive."""
        self._path, self._stamp = path, stamp(path) if path else None
        self._topic = Topic.load(path) if path else Topic.from_keywords(keywords)

    def current(self) -> Topic:
        """The newest version that could be read."""
        if self._path and (found := stamp(self._path)) != self._stamp:
            self._stamp = found
            try:
                self._topic, self.edition = Topic.load(self._path), object()
            except ModelError as error:
                _log.warning("%s; keeping version %d", error, self._topic.version)
            else:
                _log.info("%s: now using version %d of the topic", self._path, self._topic.version)
        return self._topic


class TopicGate:
    """Opens every topic at once, so that a bad one stops the start and not the stream."""

    def __init__(self, settings: Settings) -> None:
        self._sources: dict[str, _TopicInUse] = {}
        self._excluded: dict[str, Keywords] = {}
        shared: dict[object, _TopicInUse] = {}
        for name, channel in settings.channels.items():
            try:
                if channel.exclude:
                    self._excluded[name] = Keywords(channel.exclude)
            except InputError as error:
                raise ConfigError(f"channel {name}: in `exclude`, {error}") from error
            if channel.topic and channel.keywords:
                raise ConfigError(f"channel {name}: give either `topic` or `keywords`, not both")
            if channel.topic or channel.keywords:
                path = channel.topic and channel.topic.expanduser().absolute()
                key = path or frozenset(channel.keywords)
                try:
                    self._sources[name] = shared[key] = shared.get(key) or _TopicInUse(path, channel.keywords)
                except (InputError, ModelError) as error:
                    raise (ModelError if path else ConfigError)(f"channel {name}: {error}") from error

    def is_selective(self, channel: str) -> bool:
        return channel in self._sources or channel in self._excluded

    def excluded(self, analyses: Sequence[Analysis], channel: str) -> list[str]:
        """For each article, the first entry of the channel's `exclude` that it matches, or nothing."""
        unwanted = self._excluded.get(channel)
        return [next(iter(unwanted.mentions(each).keywords), "") if unwanted else "" for each in analyses]

    def assess(self, analyses: Sequence[Analysis], channel: str) -> list[tuple[Relevance | None, str]]:
        """For each article its relevance, or else a clause that says why it has none."""
        if not (source := self._sources.get(channel)):
            return [(None, "")] * len(analyses)
        topic = source.current()
        known = [each for each in dict.fromkeys(analyses) if topic.covers(each.language)]
        # Channels that share a topic find the first one's answers on the analysis.
        pending = [each for each in known if each.derived.get(source.key, (None,))[0] is not source.edition]
        for analysis, relevance in zip(pending, topic.score(pending), strict=True):
            analysis.derived[source.key] = (source.edition, relevance)
        return [
            (each.derived[source.key][1], "") if topic.covers(each.language) else (None, untrained(each))
            for each in analyses
        ]


def untrained(analysis: Analysis) -> str:
    named = "" if analysis.language == UNKNOWN else f" ({analysis.language})"
    return f"the topic was not trained for its language{named}"
