"""What a reader has asked for on the pages, kept until the main loop has done it.

Each request is a file, so it outlasts a restart or a broker's outage, and never waits for the judge's
transaction. Doing one twice is the same as doing it once.
"""

import logging
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from newsift.disk import replace_file
from newsift.errors import StateError
from newsift.records import Arrival, stable_id
from newsift.store.database import Database

FOLDER_NAME = "requests"
_SUFFIX = ".v1.json"

_log = logging.getLogger(__name__)


class Deliver(msgspec.Struct, frozen=True, tag="deliver"):
    arrival: Arrival


class PollNow(msgspec.Struct, frozen=True, tag="poll"):
    feed: str


Request = Deliver | PollNow


class Requests:
    def __init__(self, database: Database) -> None:
        self._folder = database.file(FOLDER_NAME)

    def add(self, subject: str, request: Request) -> None:
        """Replaces any request that is waiting on the same verdict or feed."""
        try:
            self._folder.mkdir(exist_ok=True)
            replace_file(self._file(subject), msgspec.json.encode(request))
        except OSError as error:
            raise StateError(f"cannot write in {self._folder}: {error.strerror}") from error

    def is_waiting(self, subject: str) -> bool:
        return self._file(subject).exists()

    def waiting_since(self) -> float | None:
        return min(self._files().values(), default=None)

    def take(self) -> Iterator[Request]:
        """Oldest first. Each is removed once the caller has done it, and comes back for the next."""
        files = self._files()
        for file in sorted(files, key=files.__getitem__):
            try:
                request = msgspec.json.Decoder(Request).decode(file.read_bytes())
            except ValueError as error:
                _log.warning("%s is damaged, so it is dropped: %s", file, error)
            else:
                yield request
            file.unlink(missing_ok=True)

    def _files(self) -> dict[Path, float]:
        """Each with when it was written."""
        files = {}
        for file in self._folder.glob(f"*{_SUFFIX}"):
            with suppress(FileNotFoundError):  # done meanwhile
                files[file] = file.stat().st_mtime
        return files

    def _file(self, subject: str) -> Path:
        return self._folder / f"{stable_id(subject)}{_SUFFIX}"
