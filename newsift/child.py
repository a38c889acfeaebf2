"""A child process, and the pipe over which it and its parent pass Python objects.

Not `multiprocessing`, whose children run the parent's main module again and can outlive a killed parent.
"""

import pickle
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO, Any


class Pipe:
    """Raises `EOFError` once the other side is gone, however it ended."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing

    def ask(self, message: object) -> Any:
        """Sends the message, and waits for the other side's next."""
        try:
            self._outgoing.write(pickle.dumps(message))
            self._outgoing.flush()
            return pickle.load(self._incoming)
        except (OSError, ValueError, pickle.UnpicklingError) as error:
            raise EOFError from error


class Child(Pipe):
    """Calls `main`, a module-level function, with its end of the pipe and the first message."""

    def __init__(
        self, main: Callable[[Pipe, Any], None], *, quiet: bool = False, files: Sequence[int] = ()
    ) -> None:
        start = (
            f"import sys; sys.path = {list(map(str, sys.path))!r}; from {__name__} import run;"
            f" from {main.__module__} import {main.__name__} as main; run(main)"
        )
        self.process = subprocess.Popen(
            [sys.executable, "-c", start],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if quiet else None,
            pass_fds=files,
            start_new_session=True,  # Ctrl-C is for the parent, which ends the child
        )
        assert self.process.stdout and self.process.stdin
        super().__init__(self.process.stdout, self.process.stdin)

    def close(self) -> None:
        with suppress(OSError), self.process:
            self.process.kill()


def run(main: Callable[[Pipe, Any], None]) -> None:
    """The child's side. What it prints must not get into the pipe."""
    parent, sys.stdout = Pipe(sys.stdin.buffer, sys.stdout.buffer), sys.stderr
    with suppress(EOFError):
        main(parent, pickle.load(sys.stdin.buffer))
