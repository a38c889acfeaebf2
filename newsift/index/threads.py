"""Keeps short numerical calls on the calling thread."""

import sys
from contextlib import AbstractContextManager
from functools import cache

from threadpoolctl import ThreadpoolController


def one_thread() -> AbstractContextManager[object]:
    """OpenMP and BLAS workers spin for milliseconds after a call, on cores that have other work."""
    limit: AbstractContextManager[object] = _pools("faiss" in sys.modules).limit(limits=1)
    return limit


@cache
def _pools(with_faiss: bool) -> ThreadpoolController:
    """A controller knows only the libraries loaded before it."""
    return ThreadpoolController()
