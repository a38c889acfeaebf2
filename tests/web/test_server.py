"""The server's process, health and metrics."""

import asyncio
import ctypes
import json
import os
import signal
import socket
import subprocess
import sys

import pytest
from aiohttp.test_utils import TestClient, TestServer

from newsift.config import Settings
from newsift.errors import ConfigError
from newsift.stream import metrics
from newsift.web.server import Bulletin, Server, parse_address, serve
from tests.web.running import children
from tests.web.site import eventually, get, unchanging, verdict


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)


def is_closed(url):
    with socket.socket() as probe:
        return probe.connect_ex(parse_address(url.removeprefix("http://"))) != 0


def test_a_worker_serves_health_and_metrics_and_no_page():
    with serve(unchanging(web={"stalled_after_seconds": 0.3}), None, "0") as url:
        assert get(f"{url}/").status == 404
        assert "newsift_heartbeat_timestamp_seconds" in get(f"{url}/metrics").text
        eventually(lambda: get(f"{url}/healthz").text.startswith("stalled"))
        metrics.unhealthy("waiting for Kafka")
        eventually(lambda: get(f"{url}/healthz")[::2] == (503, b"waiting for Kafka\n"))
        eventually(lambda: metrics.heartbeat() or get(f"{url}/healthz").status == 200)
    assert is_closed(url)


def test_the_last_figures_of_a_parent_that_hangs_are_not_passed_off_as_present(monkeypatch):
    async def statuses():
        async with TestClient(TestServer(server.app)) as client:
            return [(await client.get(path)).status for path in ("/healthz", "/metrics")]

    server = Server(Bulletin(Settings(), "", "", b""), local=True)
    monkeypatch.setattr("newsift.web.server._PATIENCE_SECONDS", -1)
    assert asyncio.run(statuses()) == [503, 503]


def test_a_busy_port_is_named(site):
    listen = site.url.removeprefix("http://")
    with pytest.raises(ConfigError, match=f"{listen}.*--listen"), serve(site, site.folder, listen):
        pass


def test_pages_answer_while_this_process_holds_the_interpreter_lock(site):
    site.add(verdict("Ferry strike"))
    assert site.get("/healthz").text  # it has started
    fetch = f"import urllib.request as r; assert b'Ferry' in r.urlopen('{site.url}', timeout=30).read()"
    # A function of a PyDLL keeps the lock for as long as it runs.
    assert ctypes.PyDLL(None).system(f'{sys.executable} -c "{fetch}"'.encode()) == 0


@pytest.mark.skipif(sys.platform != "linux", reason="finds the child through /proc")
def test_the_server_is_restarted_and_dies_with_its_parent():
    code = (
        "from tests.web.site import unchanging; from newsift.web.server import serve\n"
        "with serve(unchanging(), None, '0') as url: print(url, flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], text=True, **pipes) as parent:
        url = parent.stdout.readline().strip()
        assert get(f"{url}/healthz").status == 200
        (child,) = children(parent.pid)
        os.kill(child, signal.SIGKILL)
        eventually(lambda: get(f"{url}/healthz").status == 200)
        parent.kill()
    eventually(lambda: is_closed(url))


def test_channel_labels_are_bounded_and_nothing_goes_uncounted():
    text = python(
        "from newsift.stream import metrics; from newsift.records import Arrival\n"
        "from tests.web.site import verdict\n"
        "verdicts = [verdict('A', channel=f'c{n}') for n in range(1000)]\n"
        "metrics.judged([Arrival(v.article, v.channel, 0) for v in verdicts], verdicts)\n"
        "print(metrics.exposition().decode())"
    ).stdout
    new = [
        line for line in text.splitlines() if line.startswith("newsift_articles_total") and '"new"' in line
    ]
    assert len(new) == metrics.MAX_CHANNEL_LABELS + 1
    assert sum(float(line.split()[-1]) for line in new) == 1000


LOGGING = (
    "import logging; from newsift.stream import logs; logs.configure()\n"
    "logs.log.info('feed failed', feed='\\x1b]0;x\\x07\\nforged')\n"
    "logging.getLogger('library').warning('slow: %s', '\\x1b]0;y')\n"
    "logging.getLogger('library').info('chatter')"
)


def test_piped_logs_are_json_lines_on_standard_error():
    result = python(LOGGING)
    ours, theirs = map(json.loads, result.stderr.splitlines())
    assert result.stdout == ""
    assert (ours["event"], ours["level"], ours["feed"]) == ("feed failed", "info", "\x1b]0;x\x07\nforged")
    assert (theirs["logger"], theirs["level"]) == ("library", "warning")


def test_logged_text_cannot_steer_a_terminal():
    screen, terminal = os.openpty()
    subprocess.run([sys.executable, "-c", LOGGING], stderr=terminal, check=True)
    shown = os.read(screen, 10_000).decode()
    os.close(screen), os.close(terminal)
    assert "forged" in shown and "\x1b]" not in shown and shown.count("\n") == 2
