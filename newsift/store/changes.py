"""Changes to a channel's memory. They are text only, and making one twice is the same as making it once."""

from typing import Literal

import msgspec

from newsift.records import DAY, Article

IDENTITY_LIFETIME = 90 * DAY
"""How long `Revision` and `Fingerprint` count, from their `arrived`."""

IdentityKind = Literal["revision", "fingerprint", "joined"]


class Revision(msgspec.Struct, frozen=True, tag="revision"):
    """The latest revision of an article id, whatever its verdict was."""

    channel: str
    article_id: str
    digest: str
    number: int
    story: str
    arrived: float


class Fingerprint(msgspec.Struct, frozen=True, tag="fingerprint"):
    """The digest of a delivered article, which outlives its text."""

    channel: str
    digest: str
    verdict_id: str
    article_id: str
    story: str
    arrived: float
    superseded: float | None = None
    """The date of the delivered article that changed one of this one's facts."""


class Delivered(msgspec.Struct, frozen=True, tag="delivered"):
    """An article that the subscriber has. Only these are evidence."""

    channel: str
    verdict_id: str
    article: Article
    story: str
    arrived: float


class Forgotten(msgspec.Struct, frozen=True, tag="forgotten"):
    """Removes a `Delivered`."""

    channel: str
    verdict_id: str


class Joined(msgspec.Struct, frozen=True, tag="joined"):
    """A story has become part of another. It lasts as long as a `Revision` that may name the story."""

    channel: str
    story: str
    into: str
    arrived: float


class Lapsed(msgspec.Struct, frozen=True, tag="lapsed"):
    """Removes a `Revision` by its article id, a `Fingerprint` by its digest, or a `Joined` by its story."""

    kind: IdentityKind
    channel: str
    name: str


Change = Revision | Fingerprint | Delivered | Forgotten | Joined | Lapsed
