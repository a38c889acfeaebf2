"""newsboat, a feed reader that others wrote, subscribes to `newsift run`."""

import os
import sqlite3
import subprocess
from contextlib import closing

from tests.support import NEWSIFT, free_port
from tests.web.running import publisher, running
from tests.web.site import eventually, get

TOKEN = "tide-table-lantern"
FERRY = (
    "Ferry crews strike over pay",
    "Crews of the Vell ferry stopped work on Monday in a dispute over wages.",
)
CHESS = (
    "Teenager wins chess final",
    "A schoolgirl from Arden took the national chess title after nine rounds.",
)
CLINIC = ("Flu clinic opens", "The county hospital has begun free vaccinations for pensioners this winter.")


def test_newsboat_sees_each_delivered_article_once_across_restarts(tmp_path, program):
    listen = f"127.0.0.1:{free_port()}"
    (tmp_path / "urls").write_text(f"http://me:{TOKEN}@{listen}/channels/default.atom\n")
    (tmp_path / "config").write_text("http-auth-method basic\n")
    newsboat = [
        program("newsboat"),
        "-u",
        "urls",
        "-c",
        "cache.db",
        "-C",
        "config",
        "-x",
        "reload",
        "print-unread",
    ]

    def read_the_news():
        """The unread titles, which then count as read."""
        home = os.environ | {"HOME": str(tmp_path), "LC_ALL": "C.UTF-8"}
        subprocess.run(newsboat, cwd=tmp_path, env=home, check=True, capture_output=True)
        with closing(sqlite3.connect(tmp_path / "cache.db")) as cache, cache:
            return sorted(
                row[0] for row in cache.execute("UPDATE rss_item SET unread = 0 WHERE unread RETURNING title")
            )

    def wait_for(path, title):
        eventually(lambda: title in get(f"http://{listen}/channels/{path}?token={TOKEN}").text)

    with publisher() as wire:
        (tmp_path / "newsift.toml").write_text(wire.settings)
        run = [*NEWSIFT, "run", "--listen", listen]
        wire.items += [FERRY, CHESS]
        with running(run, {"NEWSIFT_WEB__TOKEN": TOKEN}, cwd=tmp_path):
            wait_for("default.atom", CHESS[0])
            assert read_the_news() == [FERRY[0], CHESS[0]]
            assert read_the_news() == []
        wire.items += [CLINIC, (f"{FERRY[0]}.", FERRY[1])]
        with running(run, {"NEWSIFT_WEB__TOKEN": TOKEN}, cwd=tmp_path):
            wait_for("default/held-back.atom", FERRY[0])
            wait_for("default.atom", CLINIC[0])
            assert read_the_news() == [CLINIC[0]]
