"""All settings, and which channels a feed's articles go to."""

from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StringConstraints, field_validator

from newsift.config.channel import ChannelSettings
from newsift.config.feeds import CrawlSettings, FeedSettings, told_apart
from newsift.config.kafka import KafkaSettings
from newsift.config.section import Section
from newsift.config.web import WebSettings
from newsift.records import DEFAULT_CHANNEL

ChannelName = Annotated[str, StringConstraints(pattern=r"^\w[\w-]{0,63}$")]
_UNCONFIGURED = ChannelSettings()


class Settings(Section):
    state: Path | None = None
    device: Literal["auto", "cpu", "cuda"] = "auto"
    model: Path | None = None
    """A folder written by `newsift train`, in place of the shipped model."""
    encoder_dir: Path | None = None
    """A folder with the sentence encoder's files, for machines that cannot reach the model hub."""
    early_exits: bool = True
    keep_verdicts_days: float = Field(30, gt=0, le=90)
    feeds: Annotated[list[FeedSettings], AfterValidator(told_apart)] = Field(default_factory=list)
    channels: dict[ChannelName, ChannelSettings] = Field(default_factory=dict, validate_default=True)
    """`default` is always among them."""
    crawl: CrawlSettings = CrawlSettings()
    kafka: KafkaSettings = KafkaSettings()
    web: WebSettings = WebSettings()

    @field_validator("channels")
    @classmethod
    def _with_default(cls, channels: dict[str, ChannelSettings]) -> dict[str, ChannelSettings]:
        return channels if DEFAULT_CHANNEL in channels else {DEFAULT_CHANNEL: _UNCONFIGURED} | channels

    def channel(self, name: str) -> ChannelSettings:
        return self.channels.get(name, _UNCONFIGURED)

    def feed(self, name: str | None) -> FeedSettings | None:
        return self._feeds_by_name.get(name or "")

    def channels_for(self, feed: str | None, folder: str = "") -> list[str]:
        """The channels that take this feed. What none takes goes to `default`, even if that is off.

        `folder` is for a feed that these settings do not list.
        """
        known = self.feed(feed)
        folder = f"{known.folder if known else folder}/"
        names = [
            name
            for name, channel in self.channels.items()
            if channel.enabled
            and (
                not (channel.feeds or channel.folders)
                or feed in channel.feeds
                or (known and known.url in channel.feeds)
                or any(folder.startswith(f"{wanted}/") for wanted in channel.folders)
            )
        ]
        return names or [DEFAULT_CHANNEL]

    @cached_property
    def fed_channels(self) -> list[str]:
        """The channels that the feeds go to, in order. With no feeds, those that would take any article."""
        feeds: list[str | None] = [feed.name for feed in self.feeds]
        return sorted({name for feed in feeds or [None] for name in self.channels_for(feed)})

    def replace(self, **changes: object) -> "Settings":
        """A checked copy with some settings changed."""
        return Settings.model_validate(
            {name: getattr(self, name) for name in Settings.model_fields} | changes
        )

    @cached_property
    def _feeds_by_name(self) -> dict[str, FeedSettings]:
        return {feed.name: feed for feed in self.feeds}
