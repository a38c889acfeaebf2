"""Runs parsers in a child process, so that a document that makes one spin or swell costs only itself."""

import asyncio
import pickle
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from newsift.errors import InputError

PARSE_SECONDS = 60
_MEMORY_BYTES = 2 << 30

Compute = Callable[..., Awaitable[Any]]
"""Calls a module-level function with its arguments, away from the event loop."""


class Worker:
    """The child starts when first needed. It ends when its input closes, as when its parent is killed."""

    def __init__(self, seconds: float = PARSE_SECONDS) -> None:
        self._seconds = seconds
        self._child: asyncio.subprocess.Process | None = None
        self._busy = asyncio.Lock()
        self.backlog = 0
        """Bytes waiting to be parsed."""

    async def compute(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Every failure is an `InputError`."""
        size = sum(len(each) for each in arguments if isinstance(each, bytes))
        self.backlog += size
        try:
            async with self._busy:
                result = await self._in_time(pickle.dumps((function, arguments)))
        finally:
            self.backlog -= size
        if isinstance(result, InputError):
            raise result
        return result

    async def close(self) -> None:
        child, self._child = self._child, None
        if child:
            with suppress(ProcessLookupError):
                child.kill()
            await child.communicate(b"")

    async def _in_time(self, question: bytes) -> Any:
        try:
            async with asyncio.timeout(self._seconds):
                return await self._ask(question)
        except BaseException as error:
            await self.close()
            if isinstance(error, TimeoutError):
                raise InputError(f"it took over {self._seconds:g} s to parse") from error
            if isinstance(error, EOFError | ConnectionError):
                raise InputError("the parser crashed on it, or ran out of memory") from error
            raise

    async def _ask(self, question: bytes) -> Any:
        if self._child is None or self._child.returncode is not None:
            pipe = asyncio.subprocess.PIPE
            start = f"import sys; sys.path = {list(map(str, sys.path))!r}; import {__name__} as w; w.serve()"
            self._child = await asyncio.create_subprocess_exec(
                *(sys.executable, "-c", start),
                stdin=pipe,
                stdout=pipe,
                stderr=asyncio.subprocess.DEVNULL,
                start_new_session=True,
            )
        assert self._child.stdin and self._child.stdout
        self._child.stdin.write(question)
        await self._child.stdin.drain()
        size = int.from_bytes(await self._child.stdout.readexactly(8))
        return pickle.loads(await self._child.stdout.readexactly(size))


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
