"""`feedback` and `replay`, beside a filter that holds the state folder."""

import time
from pathlib import Path

import pytest

from newsift import Article, NoveltyFilter, Settings
from newsift.records import Arrival, Wanted
from newsift.training.cases import read_cases
from tests.support import json_lines
from tests.training.samples import KNOWN, UNKNOWN, call, write_lines

STATE = Path("newsift-state")
FIXTURES = Path(__file__).parent.parent / "fixtures"
TOLD = [sentence.format("Marrowby") for sentence in KNOWN]
FIRST = Article(id="first", text=" ".join(TOLD))
REPEAT = Article(id="repeat", text=" ".join(TOLD[:5]))
MORE = Article(id="more", text=" ".join([*TOLD[:3], *UNKNOWN]))
MORE_AGAIN = Article(id="more-again", text=" ".join([*TOLD[:3], *UNKNOWN[:5]]))
STREAM = [FIRST, REPEAT, MORE, MORE_AGAIN, Article(id="copy", text=FIRST.text)]


@pytest.fixture
def running():
    with NoveltyFilter(STATE) as judge:
        yield judge


def dump(judge):
    return list(judge.database.sql.iterdump())


def test_feedback_stores_the_sources_that_were_compared_and_the_last_answer(running):
    first, repeat = running.sift([FIRST, REPEAT])
    running.sift([Article(id="first", text=MORE.text)])
    before = dump(running)
    assert call("feedback", repeat.id, "hold").exit_code == 0
    assert call("feedback", "repeat", "deliver").exit_code == 0
    [case] = read_cases([STATE])
    assert (case.article, case.sources, case.event) == (REPEAT, (FIRST,), first.story)
    assert (case.novel, case.whole) == (True, False)
    assert dump(running) == before
    assert "newsift-state: too few cases: 1" in call("train", "--out", "model").stderr


def test_feedback_of_format_1_opens_and_a_later_one_is_left_alone(running):
    [case] = read_cases([FIXTURES / "feedback-v1.jsonl"])
    assert (case.article, case.sources, case.novel) == (REPEAT, (FIRST,), True)
    running.sift([FIRST])
    later = write_lines(STATE / "feedback.jsonl", [{"v": 2}]).read_text()
    assert "case format 2" in call("feedback", "first", "hold").stderr
    assert (STATE / "feedback.jsonl").read_text() == later


def test_feedback_asks_which_channel_and_refuses_an_unknown_id(running):
    for channel in ("desk", "home"):
        running.sift([FIRST], channel)
    assert "judged in desk, home" in call("feedback", "first", "hold").stderr
    assert "cannot learn from it" in call("feedback", "first", "hold", "--channel", "desk").stderr
    result = call("feedback", "absent", "hold")
    assert result.exit_code == 1 and "no article with the id 'absent'" in result.stderr


def test_a_source_that_was_only_remembered_is_found_until_it_is_gone(running):
    running.remember([FIRST])
    running.sift([REPEAT])
    assert call("feedback", "repeat", "deliver").exit_code == 0
    assert "Of 1 verdicts, 0 would change" in call("replay").stderr
    running.memory.drop("default")
    assert "no longer holds 'first'" in call("feedback", "repeat", "deliver").stderr
    result = call("replay")
    assert result.stdout == "" and "1 more were left as they are" in result.stderr


@pytest.mark.parametrize(("threshold", "model"), [(0, None), (1, None), (0.9, FIXTURES / "model-v1")])
def test_replay_shows_what_a_real_run_would_change_and_changes_nothing(running, threshold, model):
    stored = running.sift(STREAM)
    with NoveltyFilter(config=Settings(channels={"default": {"threshold": threshold}}), model=model) as other:
        pairs = zip(stored, other.sift(STREAM), strict=True)
        expected = [(was.id, now.kind, now.novelty) for was, now in pairs if was.deliver != now.deliver]
    before = dump(running)
    result = call("replay", "--threshold", threshold, *(["--model", model] if model else []))
    flips = json_lines(result.stdout)
    assert [(each["id"], each["now"]["kind"], each["now"]["novelty"]) for each in flips] == expected
    assert expected or threshold
    assert dump(running) == before
    assert call("replay").stdout == ""


def test_replay_leaves_what_the_reader_asked_for_delivered(running):
    _, held = running.sift([FIRST, REPEAT])
    arrivals = [Arrival(REPEAT, held.channel, time.time(), wanted=Wanted(held.id, held.story))]
    running.commit(arrivals, decision := running.decide(arrivals))
    assert decision.verdicts[0].deliver and not held.deliver
    assert running.sift([Article(id="copy", text=REPEAT.text)])[0].kind == "duplicate"
    result = call("replay")
    assert result.stdout == "" and "Of 4 verdicts, 0 would change" in result.stderr
