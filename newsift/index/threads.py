"""Keeps short numerical calls on the calling thread."""

from contextlib import AbstractContextManager
from functools import cache

from threadpoolctl import ThreadpoolController


def one_thread() -> AbstractContextManager[object]:
    """OpenMP and BLAS workers spin for milliseconds after a call, on cores that have other work."""
    limit: AbstractContextManager[object] = _pools().limit(limits=1)
    return limit


@cache
def _pools() -> ThreadpoolController:
    import faiss  # noqa: F401  (a controller knows only the libraries loaded before it)

    return ThreadpoolController()
