"""The shipped models must not fall below the model card's figures, less a case or two."""

from benchmarks import judgement
from newsift import NoveltyFilter, Settings
from newsift.feeds.files import read_articles
from newsift.training.case_files import read_cases
from newsift.training.evaluation import answers_of, judge_cases
from newsift.training.scores import measure
from tests.conftest import ROOT


def figures(path):
    cases = read_cases([path])
    return measure(answers_of(cases, judge_cases(cases, Settings())))


def test_developments():
    found = figures(ROOT / "corpus/developments-report.jsonl")
    assert found["novel_delivered"] >= 0.98
    assert found["repeats_held_back"] >= 0.85


def test_tap_dlnd(data):
    found = measure(judgement.cross_validated(read_cases([data / "tap-dlnd.jsonl.gz"])))
    assert found["macro_f1"] >= 0.79
    assert found["novel_delivered"] >= 0.94
    assert found["repeats_held_back"] >= 0.39


def test_stories(data):
    f1, first_articles_hidden = judgement.story_figures(seed=0)
    assert f1 >= 0.88
    assert first_articles_hidden == 0


def test_first_reports_on_a_wire(data):
    articles = list(read_articles(data / "reuters21578.jsonl.gz", lambda error: None))[10_000:13_000]
    with NoveltyFilter() as f:
        verdicts = f.sift(articles)
    firsts = judgement.first_reports(articles)
    assert len(firsts) > 500
    assert sum(not verdicts[at].deliver for at in firsts) <= 0.005 * len(firsts)
    assert sum(verdict.kind == "redundant" for verdict in verdicts) >= 15
