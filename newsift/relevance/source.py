"""Where a channel's topic comes from: its keywords, or a file that may be replaced at any time."""

import logging
from collections.abc import Sequence
from pathlib import Path

from newsift.errors import ConfigError, InputError, ModelError
from newsift.relevance.topic import Topic

log = logging.getLogger(__name__)


class TopicSource:
    def __init__(self, channel: str, path: Path | None, keywords: Sequence[str]) -> None:
        self.key = ("relevance", path or frozenset(keywords))
        self.edition = object()
        """Replaced along with the topic. Cached scores hold this, so that they keep no old model alive."""
        self._path = path
        self._stamp = self._look()
        try:
            self._topic = Topic.load(path) if path else Topic.from_keywords(keywords)
        except InputError as error:
            raise ConfigError(f"channel {channel}: {error}") from error
        except ModelError as error:
            raise ModelError(f"channel {channel}: {error}") from error

    def current(self) -> Topic:
        """The newest version that could be read."""
        if self._path and (stamp := self._look()) != self._stamp:
            self._stamp = stamp
            try:
                self._topic, self.edition = Topic.load(self._path), object()
            except ModelError as error:
                log.warning("%s; keeping version %d", error, self._topic.version)
            else:
                log.info("%s: now using version %d of the topic", self._path, self._topic.version)
        return self._topic

    def _look(self) -> tuple[int, ...] | None:
        try:
            found = self._path.stat() if self._path else None
        except OSError:
            return None
        return (found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns) if found else None
