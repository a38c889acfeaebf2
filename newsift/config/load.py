"""Settings from the command line, the environment and the TOML file, in that order of precedence."""

import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from newsift.config.settings import Settings
from newsift.errors import ConfigError

DEFAULT_CONFIG = Path("newsift.toml")


class _Layered(Settings, BaseSettings):
    model_config = SettingsConfigDict(env_prefix="NEWSIFT_", env_nested_delimiter="__")


def load_settings(path: Path | None = None, **overrides: Any) -> Settings:
    """`path` must exist if given; the default file need not. Overrides that are None are ignored."""
    file = path or DEFAULT_CONFIG
    try:
        written = tomllib.loads(file.read_text("utf-8-sig")) if path or file.exists() else {}
        return _Layered(**written | {name: value for name, value in overrides.items() if value is not None})
    except (OSError, tomllib.TOMLDecodeError, ValidationError) as error:
        raise ConfigError(f"{file}: {error}") from error
