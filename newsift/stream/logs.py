"""Logs on standard error: JSON Lines when piped, a readable line on a terminal."""

import logging
import os
import re
import sys
from collections.abc import Callable
from functools import partial

import structlog
from structlog import stdlib
from structlog.processors import JSONRenderer, TimeStamper, format_exc_info
from structlog.typing import EventDict, Processor, WrappedLogger

from newsift.errors import ConfigError

_LEVELS = ("debug", "info", "warning", "error")
_NOT_DETAILS = ("event", "level", "logger", "timestamp", "exception")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

# Through `logging`, so that a program that never calls `configure` gets nothing on standard output.
log: stdlib.BoundLogger = structlog.wrap_logger(
    logging.getLogger("newsift.stream"),
    [stdlib.filter_by_level, stdlib.ProcessorFormatter.wrap_for_formatter],
    stdlib.BoundLogger,
)
"""Use as `log.warning("feed failed", feed=name)`: a fixed event, and what varies as fields."""


def configure(among_news: Callable[[str], str] | None = None) -> None:
    """Call once, as a command starts. Other libraries' warnings take the same form.

    A command that prints news gives `among_news`, which fits a message to the terminal. A terminal then
    gets only problems, as plain messages, unless NEWSIFT_LOG_LEVEL asks for the log.
    """
    level = os.environ.get("NEWSIFT_LOG_LEVEL", "info").lower()
    if level not in _LEVELS:
        raise ConfigError(f"NEWSIFT_LOG_LEVEL must be one of {', '.join(_LEVELS)}, not {level!r}")
    render: list[Processor] = [JSONRenderer()]
    if sys.stderr.isatty():
        render = [_without_controls, structlog.dev.ConsoleRenderer(pad_event_to=0)]
        if among_news and "NEWSIFT_LOG_LEVEL" not in os.environ:
            level, render = "warning", [_without_controls, partial(_as_message, among_news)]
    handler = logging.StreamHandler()
    steps: list[Processor] = [stdlib.add_log_level, stdlib.add_logger_name, TimeStamper("iso")]
    steps += [format_exc_info, stdlib.ProcessorFormatter.remove_processors_meta, *render]
    handler.setFormatter(stdlib.ProcessorFormatter(processors=steps))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("newsift").setLevel(level.upper())


def _as_message(fit: Callable[[str], str], logger: WrappedLogger, method: str, event: EventDict) -> str:
    details = "; ".join(f"{name}: {value}" for name, value in event.items() if name not in _NOT_DETAILS)
    message = fit(f"{event['level'].capitalize()}: {event['event']}" + (f" ({details})" if details else ""))
    return "\n".join(filter(None, [message, event.get("exception")]))


def _without_controls(logger: WrappedLogger, method: str, event: EventDict) -> EventDict:
    """Keeps a feed's text from steering the terminal. Only a traceback keeps its lines."""
    for name, value in event.items():
        if not isinstance(value, int | float | None):
            lines = str(value).split("\n") if name == "exception" else [str(value)]
            event[name] = "\n".join(_CONTROLS.sub(" ", line) for line in lines)
    return event
