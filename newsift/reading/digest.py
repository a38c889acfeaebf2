"""The top stories of a span of arrival time, those with most outlets first."""

from typing import NamedTuple

from newsift.config import Settings
from newsift.reading.cards import Card, card_of
from newsift.reading.mutes import unmuted_stories
from newsift.reading.names import Names
from newsift.store.database import Database

DEFAULT_TOP = 10


class Digest(NamedTuple):
    channel: str
    since: float
    until: float
    cards: list[Card]


def digest_of(
    database: Database, settings: Settings, channel: str, since: float, until: float, top: int = DEFAULT_TOP
) -> Digest:
    """Times are in seconds since the epoch, and `until` is left out. Muted stories are too."""
    with database.snapshot():
        stories, names = unmuted_stories(database), Names(settings, database)
        ranked = stories.most_reported(channel, since, until, top)
        return Digest(
            channel, since, until, [card_of(stories, names, each, (since, until)) for each in ranked]
        )
