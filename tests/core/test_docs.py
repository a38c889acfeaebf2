"""The manual's examples run, and its commands and links exist."""

import re
import shlex

import click
import pytest

from newsift.cli import main
from recipes import corpora
from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("name", ["README.md", "docs/python.md"])
def test_python_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = blocks(ROOT / name, "python")
    assert examples
    for example in examples:
        exec(example, {})


def test_every_command_and_option_shown_exists():
    text = "\n".join(block for page in PAGES for block in blocks(page, "sh")).replace("\\\n", "")
    calls = re.findall(r"(?:^|[/ ])newsift ([a-z][^|#&>\n]*)", text, re.MULTILINE)
    assert len(calls) > 20
    for call in calls:
        command, words = main, shlex.split(call)
        while isinstance(command, click.Group):
            command = command.get_command(click.Context(command), words.pop(0))
            assert command, call
        known = {name for option in command.params for name in (*option.opts, *option.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= known | {"--help"}, call


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_topic_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    written = [each.article for each in corpora.written()[:300]]
    articles = [each for each in written if "court" in each.text]
    names = {
        "articles": articles,
        "others": [each for each in written if each not in articles],
        "unlabelled": written,
    }
    (example,) = blocks(ROOT / "docs/topics.md", "python")
    exec(example, names)
    assert names["topic"].load("energy.json").score(articles)[0].relevant
