"""Stopping: a request that a worker honours between batches, and calls that must not hold up the exit."""

import signal
import time
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import Self, TypeVar

T = TypeVar("T")
_SIGNALS = (signal.SIGTERM, signal.SIGINT)


class Stop:
    """A plain flag: `threading.Event` takes a lock, which a signal handler must not."""

    requested = False

    @classmethod
    def on_signals(cls) -> Self:
        """The first SIGTERM or SIGINT asks; the second kills."""
        stop = cls()

        def ask(number: int, frame: object) -> None:
            stop.requested = True
            for each in _SIGNALS:
                signal.signal(each, signal.SIG_DFL)

        for number in _SIGNALS:
            signal.signal(number, ask)
        return stop

    def sleep(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while not self.requested and (left := end - time.monotonic()) > 0:
            time.sleep(min(left, 0.1))


def in_own_thread(call: Callable[[], T]) -> Future[T]:
    """Unlike an executor's, the thread can be left behind: nothing waits for it at the exit."""
    outcome = Future[T]()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(call())
        except Exception as error:  # raised again for whoever asks
            outcome.set_exception(error)

    Thread(target=run, daemon=True).start()
    return outcome
