"""What a reader has asked for on the pages, kept until the main loop has done it.

Each request is a file, so it outlasts a restart or a broker's outage, and never waits for the judge's
transaction. Doing one twice is the same as doing it once.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from newsift.disk import replace_file
from newsift.errors import InputError, StateError
from newsift.records import Arrival, stable_id

FOLDER_NAME = "requests"
_SUFFIX = ".v1.json"

_log = logging.getLogger(__name__)


class Deliver(msgspec.Struct, frozen=True, tag="deliver"):
    arrival: Arrival


class PollNow(msgspec.Struct, frozen=True, tag="poll"):
    feed: str


Request = Deliver | PollNow


class Requests:
    def __init__(self, state: Path) -> None:
        self._folder = state / FOLDER_NAME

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

    @contextmanager
    def taken(self) -> Iterator[list[Request]]:
        """Oldest first. They are removed only if the block succeeds."""
        files = self._files()
        yield [request for file in sorted(files, key=files.__getitem__) if (request := _read(file))]
        for file in files:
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


def _read(file: Path) -> Request | None:
    try:
        return msgspec.json.Decoder(Request).decode(file.read_bytes())
    except (msgspec.DecodeError, InputError) as error:
        _log.warning("%s is damaged, so it is dropped: %s", file, error)
        return None
