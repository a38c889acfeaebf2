"""One subscriber's view of the news."""

from pathlib import Path

from pydantic import Field

from newsift.config.section import Section


class ChannelSettings(Section):
    enabled: bool = True
    feeds: list[str] = Field(default_factory=list)
    """Feed URLs. With neither these nor `folders`, the channel takes every feed."""
    folders: list[str] = Field(default_factory=list)
    topic: Path | None = None
    keywords: list[str] = Field(default_factory=list)
    exclude: list[str] = Field(default_factory=list)
    """Words and phrases, matched as `keywords` are. An article with one of them is off the topic."""
    min_level: int = Field(3, ge=1, le=5)
    window_days: float = Field(7, gt=0, le=90)
    threshold: float = Field(0.35, ge=0, le=1)
    """An article with at least this novelty is delivered. Under one half, it favours delivering."""
    label_only: bool = False
    """Deliver everything, labelled with the kind it would have had."""
