"""What is stored about each receiver: its cursor, and what has gone wrong with it."""

import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

import msgspec
from pydantic import SecretStr

from newsift.config import Settings
from newsift.records import DAY, stable_id
from newsift.store.positions import Positions

TROUBLE_FORMAT = 1
SET_ASIDE_KEPT = 100
SET_ASIDE_SHOWN_DAYS = 7
TROUBLE_PREFIX = "trouble/"

Kind = Literal["webhook", "notify", "digest"]


class Destination(NamedTuple):
    kind: Kind
    channel: str
    number: int = 0
    """Its place in the channel's `notify`, from 1."""
    address: SecretStr | None = None

    @property
    def key(self) -> str:
        """The position that holds its cursor."""
        own = f"/{stable_id(self.address.get_secret_value())}" if self.address else ""
        return f"{self.kind}/{self.channel}{own}"

    @property
    def label(self) -> str:
        """Says where it is in the settings, and nothing of its address but the service."""
        if self.address is None:
            return f"the channel {self.channel} to its webhook"
        service = self.address.get_secret_value().partition("://")[0]
        what = "the digest of" if self.kind == "digest" else "the channel"
        return f"{what} {self.channel} to its notify address {self.number} ({service})"


def destinations(settings: Settings) -> Iterator[Destination]:
    for name in settings.web.webhooks:
        yield Destination("webhook", name)
    for name, channel in settings.channels.items():
        for number, address in enumerate(channel.notify if channel.enabled else (), 1):
            if not channel.digest_only:
                yield Destination("notify", name, number, address)
            if channel.digest_at:
                yield Destination("digest", name, number, address)


class SetAside(msgspec.Struct, frozen=True):
    verdict: str
    """Empty for a digest."""
    cause: str
    at: float


class Trouble(msgspec.Struct, frozen=True):
    v: int = TROUBLE_FORMAT
    failures: int = 0
    """In a row. What is queued waits behind them."""
    cause: str = ""
    since: float = 0
    not_before: float = 0
    """The receiver's own demand, which outlasts a restart."""
    set_aside: list[SetAside] = []
    """The latest that the receiver refused for good, oldest first."""

    @classmethod
    def read(cls, positions: Positions, key: str) -> "Trouble":
        """Nothing is lost with one that cannot be read, since the cursor is kept apart."""
        with suppress(msgspec.DecodeError):
            trouble = msgspec.json.decode(positions.get(TROUBLE_PREFIX + key) or b"", type=cls)
            if trouble.v == TROUBLE_FORMAT:
                return trouble
        return cls()


def troubles(settings: Settings, positions: Positions) -> list[tuple[Destination, Trouble]]:
    """For the problems page: the receivers that are failing, or have lately refused something."""
    lately, found = time.time() - SET_ASIDE_SHOWN_DAYS * DAY, []
    for destination in destinations(settings):
        trouble = Trouble.read(positions, destination.key)
        set_aside = [each for each in trouble.set_aside if each.at > lately]
        if trouble.failures or set_aside:
            found.append((destination, msgspec.structs.replace(trouble, set_aside=set_aside)))
    return found
