"""Applies each channel's topic."""

from collections.abc import Sequence

from newsift.config import Settings
from newsift.errors import ConfigError
from newsift.records import Relevance
from newsift.relevance.source import TopicSource
from newsift.text.analysis import Analysis
from newsift.text.language import UNKNOWN


class TopicGate:
    """Opens every topic at once, so that a bad one stops the start and not the stream."""

    def __init__(self, settings: Settings) -> None:
        self._sources: dict[str, TopicSource] = {}
        shared: dict[object, TopicSource] = {}
        for name, channel in settings.channels.items():
            if channel.topic and channel.keywords:
                raise ConfigError(f"channel {name}: give either `topic` or `keywords`, not both")
            if channel.topic or channel.keywords:
                path = channel.topic and channel.topic.expanduser().absolute()
                key = path or frozenset(channel.keywords)
                if key not in shared:
                    shared[key] = TopicSource(name, path, channel.keywords)
                self._sources[name] = shared[key]

    def has_topic(self, channel: str) -> bool:
        return channel in self._sources

    def assess(self, analyses: Sequence[Analysis], channel: str) -> list[tuple[Relevance | None, str]]:
        """For each article its relevance, or else a clause that says why it has none."""
        source = self._sources[channel]
        topic = source.current()
        known = [each for each in dict.fromkeys(analyses) if each.language in topic.languages]
        # Channels that share a topic find the first one's answers on the analysis.
        pending = [each for each in known if each.derived.get(source.key, (None,))[0] is not source.edition]
        for analysis, relevance in zip(pending, topic.score(pending), strict=True):
            analysis.derived[source.key] = (source.edition, relevance)
        return [
            (each.derived[source.key][1], "") if each.language in topic.languages else (None, untrained(each))
            for each in analyses
        ]


def untrained(analysis: Analysis) -> str:
    named = "" if analysis.language == UNKNOWN else f" ({analysis.language})"
    return f"the topic was not trained for its language{named}"
