"""The decision on each article."""

from newsift.filter.novelty_filter import Decision, NoveltyFilter

__all__ = ["Decision", "NoveltyFilter"]
