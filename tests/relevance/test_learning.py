import json
import random

import pytest

from newsift import Topic
from newsift.relevance import Method
from newsift.relevance.training import measure
from tests.relevance.samples import GERMAN, OIL, OTHER, VOCABULARY, generated, others
from tests.support import corpus

BEYOND = "The fracking rig and the shale basin."


@pytest.fixture(scope="module")
def start():
    return Topic.train(generated(10, "oil"), others(5))


def test_learning_reaches_a_new_sub_topic(start, tmp_path):
    grown = start.learn(generated(30, "oil", "shale") + others(20, seed=1))
    assert (grown.version, grown.update.accepted) == (2, True)
    assert "fracking" in set(grown.related) & set(grown.update.added)
    assert grown.score(BEYOND)[0].relevant
    assert (start.version, start.score(BEYOND)[0].relevant) == (1, False)
    grown.save(tmp_path / "topic")
    assert Topic.load(tmp_path / "topic").score(OIL + OTHER) == grown.score(OIL + OTHER)


def test_a_few_articles_of_one_class_are_enough(start):
    assert "fracking" in start.learn(generated(6, "oil", "shale")).related


@pytest.mark.parametrize("pruning", [True, False])
def test_a_wrongly_learned_word_is_removed_and_never_in_both_lexicons(pruning):
    topic = Topic.train(generated(10, "oil"), others(5), method=Method(pruning=pruning))
    topic = topic.learn(generated(4, "oil", "shale") + others(4, seed=1))
    assert "shale" in topic.related
    topic = topic.learn(generated(40, "oil", seed=2) + generated(60, "sport", "shale"))
    assert topic.update.accepted
    assert ("shale" in topic.related, "shale" in topic.update.removed) == (not pruning, pruning)
    assert "shale" not in topic.unrelated


def against_the_owner(start, path, unwanted):
    """Learns that shale belongs to the topic, when a kept example says that it does not."""
    start.save(path)
    saved = json.loads(path.read_text("utf-8"))
    saved["examples"].append({"relevant": False, "text": unwanted})
    path.write_text(json.dumps(saved))
    assert not start.score(unwanted)[0].relevant
    return Topic.load(path).learn(generated(150, "oil", "shale", "shale") + others(40, seed=1))


def test_an_update_is_shortened_to_keep_the_examples_right(start, tmp_path):
    after = against_the_owner(start, tmp_path / "topic", VOCABULARY["shale"])
    assert "shale" in after.related
    assert not after.score(VOCABULARY["shale"])[0].relevant


def test_an_update_that_does_worse_on_the_kept_examples_is_refused(start, tmp_path):
    after = against_the_owner(start, tmp_path / "topic", VOCABULARY["shale"] + " crude")
    assert not after.update.accepted
    assert "kept examples would fall from 1.000" in after.update.reason
    assert (after.version, after.related) == (1, start.related)


def test_rounds_of_misleading_articles_do_not_move_the_topic(start):
    topic = start
    for seed in range(4):
        topic = topic.learn(generated(60, "oil", "oil", "sport", seed=seed))
    assert not any(each.relevant for each in topic.score(others(10, seed=9)))
    assert all(each.relevant for each in topic.score(generated(10, "oil", seed=9)))


@pytest.mark.parametrize("articles", [[], [GERMAN]])
def test_nothing_to_learn_from(start, articles):
    assert "no article in the topic's language" in start.learn(articles).update.reason


def test_keywords_with_too_few_mentions_stay_keywords():
    topic = Topic.from_keywords(["pipeline"]).learn(OIL + OTHER)
    assert "needs 5 articles that mention a keyword" in topic.update.reason
    assert topic.score("A pipeline")[0].relevant


def test_keywords_that_learning_never_met_still_count():
    topic = Topic.from_keywords(["crude", "barrel", "naphtha", "石油"]).learn(
        generated(30, "oil") + others(30)
    )
    found = topic.score(["Refinery and tanker", "Naphtha is scarce", "石油涨价", "The striker and the coach"])
    assert [each.relevant for each in found] == [True, True, True, False]
    assert "naphtha" in found[1].words


def test_learning_beats_plain_keywords_on_real_articles(data):
    rows = [row for row in corpus(data, "bbc") if row["split"] == "train"]
    random.Random(0).shuffle(rows)
    unlabelled, held = rows[:600], rows[600:1000]
    plain = Topic.from_keywords(["match", "coach", "champion", "cup", "player"])
    before, after = (
        measure([row["topics"] == ["sport"] for row in held], [each.relevant for each in topic.score(held)]).f
        for topic in (plain, plain.learn(unlabelled))
    )
    assert after > before + 0.1
