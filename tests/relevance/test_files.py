import json
import random
import shutil
from pathlib import Path

import pytest

from newsift import Topic
from newsift.errors import ModelError
from tests.relevance.samples import GERMAN, OIL, OIL_RU, OIL_ZH, OTHER, OTHER_RU, OTHER_ZH, generated, others

FORMAT_1 = Path(__file__).parent.parent / "fixtures" / "topic-v1.json"


def edited(path, change):
    saved = json.loads(path.read_text("utf-8"))
    change(saved["model"])
    path.write_text(json.dumps(saved))
    return Topic.load(path)


def test_a_topic_in_format_1_scores_as_the_release_that_wrote_it():
    texts = [
        "Crude oil prices fall",
        "Coach signs a striker",
        "The team watched oil exports. A refinery closed.",
    ]
    found = Topic.load(FORMAT_1).score(texts)
    assert [each.score for each in found] == [0.999537, 0, 0.997385]
    assert found[0].words == ["crude", "oil", "prices"]


def test_a_word_of_format_1_counts_in_each_language_unless_it_is_a_function_word(tmp_path):
    def change(model):
        model["languages"] = ["ru", "de"]
        model["related"] |= dict.fromkeys(["Raffinerien", "нефти"], model["related"]["oil"])

    topic = edited(Path(shutil.copy(FORMAT_1, tmp_path)), change)
    texts = [{"text": "Die Raffinerie", "language": "de"}, {"text": "Нефтью", "language": "ru"}]
    assert [each.words for each in topic.score(texts)] == [["Raffinerien"], ["нефти"]]

    def with_function_word(model):
        model["languages"] = ["de"]
        model["related"]["und"] = model["related"]["oil"]

    assert "und" not in edited(Path(shutil.copy(FORMAT_1, tmp_path)), with_function_word).related


def test_a_russian_topic_in_format_1_learns_its_language_and_its_inflections():
    topic = Topic.load(Path(__file__).parent.parent / "fixtures" / "topic-v1-russian.json")
    found = topic.score(["Заводам не хватает баррелей с нефтью", "Тренеры хвалят команды"])
    assert (topic.languages, [each.relevant for each in found]) == (("ru",), [True, False])


def test_a_topic_in_several_languages_is_saved_whole(tmp_path):
    articles = [*OIL_RU, *OIL, GERMAN, *OTHER_RU, *OTHER]
    topic = Topic.train(articles[: -len(OTHER_RU + OTHER)], OTHER_RU + OTHER)
    topic.save(tmp_path / "topic")
    assert Topic.load(tmp_path / "topic").score(articles) == topic.score(articles)
    assert topic.score("Заводам не хватает баррелей с нефтью")[0].relevant


def test_saving_loses_nothing(tmp_path):
    awkward = ["The model examples related pairs patterns, U.S. and twenty 1,000.5 café"]
    trained = Topic.train(OIL + OIL_ZH + awkward, OTHER + OTHER_ZH)
    for topic in (trained, Topic.from_keywords(['say "oil"', "石油"])):
        topic.save(tmp_path / "new" / "topic")
        again = Topic.load(str(tmp_path / "new" / "topic"))
        assert again.score(OIL + OTHER + OIL_ZH + awkward) == topic.score(OIL + OTHER + OIL_ZH + awkward)
        assert (again.related, again.keywords) == (topic.related, topic.keywords)
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["topic"]


def test_a_word_has_a_line_of_its_own(saved):
    assert (
        sum(line.startswith('      "crude": {"z": ') for line in saved.read_text("utf-8").splitlines()) == 1
    )


def test_saving_keeps_permissions(oil, saved):
    saved.chmod(0o600)
    oil.save(saved)
    assert saved.stat().st_mode & 0o777 == 0o600


def test_adding_moving_and_deleting_words(oil, saved):
    def change(model):
        model["related"]["fracking"] = {}
        model["related"]["vaccines"] = {}
        model["unrelated"]["barrel"] = model["related"].pop("barrel")
        del model["related"]["crude"]

    texts = ["Fracking", "Vaccine", "Barrels", "Crude"]
    assert [each.relevant for each in oil.score(texts)] == [False, False, True, True]
    assert [each.relevant for each in edited(saved, change).score(texts)] == [True, True, False, False]


def test_learning_leaves_added_words_alone(saved):
    topic = edited(saved, lambda model: model["related"].update(shale={}))
    after = topic.learn(generated(10, "oil") + generated(30, "sport", "health", "shale") + others(3))
    assert after.update.accepted
    assert after.related["shale"] == pytest.approx(topic.related["shale"], abs=1e-4)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda model: model.pop("related"), "missing required field `related`"),
        (
            lambda model: model["related"].update({"shale gas": {}}),
            "'shale gas' is not a single content word",
        ),
        (lambda model: model["related"].update(oil={"z": "high"}), "got `str`"),
        (lambda model: model["boundaries"].reverse(), "must rise"),
        (lambda model: model["pairs"].update(oil=1), "not two words"),
        (lambda model: [model[side].update(gas={}) for side in ("related", "unrelated")], "both lexicons"),
    ],
)
def test_a_bad_edit_is_named(saved, change, cause):
    with pytest.raises(ModelError, match=rf"oil\.json: .*{cause}"):
        edited(saved, change)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "damaged"),
        (b"\x80\x04pickle", "damaged"),
        (b'{"format": 1,\n"keywords": ["oil",]}', r"line 2"),
        (b'{"format": 1}', "neither keywords nor a model"),
        (b'{"format": 1, "keywords": [""]}', "holds no word"),
        (b'{"format": 3, "shape": "unknown"}', "format 3, and this newsift reads up to 2"),
    ],
)
def test_a_damaged_file_is_named(saved, content, cause):
    saved.write_bytes(content)
    with pytest.raises(ModelError, match=rf"oil\.json: .*{cause}"):
        Topic.load(saved)


def test_any_damage_gives_a_model_error_or_a_working_topic(saved):
    whole, chance, refused = saved.read_bytes(), random.Random(0), 0
    for _ in range(150):
        at = chance.randrange(len(whole))
        saved.write_bytes(
            whole[:at] + bytes([chance.choice(b'-0e9 "{,\xff')]) + whole[at + chance.randint(0, 9) :]
        )
        try:
            assert 0 <= Topic.load(saved).score(OIL[0])[0].score <= 1
        except ModelError:
            refused += 1
    assert 0 < refused < 150


def test_paths_that_cannot_be_used(oil, tmp_path):
    with pytest.raises(ModelError, match="cannot be read: No such file"):
        Topic.load(tmp_path / "absent")
    (tmp_path / "folder").mkdir()
    with pytest.raises(ModelError, match="cannot be written"):
        oil.save(tmp_path / "folder")
