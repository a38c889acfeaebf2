"""Small files that one process replaces while others read them."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from newsift.errors import NewsiftError

Stamp = tuple[int, ...] | None


def stamp(path: Path) -> Stamp:
    """Changes whenever the file does. None if it is missing or empty."""
    try:
        found = path.stat()
    except OSError:
        return None
    return (found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns) if found.st_size else None


def replace_file(path: Path, content: bytes, new_mode: int = 0o666) -> None:
    """In one step, so that neither a reader nor a crash meets half of it. It keeps its mode and links."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}")
    try:
        draft.touch(new_mode, exist_ok=False)
        with draft.open("wb") as file:
            if target.is_file():
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def editing(path: Path, failure: type[NewsiftError]) -> Iterator[None]:
    """Keeps other editors out while the file is read, changed and replaced."""
    target = path.resolve()
    try:
        with FileLock(target.with_name(f".{target.name}.lock")):
            yield
    except OSError as error:
        raise failure(f"cannot write {path}: {error.strerror}") from error
