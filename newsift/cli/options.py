"""The options that commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from newsift.config import Settings

DEFAULT_STATE = Path("newsift-state")

Command = TypeVar("Command", bound=Callable[..., Any])

show_all = click.option("--all", "show_all", is_flag=True, help="Print held-back verdicts too.")


def shared_options(command: Command) -> Command:
    """Adds `--config`, `--state`, `--device` and `--model`; hand them to `settings_from`."""
    folder = click.Path(file_okay=False, path_type=Path)
    for option in (
        click.option("--model", type=folder, help="A model written by `newsift train`."),
        click.option("--device", type=click.Choice(["auto", "cpu", "cuda"]), help="[default: auto]"),
        click.option("--state", type=folder, help="The state folder."),
        click.option(
            "--config",
            type=click.Path(dir_okay=False, path_type=Path),
            envvar="NEWSIFT_CONFIG",
            help="The settings file.  [default: newsift.toml]",
        ),
    ):
        command = option(command)
    return command


def settings_from(shared: dict[str, Any]) -> "Settings":
    from newsift.config import load_settings

    return load_settings(shared["config"], **{name: shared[name] for name in ("state", "device", "model")})
