"""What goes into newsift and what comes out."""

import hashlib
import unicodedata
from datetime import UTC, datetime
from typing import Any, Literal, TypeVar

import msgspec
from msgspec.structs import force_setattr

from newsift.errors import InputError, StateError
from newsift.media import media_key

VERDICT_FORMAT = 1
DEFAULT_CHANNEL = "default"
DAY = 86_400.0
ASKED_FOR = "It was held back at first, and then asked for."
"""The reason of a verdict that grants a `Wanted`. Stored ones are told by it, so it must not change."""

Kind = Literal["new", "update", "redundant", "duplicate", "seen", "off_topic"]
T = TypeVar("T")


def stable_id(*parts: str) -> str:
    return hashlib.blake2b("\x1f".join(parts).encode(), digest_size=10).hexdigest()


def is_web_address(value: object) -> bool:
    return isinstance(value, str) and value.lstrip()[:8].lower().startswith(("http://", "https://"))


class Versioned(msgspec.Struct):
    v: int


def decode_versioned(stored: bytes, kind: type[T], latest: int, name: object) -> T:
    """Raises `StateError` for a later format, whatever its other fields, and `ValueError` for damage."""
    if (found := msgspec.json.decode(stored, type=Versioned).v) > latest:
        raise StateError(f"{name} has format {found}, from a later newsift; this one reads {latest}")
    return msgspec.json.decode(stored, type=kind)


class Article(msgspec.Struct, frozen=True, kw_only=True):
    """One news item. A title, text, link, picture or enclosure is enough; a missing `id` is derived."""

    id: str = ""
    title: str = ""
    text: str = ""
    url: str | None = None
    feed: str | None = None
    published: datetime | None = None
    language: str | None = None
    image: str | None = None
    """The address of its picture."""
    enclosure: str | None = None
    """The address of its attached file, such as a podcast's episode."""
    extra: dict[str, Any] = {}

    def __post_init__(self) -> None:
        if isinstance(self.id, int):
            force_setattr(self, "id", str(self.id))
        for name in ("id", "title", "text", "url", "feed", "language", "image", "enclosure"):
            value = getattr(self, name)
            if value is None:
                force_setattr(self, name, "" if name in ("id", "title", "text") else None)
            elif not isinstance(value, str):
                raise InputError(f"an article's {name} must be text, not {type(value).__name__}")
            elif not value.isascii():
                # Half a surrogate pair, left by a teaser cut inside an emoji, cannot be stored.
                force_setattr(self, name, value.encode(errors="replace").decode())
        if self.extra != {}:
            force_setattr(self, "extra", _storable(self.extra or {}))
        if not (self.has_words or any(map(is_web_address, (self.url, self.image, self.enclosure)))):
            raise InputError("the article has no title and no text, nor a link, picture or enclosure")
        if self.published is not None:
            force_setattr(self, "published", _aware(self.published))
        if not self.id:
            content = self.wording() if self.has_words else self.digest()
            force_setattr(self, "id", stable_id(self.url or f"{self.feed} {self.published} {content}"))

    @property
    def has_words(self) -> bool:
        return bool(self.title.strip() or self.text.strip())

    def media(self) -> str:
        """What it offers besides words: its enclosure, else its picture, else a wordless post's link.

        Equal for two addresses of one file, and empty if there is nothing.
        """
        if address := self.enclosure or self.image:
            return media_key(address)
        return "" if self.has_words else self.url or ""

    def digest(self) -> str:
        """The same for two articles with the same `wording` and `media`."""
        media = self.media()
        return stable_id(self.wording(), media) if media else self.wording()

    def wording(self) -> str:
        """The same for two articles with the same title and text, however they are spaced."""
        parts = (unicodedata.normalize("NFKC", part) for part in (self.title, self.text))
        return stable_id(*(" ".join(part.split()) for part in parts))


def _storable(extra: dict[str, Any]) -> dict[str, Any]:
    try:
        msgspec.json.decode(msgspec.json.encode(extra), type=dict)
    except (TypeError, ValueError, RecursionError, msgspec.MsgspecError) as error:
        raise InputError(f"an article's extra must be a dict that can be written as JSON: {error}") from error
    return extra


def _aware(moment: datetime | str) -> datetime:
    if not isinstance(moment, datetime):
        try:
            moment = datetime.fromisoformat(str(moment))
        except ValueError as error:
            raise InputError(f"published must be a datetime or an ISO 8601 date, not {moment!r}") from error
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


class Relevance(msgspec.Struct, frozen=True):
    """How close an article is to a topic, with the words and sentences that decided it."""

    score: float
    level: int
    relevant: bool
    words: list[str] = []
    sentences: list[str] = []


class Wanted(msgspec.Struct, frozen=True):
    """The subscriber's wish for an article that was held back."""

    verdict: str
    """The id of the verdict that held it back."""
    story: str | None = None
    """None starts a story."""

    @property
    def delivery_id(self) -> str:
        """The id of the verdict that grants the wish."""
        return stable_id(self.verdict, "wanted")


class Arrival(msgspec.Struct, frozen=True):
    """An article on its way into one channel."""

    article: Article
    channel: str
    arrived: float
    """Seconds since the epoch, stamped once on entry. The window runs on this."""
    relevance: Relevance | None = None
    note: str = ""
    """Why the channel's topic could not be applied, as a clause for the verdict's reason."""
    excluded: str = ""
    """The entry of the channel's `exclude` that it matches."""
    wanted: Wanted | None = None
    """With this, it is delivered without being judged."""


class Source(msgspec.Struct, frozen=True):
    """A delivered article that another was compared with."""

    id: str
    title: str
    url: str | None
    similarity: float
    verdict: str = ""
    """The id of the verdict that delivered it, which tells revisions apart."""


class FactChange(msgspec.Struct, frozen=True):
    """A sentence as the subscriber had it and as it now stands. `was` is empty for an added fact."""

    was: str
    now: str


class Verdict(msgspec.Struct, frozen=True, kw_only=True):
    """The decision on one revision of one article in one channel."""

    v: int = VERDICT_FORMAT
    id: str
    channel: str
    article: Article
    kind: Kind
    deliver: bool
    novelty: float
    story: str
    joined: list[str] = []
    """The ids of earlier stories that are from now on part of `story`."""
    sources: list[Source] = []
    new_sentences: list[str] = []
    changes: list[FactChange] = []
    relevance: Relevance | None = None
    reason: str
    truncated: bool = False
    """Whether its text was cut to fit a Kafka record."""

    def to_json(self) -> bytes:
        return msgspec.json.encode(self)

    @classmethod
    def from_json(cls, line: bytes | str) -> "Verdict":
        return msgspec.json.decode(line, type=cls)
