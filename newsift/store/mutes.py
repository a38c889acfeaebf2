"""The stories that the reader has muted.

They have a file of their own, so that a button never waits for the judge's transaction.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from newsift.disk import editing, replace_file
from newsift.errors import StateError
from newsift.records import Versioned, decode_versioned
from newsift.store.database import Database
from newsift.store.stories import Stories

FILE_NAME = "muted.json"
MUTES_FORMAT = 1


class Mute(msgspec.Struct, frozen=True):
    """Enough to list it after the story's articles have expired."""

    channel: str
    title: str


class _File(Versioned):
    stories: dict[str, Mute] = msgspec.field(default_factory=dict)


def unmuted_stories(database: Database) -> Stories:
    return Stories(database, mutes_in_force(database.folder) if database.folder else ())


def mutes_in_force(state: Path) -> dict[str, Mute]:
    """A damaged file mutes nothing, so that the news goes on. The problems page reports it."""
    try:
        return read_mutes(state)
    except StateError:
        return {}


def read_mutes(state: Path) -> dict[str, Mute]:
    """By story id, oldest first."""
    path = state / FILE_NAME
    try:
        return decode_versioned(path.read_bytes(), _File, MUTES_FORMAT, path).stories
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise StateError(f"cannot read {path} ({error}); delete it to unmute every story") from error


@contextmanager
def editing_mutes(state: Path) -> Iterator[dict[str, Mute]]:
    with editing(state / FILE_NAME, StateError):
        yield (mutes := read_mutes(state))
        replace_file(state / FILE_NAME, msgspec.json.encode(_File(MUTES_FORMAT, mutes)))
