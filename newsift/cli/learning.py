"""What the commands that train share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from newsift.cli.summary import say
from newsift.errors import InputError

existing = click.Path(exists=True, path_type=Path)
out = click.option(
    "--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder to write."
)
seed = click.option("--seed", default=0, show_default=True, type=click.IntRange(0, 2**32 - 1))


class Refusals:
    """Reports each piece of bad input as it is met."""

    def __init__(self) -> None:
        self.count = 0

    def __call__(self, error: InputError) -> None:
        self.count += 1
        say(error)


@contextmanager
def going_on_past_refusals() -> Iterator[Refusals]:
    refusals = Refusals()
    yield refusals
    if refusals.count:
        raise click.ClickException(f"the input refused above ({refusals.count:,} in all) was left out")
