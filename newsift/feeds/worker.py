"""Runs parsers in a child process, so that a document that makes one spin or swell costs only itself."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from newsift.child import Child, Pipe
from newsift.errors import InputError

PARSE_SECONDS = 60
_MEMORY_BYTES = 2 << 30
_PATIENCE_SECONDS = 2
_MOST_CHILDREN = 4

Compute = Callable[..., Awaitable[Any]]
"""Calls a module-level function with its arguments, away from the event loop."""
_Job = tuple[Callable[..., Any], tuple[Any, ...]]


class Worker:
    """Documents take turns in one child, but a slow one gives up its turn, and the next starts another."""

    def __init__(self, seconds: float = PARSE_SECONDS) -> None:
        self._seconds = seconds
        self._idle: list[Child] = []
        self._waiting = ThreadPoolExecutor(_MOST_CHILDREN)
        self._turn, self._room = asyncio.Lock(), asyncio.Semaphore(_MOST_CHILDREN)
        self.backlog = 0
        """Bytes waiting to be parsed."""

    async def compute(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Every failure is an `InputError`."""
        size = sum(len(each) for each in arguments if isinstance(each, bytes))
        self.backlog += size
        try:
            async with self._room, asyncio.TaskGroup() as group, self._turn:
                answer = group.create_task(self._in_time((function, arguments)))
                await asyncio.wait([answer], timeout=_PATIENCE_SECONDS)
        finally:
            self.backlog -= size
        if isinstance(result := answer.result(), InputError):
            raise result
        return result

    async def aclose(self) -> None:
        while self._idle:
            self._idle.pop().close()

    async def _in_time(self, job: _Job) -> Any:
        self._idle = [child for child in self._idle if child.process.poll() is None]
        child = self._idle.pop() if self._idle else Child(_serve, quiet=True)
        try:
            async with asyncio.timeout(self._seconds):
                answer = await asyncio.wrap_future(self._waiting.submit(child.ask, job))
            if not self._idle:
                self._idle.append(child)
            return answer
        except TimeoutError:
            return InputError(f"it took over {self._seconds:g} s to parse")
        except EOFError:
            return InputError("the parser crashed on it, or ran out of memory")
        finally:
            if child not in self._idle:
                child.close()


def _serve(parent: Pipe, job: _Job) -> None:
    with suppress(ImportError, ValueError, OSError):  # not every system lets memory be capped
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
    while True:
        try:
            result = job[0](*job[1])
        except InputError as error:
            result = error
        except Exception as error:
            result = InputError(f"the parser failed on it ({type(error).__name__})")
        job = parent.ask(result)
