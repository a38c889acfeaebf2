"""Applies each channel's topic and its `exclude` list."""

import logging
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from weakref import WeakKeyDictionary

from newsift.config import Settings
from newsift.disk import stamp
from newsift.errors import ConfigError, InputError, ModelError, reading
from newsift.records import Relevance
from newsift.relevance.keywords import Keywords
from newsift.relevance.topic import Topic
from newsift.text.analysis import Analysis
from newsift.text.language import UNKNOWN

_log = logging.getLogger(__name__)

Assessment = tuple[Relevance | None, str]
"""An article's relevance, or else a clause that says why it has none."""


class _TopicInUse:
    """From keywords, or from a file that may be replaced at any time. Channels share it, and its scores."""

    def __init__(self, path: Path | None, keywords: Sequence[str]) -> None:
        self._path, self._stamp = path, stamp(path) if path else None
        self._topic = Topic.load(path) if path else Topic.from_keywords(keywords)
        self._scores = WeakKeyDictionary[Analysis, Relevance]()

    def assess(self, analyses: Sequence[Analysis]) -> list[Assessment]:
        if self._path and (found := stamp(self._path)) != self._stamp:
            self._stamp = found
            try:
                self._topic, self._scores = Topic.load(self._path), WeakKeyDictionary()
                _log.info("%s: now using version %d of the topic", self._path, self._topic.version)
            except ModelError as error:
                _log.warning("%s; keeping version %d", error, self._topic.version)
        topic, scores = self._topic, self._scores
        pending = [each for each in analyses if each not in scores and topic.covers(each.language)]
        scores.update(zip(pending, topic.score(pending), strict=True))
        return [(scores[each], "") if each in scores else (None, untrained(each)) for each in analyses]


class TopicGate:
    """Opens every topic at once, so that a bad one stops the start and not the stream."""

    def __init__(self, settings: Settings) -> None:
        self._topics: dict[str, _TopicInUse] = {}
        self._excluded: dict[str, Keywords] = {}
        shared = cache(_TopicInUse)
        for name, channel in settings.channels.items():
            if channel.topic and channel.keywords:
                raise ConfigError(f"channel {name}: give either `topic` or `keywords`, not both")
            path = channel.topic and channel.topic.expanduser().absolute()
            try:
                if channel.exclude:
                    with reading("in `exclude`"):
                        self._excluded[name] = Keywords(channel.exclude)
                if path or channel.keywords:
                    self._topics[name] = shared(path, tuple(channel.keywords))
            except (InputError, ModelError) as error:
                kind = ConfigError if isinstance(error, InputError) else ModelError
                raise kind(f"channel {name}: {error}") from error

    def is_selective(self, channel: str) -> bool:
        return channel in self._topics or channel in self._excluded

    def excluded(self, analyses: Sequence[Analysis], channel: str) -> list[str]:
        """For each article, the first entry of the channel's `exclude` that it matches, or nothing."""
        unwanted = self._excluded.get(channel)
        return [next(iter(unwanted.mentions(each).keywords), "") if unwanted else "" for each in analyses]

    def assess(self, analyses: Sequence[Analysis], channel: str) -> list[Assessment]:
        topic = self._topics.get(channel)
        return topic.assess(analyses) if topic else [(None, "")] * len(analyses)


def untrained(analysis: Analysis) -> str:
    named = "" if analysis.language == UNKNOWN else f" ({analysis.language})"
    return f"the topic was not trained for its language{named}"
