import random

import numpy as np
import pytest

from newsift import Article, Topic
from newsift.errors import InputError
from newsift.relevance import Method, z_score
from newsift.relevance.batch import Batch
from newsift.relevance.features import PATTERNS, features_of
from newsift.relevance.lexicon import tag_of
from newsift.relevance.maxent import Examples
from newsift.relevance.training import measure
from newsift.text.analysis import Analysis
from tests.relevance.samples import OIL, OIL_ZH, OTHER, OTHER_ZH, generated, others
from tests.support import corpus


def passes(topic, *items):
    return [each.relevant for each in topic.score(items)]


def test_z_score_of_the_slides():
    assert z_score(561, 241, 69_324, 55_100) == pytest.approx(5.3787, abs=1e-4)
    assert z_score(241, 561, 55_100, 69_324) < 0
    assert z_score(0, 0, 0, 0) == 0


def test_lexicons_are_readable_words_by_z_score(oil):
    assert set(list(oil.related)[:2]) == {"oil", "crude"}
    assert "team" in oil.unrelated
    assert min(oil.related.values()) > 0 > max(oil.unrelated.values())


@pytest.mark.parametrize(
    ("word", "tag"),
    [("barrel", "noun"), ("Zorblat", "name"), ("climbed", "verb"), ("huge", "adjective"), ("1,200", "number"),
     ("石油", "noun"), ("上涨", "verb"), ("北京", "name")],
)  # fmt: skip
def test_parts_of_speech(word, tag):
    assert tag_of(word) == tag


def test_all_four_feature_families_on_both_sides():
    batch = Batch([Analysis(each) for each in OIL + OTHER], positions=True)
    labels = np.arange(batch.size) < len(OIL)
    lexicon = Examples(batch, labels).lexicon(np.ones(batch.size, bool), Method())
    sentence = Batch([Analysis(Article(title="Oil team climbs, coach quits"))], positions=True)
    features = features_of(sentence, lexicon, Method())
    assert [lexicon.rows[at].written for at in features.words.columns] == [
        "oil",
        "team",
        "climb",
        "coach",
        "quits",
    ]
    assert len(features.pairs.rows) == 3
    assert {PATTERNS[column] for column in features.patterns.columns} == {
        *("related count", "related pos noun", "related pos verb", "related pos noun verb"),
        *("unrelated count", "unrelated pos noun", "unrelated pos verb"),
        *("unrelated pos noun noun", "unrelated pos noun verb", "related major noun", "unrelated major noun"),
    }


def test_a_handful_of_examples_judges_headlines(oil):
    assert passes(oil, "Crude oil falls", "Refinery buys more crude", "Oil prices steady") == [True] * 3
    assert passes(oil, "Coach signs a striker", "Moon lander touches down", "!!!") == [False] * 3


@pytest.mark.parametrize("count", [1, 2, 3])
def test_the_fewest_examples(count):
    topic = Topic.train(OIL[:count], OTHER[:count])
    assert passes(topic, OIL[4], OTHER[0], OTHER[4]) == [True, False, False]


def test_chinese_and_english_in_one_topic():
    assert Topic.train(OIL_ZH, OTHER_ZH + OTHER).languages == ("zh",)
    topic = Topic.train(OIL + OIL_ZH, OTHER + OTHER_ZH)
    assert topic.languages == ("en", "zh")
    assert passes(topic, "原油供应减少，油价上涨", "球队更换教练", "Crude oil falls") == [True, False, True]


def test_the_evidence_is_what_decided(oil):
    mixed = Article(title="Crude oil output falls", text="It rained. Refineries ran short of crude oil.")
    found, missed = oil.score([mixed, OTHER[0]])
    assert {"oil", "crude"} <= set(found.words) <= set(oil.related)
    assert set(found.sentences[:2]) == {"Crude oil output falls", "Refineries ran short of crude oil."}
    assert missed.words
    assert set(missed.words) <= set(oil.unrelated)


def test_as_published_the_score_is_a_plain_share():
    method = Method(z_values=False, positions=False, reinforcement=False, probabilities=False)
    topic = Topic.train(generated(20, "oil"), others(10), method=method)
    on, off = "The crude oil and the refinery.", "The striker and the coach."
    texts = [" ".join([on] * count + [off] * (4 - count)) for count in range(5)]
    assert [each.score for each in topic.score(texts)] == [0, 0.25, 0.5, 0.75, 1]


def test_early_sentences_weigh_more(oil):
    on, off = "Crude oil prices rose.", "The coach praised the team."
    early, late = oil.score([f"{on} {off} {off}", f"{off} {off} {on}"])
    assert early.score > late.score


def test_a_sentence_takes_on_its_article(oil):
    neutral = "Nobody would comment."
    assert not passes(oil, neutral)[0]
    assert neutral in oil.score(Article(title="Crude oil barrel prices", text=neutral))[0].sentences


def test_sentence_labels_alone_and_inside_articles():
    alone = Topic.train(
        relevant_sentences=[each.title for each in OIL], other_sentences=[each.title for each in OTHER]
    )
    assert passes(alone, "Crude oil prices", "School coach") == [True, False]
    footer = "Subscribe to our newsletter."
    padded = [Article(title=each.title, text=f"{each.text} {footer}") for each in OIL]
    assert "newsletter" in Topic.train(padded, OTHER).related
    assert "newsletter" in Topic.train(padded, OTHER, other_sentences=[footer]).unrelated


def test_levels_follow_scores_and_batches_change_nothing(oil):
    chance = random.Random(0)
    words = " ".join(each.text for each in OIL + OTHER + OIL_ZH).split()
    texts = [" ".join(chance.choices(words, k=chance.randint(1, 30))) for _ in range(600)]
    found = oil.score(texts)
    levels = [each.level for each in sorted(found, key=lambda each: each.score)]
    assert levels == sorted(levels)
    assert set(levels) == {1, 2, 3, 4, 5}
    assert all(0 <= each.score <= 1 and each.relevant == (each.level >= 3) for each in found)
    assert [oil.score(text)[0] for text in texts[::10]] == found[::10]
    assert oil.score([]) == []


@pytest.mark.parametrize(
    ("relevant", "other", "cause"),
    [
        ([], [], "no examples"),
        (OIL, [], "one class only.*no other"),
        ([], OTHER, "one class only.*no relevant"),
        (OIL, OIL, "no word sets"),
        (["the"], ["of it"], "no word sets"),
        (["the", "a"], OTHER, "no word sets"),
        ([3], OTHER, "expected an article"),
    ],
)
def test_bad_examples(relevant, other, cause):
    with pytest.raises(InputError, match=cause):
        Topic.train(relevant, other)


def test_accuracy_on_real_articles(data):
    rows = [row for row in corpus(data, "bbc") if row["split"] == "train"]
    train, held = rows[::3], rows[1::3]
    topic = Topic.train(
        (row for row in train if row["topics"] == ["tech"]),
        (row for row in train if row["topics"] != ["tech"]),
    )
    assert measure([row["topics"] == ["tech"] for row in held], passes(topic, *held)).f > 0.9
