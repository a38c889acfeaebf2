"""Work that waits for models while other work goes on: beside CPU threads, or until a GPU has a batch."""

import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future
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
    """Collects questions until one answer is waited for. An `eager` one answers each at once."""

    def __init__(self, answer: Callable[[list[Question]], Sequence[Result]], *, eager: bool = False) -> None:
        self._answer = answer
        self._eager = eager
        self._lock = threading.Lock()
        self._asked: list[tuple[Question, Future[Result]]] = []

    def submit(self, question: Question) -> Future[Result]:
        future = _Batched[Result](self._flush)
        with self._lock:
            self._asked.append((question, future))
        if self._eager:
            self._flush()
        return future

    def _flush(self) -> None:
        with self._lock:
            asked, self._asked = self._asked, []
        if not asked:
            return  # another thread has taken them
        try:
            answers = list(zip(asked, self._answer([each for each, _ in asked]), strict=True))
        except Exception as error:  # raised again for whoever asked
            for _, future in asked:
                future.set_exception(error)
        else:
            for (_, future), answer in answers:
                future.set_result(answer)


class _Batched(Future[Result]):
    def __init__(self, flush: Callable[[], None]) -> None:
        super().__init__()
        self._flush = flush

    def exception(self, timeout: float | None = None) -> BaseException | None:
        if not self.done():
            self._flush()
        return super().exception(timeout)
