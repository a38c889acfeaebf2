"""Judging waits on no network, and remembering needs no story model."""

import subprocess
import sys

import pytest

from newsift import Article, NoveltyFilter
from newsift.classifier.stories import Storyteller

WATCHED_DEMO = """
import sys
from newsift.cli import main

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        print("network:", event, file=sys.stderr)
        raise OSError("no network")

sys.addaudithook(refuse)
main(["demo"])
"""


def test_judging_close_calls_never_reaches_for_the_network(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HOME", str(tmp_path))  # so that no cache can stand in for the model hub
    done = subprocess.run([sys.executable, "-c", WATCHED_DEMO], capture_output=True, text=True, check=True)
    assert "redundant" in done.stdout and "update" in done.stdout
    assert "network:" not in done.stderr and "failed" not in done.stderr


@pytest.mark.parametrize(
    "broken", ["newsift.encoder.marks._news_weights", f"{Storyteller.__module__}._networks"]
)
def test_articles_are_remembered_when_the_story_model_fails(monkeypatch, broken):
    fire = Article(id="a", title="Fire engulfs Tarvold tower block")
    toll = Article(id="b", title="Nine dead in Tarvold tower block fire")
    with NoveltyFilter() as novelty_filter:
        novelty_filter.remember([fire])
        monkeypatch.setattr(broken, lambda: 1 / 0)
        novelty_filter.remember([toll])
        (copy,) = novelty_filter.sift([Article(id="c", title=toll.title)])
    assert copy.kind == "duplicate"
