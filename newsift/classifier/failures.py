"""A broken model fails on every article, and must not flood the log."""

import logging
import time

_QUIET_SECONDS = 60


class FailureLog:
    def __init__(self, log: logging.Logger, message: str) -> None:
        self._log = log
        self._message = message
        self._quiet_until = 0.0

    def warn(self, error: Exception) -> None:
        if time.monotonic() >= self._quiet_until:
            self._quiet_until = time.monotonic() + _QUIET_SECONDS
            self._log.warning("%s: %s", self._message, error)
