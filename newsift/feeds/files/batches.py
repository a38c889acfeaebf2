"""Batches from a stream that may pause, such as a pipe."""

import threading
import time
from collections.abc import Iterable, Iterator
from queue import Queue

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
        taken = [arrived.get()]
        time.sleep(_LINGER_SECONDS if arrived.qsize() < size else 0)
        taken += [arrived.get() for _ in range(min(arrived.qsize(), size - 1))]
        if batch := [each for each in taken if isinstance(each, Article)]:
            yield batch
        if isinstance(taken[-1], Exception):
            raise taken[-1]
        if taken[-1] is None:
            return
