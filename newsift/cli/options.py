"""The options that commands share, and what they lead to."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from newsift.config import Settings
    from newsift.store.database import Database

DEFAULT_STATE = Path("newsift-state")

Command = TypeVar("Command", bound=Callable[..., Any])

show_all = click.option("--all", "show_all", is_flag=True, help="Print held-back verdicts too.")
existing = click.Path(exists=True, path_type=Path)
folder = click.Path(file_okay=False, path_type=Path)
out_folder = click.option("--out", required=True, type=folder, help="The folder to write.")
random_seed = click.option("--seed", default=0, show_default=True, type=click.IntRange(0, 2**32 - 1))


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


shared_options = together(
    click.option(
        "--config",
        type=click.Path(dir_okay=False, path_type=Path),
        envvar="NEWSIFT_CONFIG",
        help="The settings file.  [default: newsift.toml]",
    ),
    click.option("--state", type=folder, help="The state folder."),
    click.option("--device", type=click.Choice(["auto", "cpu", "cuda"]), help="[default: auto]"),
    click.option("--model", type=folder, help="A model written by `newsift train`."),
)
"""Hand these to `settings_from`."""


def settings_from(shared: dict[str, Any]) -> "Settings":
    from newsift.config import load_settings

    return load_settings(shared["config"], **{name: shared[name] for name in ("state", "device", "model")})


@contextmanager
def reading_state(shared: dict[str, Any]) -> Iterator[tuple["Settings", "Database"]]:
    """It works while another process judges on the folder."""
    from newsift.store.database import Database

    settings = settings_from(shared)
    with closing(Database(settings.state or DEFAULT_STATE, judging=False)) as database:
        yield settings, database
