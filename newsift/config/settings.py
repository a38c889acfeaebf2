"""All settings, as docs/configuration.md describes them, and which channels a feed's articles go to."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, HttpUrl, Secret, SecretStr, field_validator, model_validator

from newsift.config.feeds import CrawlSettings, FeedSettings, each_once
from newsift.config.notify import Addresses, DigestTimes
from newsift.config.section import Section, listed
from newsift.records import DEFAULT_CHANNEL

SHORTEST_TOKEN = 16
_BROKER = re.compile(r"(?:[\w.-]+|\[[\da-fA-F:.]+\])(?::(\d{1,5}))?")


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


class KafkaSettings(Section):
    brokers: str = "127.0.0.1:9092"
    prefix: str = Field(default="", pattern=r"^[A-Za-z0-9._-]{0,100}$")
    partitions: int = Field(default=8, ge=1, le=1000)
    replication: int | None = Field(default=None, ge=1)
    retention_days: float = Field(default=7, gt=0)
    session_timeout_seconds: float = Field(default=30, ge=1, le=900)
    """How long a silent worker keeps its partitions, and how long a transaction may stay open."""
    security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = "PLAINTEXT"
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "PLAIN"
    username: str | None = None
    password: SecretStr | None = None
    ca_file: Path | None = None
    cert_file: Path | None = None
    key_file: Path | None = None
    key_password: SecretStr | None = None

    @field_validator("brokers", mode="before")
    @classmethod
    def _addresses(cls, written: object) -> str:
        addresses = re.split(r"\s*,\s*", ",".join(map(str, listed(written))).strip())
        for found in map(_BROKER.fullmatch, addresses):
            if not (found and 0 < int(found[1] or 9092) < 65536):
                raise ValueError("must be HOST:PORT, or several joined by commas")
        return ",".join(addresses)

    @model_validator(mode="after")
    def _security_is_whole(self) -> Self:
        # A setting that the protocol ignores would leave the user believing in a protection they lack.
        sasl = self.security_protocol.startswith("SASL")
        if (self.username or self.password) and not sasl:
            raise ValueError("a username or password needs security_protocol SASL_SSL or SASL_PLAINTEXT")
        if (self.ca_file or self.cert_file or self.key_file) and not self.security_protocol.endswith("SSL"):
            raise ValueError("certificates need security_protocol SSL or SASL_SSL")
        if self.key_file and not self.cert_file:
            raise ValueError("key_file needs cert_file")
        return self


class WebhookSettings(Section):
    url: Secret[HttpUrl]
    """Secret, because many services put their key in it."""
    secret: SecretStr | None = None
    """Signs each request."""


class WebSettings(Section):
    listen: str = "127.0.0.1:8377"
    token: SecretStr | None = None
    public_url: HttpUrl | None = None
    feed_days: float = Field(14, gt=0, le=90)
    feed_entries: int = Field(5000, ge=1, le=50_000)
    feed_text_characters: int = Field(2000, ge=0)
    show_pictures: bool = False
    """Without being asked. Each one tells its server who is reading."""
    stalled_after_seconds: float = Field(300, gt=0)
    webhooks: dict[str, WebhookSettings] = {}

    @field_validator("token")
    @classmethod
    def _hard_to_guess(cls, token: SecretStr | None) -> SecretStr | None:
        if token is not None and len(token) < SHORTEST_TOKEN:
            raise ValueError(f"it must have {SHORTEST_TOKEN} characters or more; try `openssl rand -hex 24`")
        return token

    @model_validator(mode="after")
    def _public_needs_token(self) -> Self:
        if self.public_url and not self.token:
            raise ValueError("public_url needs a token; set NEWSIFT_WEB__TOKEN")
        return self


ChannelName = Annotated[str, Field(pattern=r"^\w[\w-]{0,63}$")]
_UNCONFIGURED = ChannelSettings()


class Settings(Section):
    state: Path | None = None
    device: Literal["auto", "cpu", "cuda"] = "auto"
    model: Path | None = None
    encoder_dir: Path | None = None
    early_exits: bool = True
    keep_verdicts_days: float = Field(30, gt=0, le=90)
    feeds: list[FeedSettings] = []
    channels: dict[ChannelName, ChannelSettings] = Field(default_factory=dict, validate_default=True)
    """`default` is always among them."""
    crawl: CrawlSettings = CrawlSettings()
    kafka: KafkaSettings = KafkaSettings()
    web: WebSettings = WebSettings()

    _each_feed_once = field_validator("feeds")(each_once)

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

    def channels_for(self, feed: str | None, folders: Sequence[str] = ()) -> list[str]:
        """The channels that take this feed. What none takes goes to `default`, even if that is off.

        `folders` are for a feed that these settings do not list.
        """
        known = self.feed(feed)
        names, folders = ({feed, known.url}, known.folders) if known else ({feed}, folders)

        def takes(channel: ChannelSettings) -> bool:
            in_folder = any(
                f"{own}/".startswith(f"{wanted}/") for wanted in channel.folders for own in folders
            )
            return in_folder or not names.isdisjoint(channel.feeds) or not (channel.feeds or channel.folders)

        taking = [name for name, each in self.channels.items() if each.enabled and takes(each)]
        return taking or [DEFAULT_CHANNEL]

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
