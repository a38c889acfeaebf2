"""Floors under the shipped models. None uses the data that their figures are reported on."""

from random import Random

from benchmarks import labelled
from newsift import NoveltyFilter, Settings
from newsift.training.evaluation import judge_cases
from recipes.corpora import lines
from recipes.templates import Filler


def shares(cases):
    """Of the repeats held back, and of the news hidden."""
    verdicts = list(zip(cases, judge_cases(cases, Settings()), strict=True))
    held = [
        [not verdict.deliver for case, verdict in verdicts if case.novel == novel] for novel in (False, True)
    ]
    return [sum(each) / len(each) for each in held]


def test_a_real_stream(data):
    path = data / "streams/train/world-2023-10-17.jsonl.gz"
    counts = labelled.count(path, labelled.sift(labelled.articles_in(path)))
    assert counts["repeat held"] >= 0.45 * counts["repeat"]
    assert counts["update held"] <= 3 and counts["new held"] <= 2


def test_developments():
    held, hidden = shares(labelled.developments("tune"))
    assert held >= 0.7 and hidden <= 0.05


def test_edits(data):
    cases = labelled.edits("train")
    held, hidden = shares([each for at, each in enumerate(cases) if at % (5 if each.novel else 30) == 0])
    assert held >= 0.65 and hidden <= 0.1


def test_invented_templates():
    filler, templates = Filler(Random(1)), lines("templates.txt")
    for headline, text in zip(templates[::2], templates[1::2], strict=True):
        articles = [filler.fill(f"{headline}\n{text}", {}, style=2) for _ in range(10)]
        assert all(verdict.deliver for verdict in NoveltyFilter().sift(articles)), headline


def test_first_reports_on_a_wire(data):
    articles = labelled.wire()[:250]
    verdicts, firsts = labelled.sift(articles), labelled.first_reports(articles)
    assert len(firsts) > 70 and all(verdicts[at].deliver for at in firsts)
    assert sum(verdict.kind == "redundant" for verdict in verdicts) >= 3
