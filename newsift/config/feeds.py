"""The feeds to follow, and how to fetch them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import Annotated, Literal, Self
from urllib.parse import unquote_plus, urlsplit

from pydantic import AfterValidator, Field, SecretStr, StringConstraints, field_validator

from newsift.config.section import Section, listed
from newsift.records import stable_id

_SECRET_NAME = re.compile(
    r"token|secret|passw|signature|credential|session|api.?key|access.?key|authori[sz]ation"
    r"|(^|[_.-])(auth|authkey|key|passkey|pass|pw|pwd|sig|jwt)$",
    re.IGNORECASE,
)
_REDDIT_KEY = re.compile(r"feed=[0-9a-f]{32,}")
HeaderName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]+$")]


def web_address(text: str) -> str:
    """Checks an address as people type it. Messages leave it out, because it may hold a password."""
    text = re.sub(r"^feed:(//)?(?=https?:)", "", text.strip(), flags=re.IGNORECASE)
    text = re.sub(r"^feed://", "http://", text, flags=re.IGNORECASE)
    if re.match(r"[\w-]+(\.[\w-]+)*\.[^\W\d]{2,}(/|$)", text):
        text = f"https://{text}"
    with suppress(ValueError):
        parts = urlsplit(text)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and text.isprintable():
            return text
    raise ValueError("must be an http:// or https:// address")


def secret_parameters(url: str) -> list[str]:
    """The `name=value` pairs in an address that look like credentials."""
    pairs = ((pair, unquote_plus(pair.partition("=")[0])) for pair in urlsplit(url).query.split("&"))
    return [pair for pair, name in pairs if _SECRET_NAME.search(name) or _REDDIT_KEY.fullmatch(pair)]


def without_credentials(url: str) -> str:
    parts, secrets = urlsplit(url), secret_parameters(url)
    if "@" not in parts.netloc and not secrets:
        return url
    pairs = [f"{p.partition('=')[0]}=***" if p in secrets else p for p in parts.query.split("&")]
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="&".join(pairs)).geturl()


def _one_line(value: SecretStr) -> SecretStr:
    if not value.get_secret_value().isprintable():
        raise ValueError("must be one line of text")
    return value


Proxy = Annotated[SecretStr, AfterValidator(lambda value: SecretStr(web_address(value.get_secret_value())))]


class FeedSettings(Section):
    url: Annotated[str, AfterValidator(web_address)] = Field(repr=False)
    alias: str = ""
    tag: str = Field(default="", pattern=r"^[\w-]{0,64}$")
    title: str = ""
    folder: str | list[str] = ""
    imported: bool = False
    always_deliver: bool = False
    full_text: bool | None = None
    first_poll: Literal["recent", "all"] | None = None
    interval_minutes: float | None = Field(default=None, gt=0, le=525_600)
    headers: dict[HeaderName, Annotated[SecretStr, AfterValidator(_one_line)]] = Field(default_factory=dict)
    proxy: Proxy | None = None

    @cached_property
    def name(self) -> str:
        """What the feed's articles carry in `Article.feed`. It holds no credentials."""
        return self.alias or without_credentials(self.url) + (self.tag and f"#{self.tag}")

    @property
    def folders(self) -> list[str]:
        return [str(each) for each in listed(self.folder) if each]

    def also_in(self, folders: Iterable[str]) -> Self:
        every = list(dict.fromkeys([*self.folders, *folders]))
        folder = every[0] if len(every) == 1 else every
        return self if every == self.folders else self.model_copy(update={"folder": folder})


def told_apart(feeds: Iterable[FeedSettings]) -> list[FeedSettings]:
    """Tags each feed whose name an earlier one has, because the two differ only in a secret."""
    addresses: dict[str, str] = {}
    distinct = []
    for feed in feeds:
        # An address that is its own name came from an export, and is the earlier feed without its secret.
        while addresses.setdefault(feed.name, feed.url) != feed.url != feed.name and not feed.alias:
            # Too short to confirm a guess at the secret.
            feed = FeedSettings.model_validate(dict(feed.model_dump(), tag=stable_id(feed.url, feed.tag)[:3]))
        distinct.append(feed)
    return distinct


def each_once(feeds: Iterable[FeedSettings]) -> list[FeedSettings]:
    """A feed that is listed again keeps its first settings, and is in the folders of every listing."""
    met: dict[str, FeedSettings] = {}
    for feed in told_apart(feeds):
        first = met.get(feed.name, feed)
        if feed.alias and feed.url != first.url:
            raise ValueError(f"two feeds are named {feed.name}; give each an `alias` of its own")
        met[feed.name] = first.also_in(feed.folders)
    return list(met.values())


class CrawlSettings(Section):
    first_poll: Literal["recent", "all"] = "recent"
    max_age_days: float = Field(default=30, gt=0)
    full_text: bool = False
    interval_minutes: float = Field(default=60, gt=0, le=525_600)
    min_interval_minutes: float = Field(default=5, gt=0, le=525_600)
    max_interval_minutes: float = Field(default=1440, gt=0, le=525_600)
    concurrency: int = Field(default=16, ge=1, le=64)
    host_delay_seconds: float | None = Field(default=None, ge=0, le=3600)
    connect_timeout_seconds: float = Field(default=10, gt=0, le=3600)
    timeout_seconds: float = Field(default=30, gt=0, le=3600)
    user_agent: str = Field(default="", pattern=r"^[ -~]*$")
    proxy: Proxy | None = None
    allow_private: list[str] = Field(default_factory=list)

    @field_validator("allow_private")
    @classmethod
    def _host_names(cls, hosts: list[str]) -> list[str]:
        if any(re.search(r"[/@*\s]", host) or not host for host in hosts):
            raise ValueError('must list hosts, such as "bridge.lan" or "127.0.0.1:3000"')
        return [host.lower() for host in hosts]

    def bounded(self, seconds: float) -> float:
        """An interval between polls, within the limits. They give way to a start that lies outside them."""
        shortest = min(self.min_interval_minutes, self.interval_minutes, self.max_interval_minutes)
        return min(max(seconds, shortest * 60), max(self.max_interval_minutes, self.interval_minutes) * 60)
