"""Runs the server in a process of its own, where judging cannot hold it up, nor it the judging.

The server asks for the settings, or for a function to be called here. It exits when the pipe closes,
however this process ends.
"""

import socket
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path
from urllib.parse import urlsplit

from newsift.child import Child
from newsift.config.watch import SettingsWatcher
from newsift.errors import ConfigError
from newsift.feeds.http.addresses import is_loopback
from newsift.stream import metrics
from newsift.stream.logs import log
from newsift.stream.sending.sender import sending
from newsift.web import server

_RESTART_SECONDS = 1


@contextmanager
def serve(watcher: SettingsWatcher, state: Path | None, listen: str | None = None) -> Iterator[str]:
    """Serves metrics and health at the URL that it yields, and a state folder's pages and messages."""
    metrics.heartbeat()
    metrics.expect_channels((settings := watcher.current).channels)
    host, port = parse_address(listen := listen or settings.web.listen)
    if not (settings.web.token or is_loopback(host)):
        raise ConfigError(f"other machines could reach {listen}, so it needs a token: set NEWSIFT_WEB__TOKEN")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise ConfigError(f"cannot listen on {listen}: {error.strerror}; change it with --listen") from error
    child, ending = Child(server.run, files=[listener.fileno()]), threading.Event()

    def answer_questions() -> None:
        nonlocal child
        while True:
            with closing(child), suppress(EOFError):
                question, sent = child.ask((listener.fileno(), state)), None
                while True:
                    if question == "settings":
                        changed = None if (current := watcher.current) is sent else current
                        question, sent = child.ask((changed, watcher.refusal)), current
                    else:
                        question = child.ask(question())
            if ending.wait(_RESTART_SECONDS):
                return
            log.error("the web server stopped; starting it again", status=child.process.returncode)
            child = Child(server.run, files=[listener.fileno()])

    (answering := threading.Thread(target=answer_questions, name="web", daemon=True)).start()
    try:
        with sending(watcher, state) if state else nullcontext():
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
