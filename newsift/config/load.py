"""Settings from the command line, the environment and the TOML file, in that order of precedence."""

import os
import tomllib
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict, SettingsError

from newsift.config.mistakes import describe, misspelt_variables
from newsift.config.settings import Settings
from newsift.errors import ConfigError

DEFAULT_CONFIG = Path("newsift.toml")
MAX_CONFIG_BYTES = 5_000_000

Model = TypeVar("Model", bound=BaseModel)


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
    for name in ("password", "key_password"):
        if isinstance(written.get("kafka"), dict) and name in written["kafka"]:
            raise ConfigError(f"{file}: keep kafka.{name} out of the file; set NEWSIFT_KAFKA__{name.upper()}")
    given = _merged(
        _environment(written), {name: value for name, value in overrides.items() if value is not None}
    )
    try:
        settings = Settings.model_validate(_merged(written, given))
    except ValidationError as error:
        raise ConfigError(describe(error, file, given)) from None
    _check_names(settings, file)
    return _anchored(settings, file.parent, given)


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
        raise ConfigError(
            f'a NEWSIFT_* variable for a list must be JSON, such as ["a", "b"]: {error}'
        ) from None
    # A variable's name has no letter case and no hyphen. Taken as it is, it would start another channel.
    channels = written["channels"] if isinstance(written.get("channels"), dict) else {}
    names = {name.lower().replace("-", "_"): name for name in channels}
    for by_channel in (given.get("channels"), _part(given.get("web"), "webhooks")):
        for name in (by_channel.keys() & names) - set(channels) if isinstance(by_channel, dict) else ():
            by_channel[names[name]] = by_channel.pop(name)
    return given


def _merged(under: Any, over: Any) -> Any:
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return under | {name: _merged(under.get(name), value) for name, value in over.items()}


def _check_names(settings: Settings, file: Path) -> None:
    addresses: dict[str, str] = {}
    for feed in settings.feeds:
        if addresses.setdefault(feed.name, feed.url) != feed.url:
            raise ConfigError(
                f"{file}: two feeds are both named {feed.name}; give each an `alias` of its own"
            )


def _anchored(section: Model, folder: Path, given: Any) -> Model:
    """A relative path in the file starts from the file's folder, and any other from the working directory."""

    def anchor(value: Any, given: Any) -> Any:
        if isinstance(value, Path):
            return folder / value.expanduser() if given is None else value.expanduser()
        if isinstance(value, BaseModel):
            return _anchored(value, folder, given)
        if isinstance(value, dict):
            return {name: anchor(each, _part(given, name)) for name, each in value.items()}
        return value

    return section.model_copy(
        update={name: anchor(getattr(section, name), _part(given, name)) for name in section.model_fields_set}
    )


def _part(given: Any, name: str) -> Any:
    return given.get(name) if isinstance(given, dict) else given
