"""The server's process, started by `newsift.web.background`."""

import os
import pickle
import signal
import socket
import sys
import threading
from typing import Any

_one_question = threading.Lock()


def ask(question: object) -> Any:
    """Waits for the judging process to answer."""
    with _one_question:
        try:
            _tell(question)
            return pickle.load(sys.stdin.buffer)
        except (EOFError, OSError, pickle.UnpicklingError):
            os._exit(0)


def _tell(message: object) -> None:
    pickle.dump(message, sys.stdout.buffer)
    sys.stdout.buffer.flush()


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which ends this process
    address, state = pickle.load(sys.stdin.buffer)
    try:
        listener = socket.create_server(
            address, family=socket.AF_INET6 if ":" in address.host else socket.AF_INET
        )
    except OSError as error:
        _tell(error)
        return
    _tell(listener.getsockname()[1])

    # Imported only now, so that the parent need not wait. Early requests queue on the socket.
    from newsift.web.server import run

    run(listener, state, ask)


if __name__ == "__main__":
    main()
