"""Batches from a stream that may pause, such as a pipe."""

import threading
import time
from collections.abc import Iterable, Iterator
from queue import Empty, Queue

from newsift.records import Article

_LINGER_SECONDS = 0.05


def prompt_batches(articles: Iterable[Article], size: int) -> Iterator[list[Article]]:
    """Full batches while input is plentiful; when it pauses, whatever has arrived."""
    arrived: Queue[Article | Exception | None] = Queue(2 * size)

    def read() -> None:
        try:
            for article in articles:
                arrived.put(article)
            arrived.put(None)
        except Exception as error:
            arrived.put(error)

    threading.Thread(target=read, daemon=True).start()
    while True:
        batch: list[Article] = []
        latest = arrived.get()
        deadline = time.monotonic() + _LINGER_SECONDS
        while isinstance(latest, Article):
            batch.append(latest)
            if len(batch) == size:
                break
            try:
                latest = arrived.get(timeout=max(0, deadline - time.monotonic()))
            except Empty:
                break
        if batch:
            yield batch
        if isinstance(latest, Exception):
            raise latest
        if latest is None:
            return
