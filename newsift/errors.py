"""The errors that newsift raises. Each message names the cause and the place."""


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
