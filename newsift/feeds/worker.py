"""Runs parsers in a child process, so that a document that makes one spin or swell costs only itself."""

import asyncio
import pickle
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from newsift.errors import InputError

PARSE_SECONDS = 60
_MEMORY_BYTES = 2 << 30
_PATIENCE_SECONDS = 2
_MOST_CHILDREN = 4

Compute = Callable[..., Awaitable[Any]]
"""Calls a module-level function with its arguments, away from the event loop."""


class Worker:
    """Documents take turns in one child, but a slow one gives up its turn, and the next starts another."""

    def __init__(self, seconds: float = PARSE_SECONDS) -> None:
        self._seconds = seconds
        self._idle: list[Process] = []
        self._turn = asyncio.Lock()
        self._room = asyncio.Semaphore(_MOST_CHILDREN)
        self.backlog = 0
        """Bytes waiting to be parsed."""

    async def compute(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Every failure is an `InputError`."""
        size = sum(len(each) for each in arguments if isinstance(each, bytes))
        self.backlog += size
        try:
            async with self._room, asyncio.TaskGroup() as group, self._turn:
                answer = group.create_task(self._in_time(pickle.dumps((function, arguments))))
                await asyncio.wait([answer], timeout=_PATIENCE_SECONDS)
        finally:
            self.backlog -= size
        if isinstance(result := answer.result(), InputError):
            raise result
        return result

    async def close(self) -> None:
        while self._idle:
            await _end(self._idle.pop())

    async def _in_time(self, question: bytes) -> Any:
        self._idle = [child for child in self._idle if child.returncode is None]
        child = self._idle.pop() if self._idle else await _start()
        assert child.stdin and child.stdout
        try:
            async with asyncio.timeout(self._seconds):
                child.stdin.write(question)
                await child.stdin.drain()
                size = int.from_bytes(await child.stdout.readexactly(8))
                answer = await child.stdout.readexactly(size)
        except BaseException as error:
            await _end(child)
            if isinstance(error, TimeoutError):
                return InputError(f"it took over {self._seconds:g} s to parse")
            if isinstance(error, EOFError | ConnectionError):
                return InputError("the parser crashed on it, or ran out of memory")
            raise
        if self._idle:
            await _end(child)
        else:
            self._idle.append(child)
        return pickle.loads(answer)


async def _start() -> Process:
    """The child ends when its input closes, as when its parent is killed."""
    start = f"import sys; sys.path = {list(map(str, sys.path))!r}; import {__name__} as w; w.serve()"
    return await asyncio.create_subprocess_exec(
        sys.executable, "-c", start, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, start_new_session=True
    )


async def _end(child: Process) -> None:
    with suppress(ProcessLookupError):
        child.kill()
    await child.communicate(b"")


def serve() -> None:
    """The child's side."""
    with suppress(ImportError, ValueError, OSError):  # not every system lets memory be capped
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    while True:  # until the end of the input raises
        function, arguments = pickle.load(sys.stdin.buffer)
        try:
            result = function(*arguments)
        except InputError as error:
            result = error
        except Exception as error:
            result = InputError(f"the parser failed on it ({type(error).__name__})")
        answer = pickle.dumps(result)
        answers.write(len(answer).to_bytes(8) + answer)
        answers.flush()
