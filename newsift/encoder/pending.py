"""Work that waits for models while other work goes on: beside CPU threads, or until a GPU has a batch."""

import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Generic, TypeVar

Question = TypeVar("Question")
Result = TypeVar("Result")

Steps = Generator[Sequence[Future[Any]], None, Result]
"""Yields the answers that it must have before it goes on."""


def awaited(answers: Sequence[Future[Result]]) -> Steps[list[Result]]:
    yield answers
    return [each.result() for each in answers]


class Pending(Generic[Result]):
    """Its steps run only on the thread that asks for them."""

    def __init__(self, steps: Steps[Result]) -> None:
        self._steps = steps
        self._awaited: Sequence[Future[Any]] = ()
        self._results: list[Result] = []
        self.done()

    def done(self) -> bool:
        """Goes on as far as it can without waiting."""
        while not self._results and all(each.done() for each in self._awaited):
            try:
                self._awaited = next(self._steps)
            except StopIteration as end:
                self._results.append(end.value)
        return bool(self._results)

    def wait(self) -> None:
        """Until it can take its next step."""
        for each in self._awaited:
            each.exception()

    def result(self) -> Result:
        while not self.done():
            self.wait()
        return self._results[0]


class Batcher(Generic[Question, Result]):
    """Collects questions, and answers `size` at a time on the thread that waits for one.

    An `eager` one answers each at once. Its `threads` answer meanwhile, and need no more than the other
    cores, because the asking thread lends its own whenever it waits.
    """

    def __init__(
        self,
        answer: Callable[[list[Question]], Sequence[Result]],
        *,
        eager: bool = False,
        size: int | None = None,
        threads: int = 0,
    ) -> None:
        self._answer, self._eager, self._size = answer, eager, size
        self._threads = ThreadPoolExecutor(threads) if threads else None
        self._lock = threading.Lock()
        self._asked: list[tuple[Question, Future[Result]]] = []

    def submit(self, question: Question) -> Future[Result]:
        future: Future[Result] = _Batched(self._answer_next)
        with self._lock:
            self._asked.append((question, future))
        if self._eager:
            self._answer_next()
        elif self._threads:
            self._threads.submit(self._answer_next)
        return future

    def _answer_next(self) -> bool:
        """False if other threads have taken all."""
        with self._lock:
            asked = self._asked[: self._size]
            del self._asked[: self._size]
        try:
            answers = self._answer([each for each, _ in asked]) if asked else ()
            for (_, future), answer in list(zip(asked, answers, strict=True)):
                future.set_result(answer)
        except BaseException as error:  # raised again for whoever asked
            for future in (future for _, future in asked if not future.done()):
                future.set_exception(error)
            if not isinstance(error, Exception):
                raise
        return bool(asked)


class _Batched(Future[Result]):
    def __init__(self, answer_next: Callable[[], bool]) -> None:
        super().__init__()
        self._answer_next = answer_next

    def exception(self, timeout: float | None = None) -> BaseException | None:
        while not self.done() and self._answer_next():
            pass
        return super().exception(timeout)
