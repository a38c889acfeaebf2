"""Small helpers that several tests share."""

import gzip
import json
import os
import socket
import subprocess
import sys
from contextlib import suppress
from itertools import islice

import click

NEWSIFT = [sys.executable, "-m", "newsift"]


def newsift(*arguments, **options):
    return subprocess.run([*NEWSIFT, *map(str, arguments)], capture_output=True, text=True, **options)


def on_terminal(*arguments):
    """The lines that a command shows on a terminal of 80 columns."""
    screen, terminal = os.openpty()
    command, shown = [*NEWSIFT, *map(str, arguments)], b""
    with subprocess.Popen(command, stdout=terminal, stderr=terminal, env=os.environ | {"COLUMNS": "80"}):
        os.close(terminal)
        with suppress(OSError):  # how Linux says that the other end has closed
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    return click.unstyle(shown.decode()).splitlines()


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def corpus(data, name, count=None):
    with gzip.open(data / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in islice(lines, count)]


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]
