"""Picks up changed settings in a running process."""

import logging
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from newsift.config.settings import Settings
from newsift.errors import NewsiftError

_SETTLE_SECONDS = 0.2

_log = logging.getLogger(__name__)


class SettingsWatcher:
    """`current` stays the same object until the files that `load` reads give other settings."""

    def __init__(self, load: Callable[[], Settings], paths: Iterable[Path]) -> None:
        self._load = load
        self._paths = list(paths)
        self._seen = self._stamps()
        self.current = load()

    def refresh(self) -> bool:
        """True if the settings have changed. Wrong ones are logged, once, and the old ones stay."""
        stamps = self._stamps()
        if stamps == self._seen:
            return False
        time.sleep(_SETTLE_SECONDS)
        if stamps != self._stamps():  # an editor is still writing
            return False
        self._seen = stamps
        try:
            settings = self._load()
        except NewsiftError as error:
            _log.error("the new settings are wrong, so the old ones stay: %s", error)
            return False
        if settings == self.current:
            return False
        self.current = settings
        _log.info("settings reloaded")
        return True

    def _stamps(self) -> list[tuple[int, int, int] | None]:
        return [_stamp(path) for path in self._paths]


def _stamp(path: Path) -> tuple[int, int, int] | None:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_mtime_ns, found.st_size, found.st_ino
