"""Applies each channel's topic and its `exclude` list."""

from collections.abc import Sequence

from newsift.config import Settings
from newsift.errors import ConfigError, InputError
from newsift.records import Relevance
from newsift.relevance.batch import Batch
from newsift.relevance.keywords import Keywords
from newsift.relevance.source import TopicSource
from newsift.text.analysis import Analysis
from newsift.text.language import UNKNOWN


class TopicGate:
    """Opens every topic at once, so that a bad one stops the start and not the stream."""

    def __init__(self, settings: Settings) -> None:
        self._sources: dict[str, TopicSource] = {}
        self._excluded: dict[str, Keywords] = {}
        shared: dict[object, TopicSource] = {}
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
                if key not in shared:
                    shared[key] = TopicSource(name, path, channel.keywords)
                self._sources[name] = shared[key]

    def is_selective(self, channel: str) -> bool:
        return channel in self._sources or channel in self._excluded

    def excluded(self, analyses: Sequence[Analysis], channel: str) -> list[str]:
        """For each article, the first entry of the channel's `exclude` that it matches, or nothing."""
        found = [""] * len(analyses)
        if unwanted := self._excluded.get(channel):
            batch = Batch(analyses, positions=False)
            sentences, entries = unwanted.mentions(batch)
            for article, entry in zip(batch.article[sentences].tolist(), entries.tolist(), strict=True):
                found[article] = found[article] or unwanted.written[entry]
        return found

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
