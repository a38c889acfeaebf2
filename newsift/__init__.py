"""A streaming novelty filter for news feeds."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from newsift.config import Settings
    from newsift.errors import NewsiftError
    from newsift.filter import NoveltyFilter
    from newsift.records import Article, Relevance, Verdict
    from newsift.relevance import Topic

# These libraries read their switches as they load, and this file runs before any of ours imports them.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

__all__ = ["Article", "NewsiftError", "NoveltyFilter", "Relevance", "Settings", "Topic", "Verdict"]


def __getattr__(name: str) -> Any:
    # Imported on first use, lightest module first, so that `newsift --help` loads no numerical library.
    for home in ("errors", "records", "config", "relevance", "filter") if name in __all__ else ():
        if found := getattr(import_module(f"newsift.{home}"), name, None):
            return found
    raise AttributeError(f"module 'newsift' has no attribute {name!r}")
