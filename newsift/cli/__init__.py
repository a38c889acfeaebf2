"""The `newsift` command. Each module here only wires things up, and imports what it needs late."""

import errno
import gc
import sqlite3
import sys
from importlib import import_module
from typing import Any

import click

from newsift.errors import ConfigError, NewsiftError

# Each is the module `newsift.cli.NAME`, which defines `command`.
_COMMANDS = (
    "demo", "run", "filter", "feeds", "digest", "explain", "topic", "kafka", "train", "evaluate",
    "feedback", "replay", "reproduce", "encoder", "doctor",
)  # fmt: skip
_OUTPUT_FAILURES = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EBADF)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = import_module(f"newsift.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        from newsift.cli.summary import discard_output
        from newsift.cli.terminal import plain

        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
            return result
        except OSError as error:
            if error.errno not in _OUTPUT_FAILURES:
                raise
            discard_output()
            place = error.filename or "the output"
            raise click.ClickException(plain(f"cannot write {place}: {error.strerror}")) from error
        except sqlite3.DatabaseError as error:  # a damaged page shows only once it is read
            raise click.ClickException(
                plain(f"cannot read newsift.sqlite in the state folder: {error}")
            ) from error
        except NewsiftError as error:
            failure = click.ClickException("\n".join(map(plain, str(error).splitlines())))
            failure.exit_code = 2 if isinstance(error, ConfigError) else 1  # type: ignore[misc]
            raise failure from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="newsift")
def main() -> None:
    """Pass on only the news that tells you something new."""
    # The caches hold millions of small objects and no cycles; collecting as often as usual costs a tenth.
    gc.set_threshold(50_000, 20, 20)
