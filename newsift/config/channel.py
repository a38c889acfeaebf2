"""One subscriber's view of the news."""

from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from newsift.config.notify import Addresses, DigestTimes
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
    notify: Addresses = Field(default_factory=list)
    digest_at: DigestTimes = Field(default_factory=list)
    """Local times at which `notify` gets the top stories since the last."""
    digest_top: int = Field(10, ge=1, le=100)
    digest_only: bool = False

    @model_validator(mode="after")
    def _digest_can_be_sent(self) -> Self:
        if self.digest_at and not self.notify:
            raise ValueError("`digest_at` needs `notify`, the addresses to send it to")
        if self.digest_only and not self.digest_at:
            raise ValueError("`digest_only` needs `digest_at`, or nothing would be sent")
        return self
