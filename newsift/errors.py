"""The errors that newsift raises. Each message names the cause and the place."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class NewsiftError(Exception):
    """The root of every newsift error."""


class InputError(NewsiftError, ValueError):
    """An article, file or feed cannot be read."""


class ConfigError(NewsiftError, ValueError):
    """A setting is wrong."""


class StateError(NewsiftError):
    """The state folder cannot be used."""


class UnreadableStateError(StateError):
    """The state's file is empty, corrupt or of a later format."""


class ModelError(NewsiftError):
    """A model is missing, damaged or does not fit."""


class DeviceError(NewsiftError):
    """The GPU has failed. Nothing of the call that raised this was stored."""


OnError = Callable[[InputError], None]
"""Is told of each piece of bad input, after which the rest is read."""


def refuse(error: InputError) -> None:
    """The `OnError` that stops at the first bad input."""
    raise error


@contextmanager
def reading(place: object, on_error: OnError = refuse) -> Iterator[None]:
    """Bad input ends the block, and goes to `on_error` with its place in front."""
    try:
        yield
    except (InputError, OSError, EOFError, zlib.error, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        on_error(InputError(f"{place}: {cause}" if place else cause))
