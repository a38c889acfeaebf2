"""The `newsift` command. The modules here only wire things up, and each is loaded when it is called."""

import atexit
import errno
import gc
import os
import sqlite3
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from newsift.cli.output import Refusals, plain
from newsift.errors import ConfigError, NewsiftError

_COMMANDS = {
    "demo": ("trial", "Show newsift at work on invented news."),
    "run": ("run", "Follow feeds, and pass on what is new."),
    "filter": ("filter", "Judge the articles in files."),
    "feeds": ("feeds", "Edit the list of feeds, and show their health."),
    "digest": ("verdicts", "Show the top stories of the last hours or days."),
    "explain": ("verdicts", "Show why an article was delivered or held back."),
    "feedback": ("verdicts", "Record what should have happened to an article."),
    "replay": ("verdicts", "Show what another threshold or model would change."),
    "topic": ("topic", "Make, improve and try out topics."),
    "kafka": ("kafka", "Run as workers on Kafka."),
    "train": ("training", "Train a novelty model."),
    "evaluate": ("training", "Measure a novelty model."),
    "reproduce": ("training", "Reproduce the novelty paper's tables."),
    "encoder": ("training", "Train the novelty paper's sentence encoder."),
    "doctor": ("trial", "Check that every part works on this machine."),
}
"""The module that adds each command to `main`, and its line in `--help`."""
_HELP = {"help_option_names": ["-h", "--help"]}
_OUTPUT_FAILURES = (errno.EPIPE, errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EBADF)
a_file = click.Path(dir_okay=False, path_type=Path)
a_folder = click.Path(file_okay=False, path_type=Path)
_SETTINGS_OPTIONS = (
    click.Option(["--config"], type=a_file, envvar="NEWSIFT_CONFIG", help="Settings [default: newsift.toml]"),
    click.Option(["--state"], type=a_folder, help="The state folder."),
    click.Option(["--device"], type=click.Choice(["auto", "cpu", "cuda"]), help="[default: auto]"),
    click.Option(["--model"], type=a_folder, help="A model written by `newsift train`."),
)


class WithSettings(click.Group):
    """Each of its commands also takes the options that `options.settings_from` reads."""

    def add_command(self, cmd: click.Command, name: str | None = None) -> None:
        cmd.params += () if isinstance(cmd, click.Group) else _SETTINGS_OPTIONS
        super().add_command(cmd, name)


class _Commands(WithSettings):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in _COMMANDS.items()])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name == "filter":
            import_module("newsift.text.language").load_detector_meanwhile()  # beside the other imports
        if cmd_name in _COMMANDS:
            import_module(f"newsift.cli.{_COMMANDS[cmd_name][0]}")
        return super().get_command(ctx, cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        refused = ctx.ensure_object(Refusals)
        try:
            super().invoke(ctx)
            sys.stdout.flush()
        except OSError as error:
            if error.errno not in _OUTPUT_FAILURES:
                raise
            # Or Python would try to write what is left as it exits, and complain again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if error.errno == errno.EPIPE:  # a reader such as `head` has had enough
                return
            raise _failure(f"cannot write {error.filename or 'the output'}: {error.strerror}") from error
        except sqlite3.DatabaseError as error:  # a damaged page shows only once it is read
            raise _failure(f"cannot read newsift.sqlite in the state folder: {error}") from error
        except NewsiftError as error:
            raise _failure(str(error), 2 if isinstance(error, ConfigError) else 1) from error
        if refused.count:
            raise _failure(f"the input refused above ({refused.count:,} in all) was left out")


def _failure(message: str, status: int = 1) -> click.ClickException:
    failure = click.ClickException("\n".join(map(plain, message.splitlines())))
    failure.exit_code = status  # type: ignore[misc]
    return failure


# The stand-ins let click suggest and complete the names of commands that are not loaded.
@click.group(cls=_Commands, commands=list(map(click.Command, _COMMANDS)), context_settings=_HELP)
@click.version_option(package_name="newsift")
def main() -> None:
    """Pass on only the news that tells you something new."""
    # The caches hold millions of small objects and no cycles; collecting as often as usual costs a tenth.
    gc.set_threshold(400_000, 20, 20)
    atexit.register(gc.freeze)  # spares the last collections
    sys.setswitchinterval(0.0005)  # a thread that has read a pair would otherwise wait 5 ms for its next
