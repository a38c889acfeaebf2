"""Small helpers that several tests share."""

import gzip
import json
import socket
import subprocess
import sys
from itertools import islice

NEWSIFT = [sys.executable, "-m", "newsift"]


def newsift(*arguments, **options):
    return subprocess.run([*NEWSIFT, *map(str, arguments)], capture_output=True, text=True, **options)


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def corpus(data, name, count=None):
    with gzip.open(data / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in islice(lines, count)]


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]
