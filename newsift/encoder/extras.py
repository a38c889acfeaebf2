"""What the base install leaves out."""

from importlib.util import find_spec

from newsift.errors import ConfigError


def require_extra(purpose: str, *modules: str) -> None:
    if absent := [name for name in modules if not find_spec(name)]:
        raise ConfigError(
            f"{purpose} needs {', '.join(absent)}. Install newsift with its `train` extra:"
            " in the source folder, pip install '.[train]'"
        )
