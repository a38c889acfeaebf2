"""Picks up changed settings in a running process."""

import logging
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from newsift.config.settings import Settings
from newsift.disk import Stamp, stamp
from newsift.errors import ConfigError, NewsiftError

_SETTLE_SECONDS = 0.2

_log = logging.getLogger(__name__)


class SettingsWatcher:
    """`current` stays the same object until the files that `load` reads give other settings."""

    def __init__(self, load: Callable[[], Settings], paths: Iterable[Path]) -> None:
        self._load, self._paths = load, list(paths)
        self._seen = self._stamps()
        self._in_use = set(self._seen)
        self.current = load()
        self.refusal = ""
        """Why the files as they now stand are not in use. Empty if they are."""

    def refresh(self, apply: Callable[[Settings], None] = lambda settings: None) -> bool:
        """Hands changed settings to `apply`, and returns True once it has taken them.

        Settings that are wrong, or that `apply` refuses, are logged once, and the old ones stay.
        """
        stamps = self._stamps()
        if stamps == self._seen:
            return False
        time.sleep(_SETTLE_SECONDS)
        if stamps != self._stamps():  # an editor is still writing
            return False
        self._seen, self.refusal = stamps, ""
        try:
            # Read as no settings at all, it would drop every feed and channel.
            if gone := self._in_use - set(stamps):
                raise ConfigError(f"{min(gone)} is gone or empty")
            settings = self._load()
            self._in_use = set(stamps)
            if settings == self.current:
                return False
            apply(settings)
        except NewsiftError as error:
            _log.error("the new settings are wrong, so the old ones stay: %s", error)
            self.refusal = str(error)
            return False
        self.current = settings
        _log.info("settings reloaded")
        return True

    def _stamps(self) -> dict[Path, Stamp]:
        """Of the files that are there and not empty."""
        return {path: found for path in self._paths if (found := stamp(path))}
