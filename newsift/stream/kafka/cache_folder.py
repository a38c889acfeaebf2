"""The folder of a novelty worker's local copy, which is thrown away if it turns out to be unusable."""

import sqlite3
from collections.abc import Callable
from pathlib import Path

from newsift.config import Settings
from newsift.errors import NewsiftError, UnreadableStateError
from newsift.filter import NoveltyFilter
from newsift.store.database import FILE_NAME, delete_file
from newsift.stream.logs import get_logger

_log = get_logger(__name__)


def with_local_copy(
    state: Path | None, get_settings: Callable[[], Settings], work: Callable[[NoveltyFilter], None]
) -> None:
    """Damage can show at any read, as any error. So `work` is tried once more, from the changelog alone."""
    # Its own subfolder, because the worker deletes whatever memory the changelog does not have.
    folder = state and state / "novelty"
    try:
        with NoveltyFilter(folder, config=get_settings()) as novelty_filter:
            return work(novelty_filter)
    except Exception as error:
        if not (folder and _may_be_damage(error)):
            raise
        cause = error.__cause__ or error
        _log.error("the local copy is unusable, and will be rebuilt", folder=str(folder), cause=repr(cause))
        delete_file(folder / FILE_NAME)
    with NoveltyFilter(folder, config=get_settings()) as novelty_filter:
        work(novelty_filter)


def _may_be_damage(error: BaseException) -> bool:
    """Not a wrong setting, another worker's lock or a full disk, which a rebuild would not cure."""
    if isinstance(error, UnreadableStateError):
        return True
    if isinstance(cause := error.__cause__ or error, sqlite3.OperationalError):
        return cause.sqlite_errorcode == sqlite3.SQLITE_ERROR  # such as a missing table
    return not isinstance(error, NewsiftError | OSError | MemoryError)
