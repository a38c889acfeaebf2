"""All settings, as docs/configuration.md describes them, and which channels a feed's articles go to."""

from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, field_validator, model_validator

from newsift.config.feeds import CrawlSettings, FeedSettings, told_apart
from newsift.config.kafka import KafkaSettings
from newsift.config.notify import Addresses, DigestTimes
from newsift.config.section import Section
from newsift.config.web import WebSettings
from newsift.records import DEFAULT_CHANNEL


class ChannelSettings(Section):
    enabled: bool = True
    feeds: list[str] = []
    folders: list[str] = []
    topic: Path | None = None
    keywords: list[str] = []
    exclude: list[str] = []
    min_level: int = Field(3, ge=1, le=5)
    window_days: float = Field(7, gt=0, le=90)
    threshold: float = Field(0.35, ge=0, le=1)
    label_only: bool = False
    notify: Addresses = []
    digest_at: DigestTimes = []
    digest_top: int = Field(10, ge=1, le=100)
    digest_only: bool = False

    @model_validator(mode="after")
    def _digest_can_be_sent(self) -> Self:
        if self.digest_at and not self.notify:
            raise ValueError("`digest_at` needs `notify`, the addresses to send it to")
        if self.digest_only and not self.digest_at:
            raise ValueError("`digest_only` needs `digest_at`, or nothing would be sent")
        return self


ChannelName = Annotated[str, StringConstraints(pattern=r"^\w[\w-]{0,63}$")]
_UNCONFIGURED = ChannelSettings()


class Settings(Section):
    state: Path | None = None
    device: Literal["auto", "cpu", "cuda"] = "auto"
    model: Path | None = None
    encoder_dir: Path | None = None
    early_exits: bool = True
    keep_verdicts_days: float = Field(30, gt=0, le=90)
    feeds: Annotated[list[FeedSettings], AfterValidator(told_apart)] = []
    channels: dict[ChannelName, ChannelSettings] = Field(default_factory=dict, validate_default=True)
    """`default` is always among them."""
    crawl: CrawlSettings = CrawlSettings()
    kafka: KafkaSettings = KafkaSettings()
    web: WebSettings = WebSettings()

    @field_validator("channels")
    @classmethod
    def _with_default(cls, channels: dict[str, ChannelSettings]) -> dict[str, ChannelSettings]:
        return channels if DEFAULT_CHANNEL in channels else {DEFAULT_CHANNEL: _UNCONFIGURED} | channels

    @property
    def state_folder(self) -> Path:
        return self.state or Path("newsift-state")

    def channel(self, name: str) -> ChannelSettings:
        return self.channels.get(name, _UNCONFIGURED)

    def feed(self, name: str | None) -> FeedSettings | None:
        return self._feeds_by_name.get(name or "")

    def channels_for(self, feed: str | None, folder: str = "") -> list[str]:
        """The channels that take this feed. What none takes goes to `default`, even if that is off.

        `folder` is for a feed that these settings do not list.
        """
        known = self.feed(feed)
        names, path = {feed, known.url if known else feed}, f"{known.folder if known else folder}/"

        def takes(channel: ChannelSettings) -> bool:
            in_folder = any(path.startswith(f"{wanted}/") for wanted in channel.folders)
            return in_folder or not names.isdisjoint(channel.feeds) or not (channel.feeds or channel.folders)

        return [name for name, each in self.channels.items() if each.enabled and takes(each)] or [
            DEFAULT_CHANNEL
        ]

    @cached_property
    def fed_channels(self) -> list[str]:
        """The channels that the feeds go to, in order. With no feeds, those that would take any article."""
        feeds: list[str | None] = [feed.name for feed in self.feeds]
        return sorted({name for feed in feeds or [None] for name in self.channels_for(feed)})

    def replace(self, **changes: object) -> "Settings":
        """A checked copy with some settings changed."""
        return Settings(**{name: getattr(self, name) for name in Settings.model_fields} | changes)

    @cached_property
    def _feeds_by_name(self) -> dict[str, FeedSettings]:
        return {feed.name: feed for feed in self.feeds}
