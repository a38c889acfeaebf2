"""Applies each channel's topic."""

from collections.abc import Sequence

from newsift.config import Settings
from newsift.records import Relevance
from newsift.text.analysis import Analysis


class TopicGate:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def has_topic(self, channel: str) -> bool:
        wanted = self._settings.channel(channel)
        return bool(wanted.topic or wanted.keywords)

    def assess(self, analyses: Sequence[Analysis], channel: str) -> list[tuple[Relevance | None, str]]:
        """For each article its relevance, or else a clause that says why it has none."""
        raise NotImplementedError
