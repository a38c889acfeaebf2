"""Runs the server in a process of its own, where judging cannot hold it up, nor it the judging.

The server asks for the settings, or for a function to be called here. It exits when the pipe closes,
however this process ends.
"""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

from newsift.child import Child, Pipe
from newsift.config import Settings
from newsift.errors import ConfigError
from newsift.feeds.http.addresses import is_loopback
from newsift.stream import metrics
from newsift.stream.logs import log

_RESTART_SECONDS = 1


@contextmanager
def serve(
    get_settings: Callable[[], Settings],
    state: Path | None,
    listen: str | None = None,
    refused_settings: Callable[[], str] = str,
) -> Iterator[str]:
    """Serves metrics and health. With a state folder, also serves its pages and sends its messages.

    Yields the URL. `refused_settings` says why the settings file is not in use, if it is not. It and
    `get_settings` are called from another thread, several times a second.
    """
    metrics.heartbeat()
    metrics.expect_channels((settings := get_settings()).channels)
    host, port = parse_address(listen := listen or settings.web.listen)
    if not (settings.web.token or is_loopback(host)):
        raise ConfigError(f"other machines could reach {listen}, so it needs a token: set NEWSIFT_WEB__TOKEN")
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise ConfigError(
            f"cannot listen on {listen}: {error.strerror}; choose another with --listen"
        ) from error
    child, ending = Child(_serve, files=[listener.fileno()]), threading.Event()

    def answer_questions() -> None:
        nonlocal child
        while True:
            with closing(child), suppress(EOFError):
                question, sent = child.ask((listener.fileno(), state)), None
                while True:
                    if question == "settings":
                        earlier, sent = sent, get_settings()
                        question = child.ask((None if sent is earlier else sent, refused_settings()))
                    else:
                        question = child.ask(question())
            if ending.wait(_RESTART_SECONDS):
                return
            log.error("the web server stopped; starting it again", status=child.process.returncode)
            child = Child(_serve, files=[listener.fileno()])

    (answering := threading.Thread(target=answer_questions, name="web", daemon=True)).start()
    try:
        with ExitStack() as stack:
            if state:
                from newsift.stream.sending.sender import sending

                stack.enter_context(sending(get_settings, state))
            yield f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    finally:
        ending.set()
        while answering.is_alive():  # the server holds nothing but a cache, so there is nothing to wait for
            child.process.kill()
            answering.join(0.1)
        listener.close()


def parse_address(listen: str) -> tuple[str, int]:
    """From `HOST:PORT`. A port alone means loopback, and port 0 any free one."""
    with suppress(ValueError):
        parts = urlsplit(f"//:{listen}" if listen.isdecimal() else f"//{listen}")
        if parts.port is not None and not parts.path:
            return parts.hostname or "127.0.0.1", parts.port
    raise ConfigError(f"cannot listen on {listen!r}: write HOST:PORT, such as 127.0.0.1:8377")


def _serve(parent: Pipe, what: tuple[int, Path | None]) -> None:
    from newsift.web.server import run  # only in the child; early requests queue on the socket meanwhile

    run(socket.socket(fileno=what[0]), what[1], parent)
