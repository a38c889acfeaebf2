"""A request to stop, which a worker honours between batches."""

import signal
import time
from typing import Self


class Stop:
    """A plain flag: `threading.Event` takes a lock, which a signal handler must not."""

    def __init__(self) -> None:
        self.requested = False

    @classmethod
    def on_signals(cls) -> Self:
        """The first SIGTERM or SIGINT asks; the second kills."""
        stop = cls()

        def ask(number: int, frame: object) -> None:
            stop.requested = True
            signal.signal(number, signal.SIG_DFL)

        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, ask)
        return stop

    def sleep(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while not self.requested and (left := end - time.monotonic()) > 0:
            time.sleep(min(left, 0.1))
