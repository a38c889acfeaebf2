import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from newsift import Topic
from newsift.cli import main
from tests.relevance.samples import GERMAN, OIL, OTHER, generated, others
from tests.support import json_lines, newsift, on_terminal


def write(name, articles, **fields):
    with Path(name).open("a") as file:
        file.writelines(
            json.dumps({"title": each.title, "text": each.text} | fields) + "\n" for each in articles
        )


def topic(line):
    return CliRunner().invoke(main, ["topic", *line.split()], catch_exceptions=False)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("oil.jsonl", OIL)
    write("other.jsonl", OTHER)
    write("labelled.jsonl", OIL, topics=["Oil", "trade"])
    write("labelled.jsonl", OTHER, topics=[])


def test_train_score_and_evaluate():
    assert "oil" in topic("train --relevant oil.jsonl --other other.jsonl --out a").stderr
    assert topic("train labelled.jsonl --label oil --out b").exit_code == 0
    assert Path("a").read_bytes() == Path("b").read_bytes()
    write("new.jsonl", [OIL[0], OTHER[0], GERMAN])
    scored = json_lines(topic("score a new.jsonl").stdout)
    assert [(line["relevant"], bool(line["note"])) for line in scored] == [(1, 0), (0, 0), (0, 1)]
    topic("train -k pipeline -k coach --out c")
    report = json.loads(topic("evaluate c labelled.jsonl --label oil").stdout)
    assert [report[name] for name in ("articles", "precision", "recall", "f")] == [14, 0.5, 0.3333, 0.4]


def test_an_exported_topic_scores_the_same_without_its_examples():
    topic("train labelled.jsonl --label oil --out a")
    assert [topic(f"export a --out {out}").exit_code for out in ("shared", "./a")] == [0, 2]
    assert [OIL[0].text in Path(name).read_text() for name in ("a", "shared")] == [True, False]
    assert topic("score shared labelled.jsonl").stdout == topic("score a labelled.jsonl").stdout != ""


def test_sentence_files():
    Path("yes.txt").write_text("Crude oil rose.\n\nOil exports fell.\n")
    assert topic("train --relevant-sentences yes.txt --other other.jsonl --out a").exit_code == 0
    assert "oil" in Topic.load("a").related


def test_learn_writes_the_next_version_or_nothing():
    topic("train -k crude -k barrel --out a")
    before = Path("a").read_bytes()
    refused = topic("learn a other.jsonl")
    assert (refused.exit_code, Path("a").read_bytes()) == (1, before)
    assert "refused" in refused.stderr
    write("stream.jsonl", generated(30, "oil") + others(30))
    assert "Wrote version 2" in topic("learn a stream.jsonl").stderr
    assert "refinery" in Topic.load("a").related


def test_a_bad_line_is_reported_and_the_rest_is_used():
    Path("oil.jsonl").write_text(Path("oil.jsonl").read_text() + "{oops\n")
    done = topic("train --relevant oil.jsonl --other other.jsonl --out a")
    assert done.exit_code == 1
    assert "oil.jsonl" in done.stderr
    assert "crude" in Topic.load("a").related


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("train --out a", 1, "no examples"),
        ("train --relevant oil.jsonl --out a", 1, "one class only"),
        ("train labelled.jsonl --label gas --out a", 1, "commonest labels are: oil, trade"),
        ("train oil.jsonl --label oil --out a", 1, "no article has a label"),
        ("train labelled.jsonl --out a", 2, "--label"),
        ("train -k oil --relevant oil.jsonl --out a", 2, "not both"),
        ("score oil.jsonl oil.jsonl", 1, "damaged"),
    ],
)
def test_mistakes_are_named(line, status, cause):
    done = topic(line)
    assert (done.exit_code, Path("a").exists()) == (status, False)
    assert cause in done.stderr


def test_filter_follows_a_channels_keywords():
    Path("newsift.toml").write_text('[channels.energy]\nkeywords = ["oil"]\n')
    verdicts = json_lines(
        newsift("filter", "labelled.jsonl", "--all", "--channel", "energy", check=True).stdout
    )
    assert [each["kind"] == "off_topic" for each in verdicts] == [False] * len(OIL) + [True] * len(OTHER)


def test_scores_on_a_terminal_have_headings():
    topic("train -k oil --out oil.json")
    heading, first, *_ = on_terminal("topic", "score", "oil.json", "oil.jsonl")
    assert heading.split()[:2] == ["Level", "Score"]
    assert first[heading.index("Article") :].startswith(OIL[0].title[:20])
