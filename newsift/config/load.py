"""Settings from the command line, the environment and the TOML file, in that order of precedence."""

import os
import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict, SettingsError

from newsift.config.mistakes import describe, misspelt_variables
from newsift.config.settings import Settings
from newsift.errors import ConfigError

DEFAULT_CONFIG = Path("newsift.toml")
MAX_CONFIG_BYTES = 5_000_000
_PATHS = {"state", "model", "encoder_dir", "topic", "ca_file", "cert_file", "key_file"}


class _FromEnvironment(Settings, BaseSettings):
    model_config = SettingsConfigDict(env_prefix="NEWSIFT_", env_nested_delimiter="__", env_ignore_empty=True)


def load_settings(path: Path | None = None, **overrides: Any) -> Settings:
    """`path` must exist if given; the default file need not. Overrides that are None are ignored."""
    file = path or DEFAULT_CONFIG
    return settings_in(read_text(file) if path or file.exists() else "", file, **overrides)


def settings_in(text: str, file: Path, **overrides: Any) -> Settings:
    """The settings that `file` gives when it holds `text`."""
    try:
        written = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{file}: not valid TOML: {error}") from error
    for name in _table(written, "kafka").keys() & {"password", "key_password"}:
        raise ConfigError(f"{file}: keep kafka.{name} out of the file; set NEWSIFT_KAFKA__{name.upper()}")
    variables, options = _environment(written), {k: v for k, v in overrides.items() if v is not None}
    for layer, folder in ((written, file.parent), (variables, Path()), (options, Path())):
        _anchor_paths(layer, folder)
    try:
        return Settings.model_validate(_merged(written, _merged(variables, options)))
    except ValidationError as error:
        raise ConfigError(describe(error, file, variables, options)) from None


def overridden(settings: Settings, **arguments: object) -> Settings:
    """With the arguments of a Python call in place of settings. Empty ones are ignored."""
    try:
        return settings.replace(**{name: value for name, value in arguments.items() if value})
    except ValidationError as error:
        raise ConfigError(describe(error, "wrong argument", {}, {})) from None


def read_text(file: Path) -> str:
    """With its line ends as they are."""
    try:
        with file.open("rb") as stream:
            raw = stream.read(MAX_CONFIG_BYTES + 1)
        if len(raw) > MAX_CONFIG_BYTES:
            raise ConfigError(f"{file}: it is over the limit of 5 MB")
        return raw.decode("utf-16" if raw.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig")
    except OSError as error:
        raise ConfigError(f"{file}: {error.strerror}") from error
    except UnicodeError as error:
        line = raw.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise ConfigError(f"{file}:{line}: the text is not UTF-8; save the file as UTF-8") from error


def _environment(written: dict[str, Any]) -> dict[str, Any]:
    if mistakes := misspelt_variables(os.environ):
        raise ConfigError("\n".join(mistakes))
    try:
        given = EnvSettingsSource(_FromEnvironment)()
    except SettingsError as error:
        raise ConfigError(f'a NEWSIFT_* variable for a list must be JSON, such as ["a"]: {error}') from None
    # A variable's name has no letter case and no hyphen. Taken as it is, it would start another channel.
    channels = _table(written, "channels")
    names = {name.lower().replace("-", "_"): name for name in channels}
    for by_channel in (_table(given, "channels"), _table(_table(given, "web"), "webhooks")):
        for name in (by_channel.keys() & names) - set(channels):
            by_channel[names[name]] = by_channel.pop(name)
    return given


def _merged(under: Any, over: Any) -> Any:
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return under | {name: _merged(under.get(name), value) for name, value in over.items()}


def _anchor_paths(layer: dict[str, Any], folder: Path) -> None:
    channels = _table(layer, "channels")
    for table in (layer, _table(layer, "kafka"), *(_table(channels, name) for name in channels)):
        for name in table.keys() & _PATHS:
            if isinstance(table[name], str | Path):
                table[name] = folder / os.path.expanduser(table[name])  # noqa: PTH111 (Path's own can raise)


def _table(parent: dict[str, Any], name: str) -> dict[str, Any]:
    """Empty if it is of another type, which validation will report."""
    return found if isinstance(found := parent.get(name), dict) else {}
