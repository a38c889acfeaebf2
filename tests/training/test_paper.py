import math
from random import Random

import numpy as np
import pytest

from newsift import Article
from newsift.classifier.rdv import VARIANTS
from newsift.training.cases import Case
from newsift.training.paper.baselines import BASELINES
from newsift.training.paper.tables import PUBLISHED, render
from newsift.training.splits import folds_of, keep_aside
from tests.training.samples import printed


def test_baselines_on_counts_worked_out_by_hand():
    target, sources = np.array([2.0, 1, 1, 0]), np.array([[1.0, 0, 0, 1], [0, 1, 0, 0]])
    assert BASELINES["lr-sd"](target, sources) == [2, 1]
    assert BASELINES["lr-gd"](target, sources) == pytest.approx([1 - 2 / 12**0.5, 1 - 3 / 18**0.5])
    assert BASELINES["lr-idf"](target, sources) == pytest.approx([(3 * math.log(2) + math.log(6)) / 4])
    # Two words with a prior of 50 each: the models are (3/4, 1/4) and (1/4, 3/4).
    divergence = BASELINES["lr-lm"](np.array([100.0, 0]), np.array([[0, 100.0]]))
    assert divergence == pytest.approx([math.log(3) / 2] * 2)


def test_baselines_take_texts_without_content_words():
    assert all(np.isfinite(each(np.zeros(0), np.zeros((2, 0)))).all() for each in BASELINES.values())


def test_every_model_of_the_paper_learns_plain_cases(case_file):
    figures = printed("reproduce", case_file, "--encoder", "static", "--epochs", 12, "--folds", 2, "--json")
    assert set(figures["models"]) == {*BASELINES, *VARIANTS} == set(PUBLISHED)
    assert all(each["by_event"]["auc"] > 0.75 for each in figures["models"].values())
    tables = render(figures)
    assert all(
        part in tables for part in ("Table 2", "Table 3", "0.8707", "+2.54", "only a sample", "12 epochs")
    )


@pytest.mark.parametrize("seed", range(20))
def test_splits_keep_events_whole_and_both_classes_in_training(seed):
    random, article = Random(seed), Article(text="Text")
    cases = [
        Case(str(at), str(int(8 * random.random() ** 2)), (article,), article, random.random() < 0.4)
        for at in range(60)
    ]
    learnt, aside = keep_aside(cases, 0.2, seed)
    assert {case.event for case in learnt}.isdisjoint(case.event for case in aside)
    assert {case.novel for case in learnt} == {case.novel for case in aside} == {True, False}
    assert len(learnt) + len(aside) == 60 and len(aside) <= 20
    folds = folds_of(cases, 4, seed, by_event=True)
    assert sorted(at for _, unseen in folds for at in unseen) == list(range(60))
    assert all({cases[at].event for at in a}.isdisjoint(cases[at].event for at in b) for a, b in folds)


def test_one_event_is_split_by_case_and_has_no_folds_by_event():
    article = Article(text="Text")
    cases = [Case(str(at), "one", (article,), article, at % 2 == 0) for at in range(10)]
    assert list(map(len, keep_aside(cases, 0.2, 0))) == [8, 2]
    assert keep_aside(cases, 0, 0) == (cases, [])
    assert folds_of(cases, 3, 0, by_event=True) == []
