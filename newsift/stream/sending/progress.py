"""What is stored about each receiver: its cursor, and what has gone wrong with it."""

import time
from collections.abc import Iterator
from typing import Literal, NamedTuple

import msgspec
from pydantic import SecretStr

from newsift.config import Settings
from newsift.records import DAY, stable_id
from newsift.store.positions import Positions

_SET_ASIDE_SHOWN_DAYS = 7

Progress = dict[str, bytes | None]
"""The positions of all receivers, by name."""


class Destination(NamedTuple):
    kind: Literal["webhook", "notify", "digest"]
    channel: str
    number: int = 0
    """Its place in the channel's `notify`, from 1."""
    address: SecretStr = SecretStr("")

    @property
    def key(self) -> str:
        """The position that holds its cursor."""
        own = f"/{stable_id(self.address.get_secret_value())}" if self.address else ""
        return f"{self.kind}/{self.channel}{own}"

    @property
    def place(self) -> str:
        """Where it is in the settings."""
        return f"{self.kind}/{self.channel}/{self.number}"

    @property
    def trouble_key(self) -> str:
        return f"trouble/{self.key}"

    @property
    def label(self) -> str:
        """Says where it is in the settings, and nothing of its address but the service."""
        service = self.address.get_secret_value().partition("://")[0]
        receiver = f"notify address {self.number} ({service})" if service else "webhook"
        return f"the {'digest of' if self.kind == 'digest' else 'channel'} {self.channel} to its {receiver}"


def destinations(settings: Settings) -> Iterator[Destination]:
    for name in settings.web.webhooks:
        yield Destination("webhook", name)
    for name, channel in settings.channels.items():
        for number, address in enumerate(channel.notify if channel.enabled else (), 1):
            if not channel.digest_only:
                yield Destination("notify", name, number, address)
            if channel.digest_at:
                yield Destination("digest", name, number, address)


class SetAside(msgspec.Struct):
    verdict: str
    """Empty for a digest."""
    cause: str
    at: float


class Trouble(msgspec.Struct):
    v: Literal[1] = 1
    failures: int = 0
    """In a row. What is queued waits behind them."""
    cause: str = ""
    since: float = 0
    not_before: float = 0
    """The receiver's own demand, which outlasts a restart."""
    set_aside: list[SetAside] = []
    """The latest that the receiver refused for good, oldest first."""

    @classmethod
    def read(cls, stored: bytes | None) -> "Trouble":
        try:
            return msgspec.json.decode(stored or b"", type=cls)
        except ValueError:  # nothing is lost with it, since the cursor is kept apart
            return cls()


def troubles(settings: Settings, positions: Positions) -> Iterator[tuple[Destination, Trouble]]:
    """For the problems page: the receivers that are failing, or have lately refused something."""
    lately = time.time() - _SET_ASIDE_SHOWN_DAYS * DAY
    for destination in destinations(settings):
        trouble = Trouble.read(positions.get(destination.trouble_key))
        trouble.set_aside = [each for each in trouble.set_aside if each.at > lately]
        if trouble.failures or trouble.set_aside:
            yield destination, trouble
