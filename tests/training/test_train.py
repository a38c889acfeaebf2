import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from newsift import NoveltyFilter
from newsift.classifier.model import Logistic, Manifest
from newsift.errors import ModelError
from newsift.training.fit import Schedule
from newsift.training.train import afresh
from tests.training.samples import call, cases, printed, write_lines

MODEL_V1 = Path(__file__).parent.parent / "fixtures" / "model-v1"
WITHOUT_TORCH = "import sys; sys.modules['torch'] = None; from newsift.cli import main; main()"


def without_torch(*arguments):
    command = [sys.executable, "-c", WITHOUT_TORCH, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


def test_a_variant_has_the_papers_settings():
    recipe = afresh("rdv-s", "all-MiniLM-L6-v2")
    assert recipe.schedule == Schedule(epochs=250, learning_rate=2e-4, filters=100, weight_decay=0)
    assert (recipe.manifest.encoder, recipe.manifest.evidence) == ("minilm", False)


def test_a_variant_learns_and_a_bad_case_does_not_stop_it(tmp_path):
    path = write_lines(tmp_path / "c.jsonl", [*cases(), cases()[0] | {"novel": "maybe"}])
    result = call("train", path, "--variant", "rdv-cnn", "--epochs", 12, "--out", "model")
    assert result.exit_code == 1
    assert "c.jsonl:33: unknown label" in result.stderr and "epoch 12 of 12" in result.stderr
    figures = json.loads(result.stdout)
    assert (figures["trained_on"], figures["after"]["events"], figures["after"]["auc"]) == (24, 2, 1)
    assert np.load("model/novelty.npz")["convolutions.2.weight"].shape == (100, 4 * 384, 5)


def test_the_shipped_model_learns_a_users_taste_and_is_seeded(tmp_path):
    """This user wants to hear of nothing but arrests."""
    strict = [case | {"novel": "arrested" in case["article"]["text"]} for case in cases()]
    path = write_lines(tmp_path / "c.jsonl", strict)
    figures = printed("train", path, "--from", "shipped", "--epochs", 80, "--keep-aside", 0.3, "--out", "a")
    assert figures["kept_aside_by_event"]
    assert figures["after"]["macro_f1"] > figures["before"]["macro_f1"]
    first = Path("a/novelty.npz").read_bytes()
    Path("a/notes.txt").write_text("mine")
    printed("train", path, "--epochs", 80, "--keep-aside", 0.3, "--out", "a")
    assert Path("a/novelty.npz").read_bytes() == first
    assert {each.name for each in Path("a").iterdir()} == {
        "model.json",
        "novelty.npz",
        "novelty.onnx",
        "notes.txt",
    }


@pytest.mark.parametrize(
    ("records", "cause"),
    [
        ([], "too few cases: 0"),
        (cases()[:3], "too few cases: 3"),
        ([case | {"sources": []} for case in cases()], "too few cases: 0 with sources"),
        (cases()[::2], "only one class: 16 novel"),
        ([*cases()[::2], cases()[1]], "too few cases of one class"),
    ],
)
def test_cases_that_cannot_be_learnt_from(tmp_path, records, cause):
    result = call("train", write_lines(tmp_path / "c.jsonl", records), "--out", "model")
    assert result.exit_code == 1 and f"c.jsonl: {cause}" in result.stderr
    assert not Path("model").exists()


def test_other_peoples_files_are_not_replaced(case_file):
    Path("mine/encoder").mkdir(parents=True)
    result = call("train", case_file, "--out", "mine")
    assert result.exit_code == 2 and "in the way" in result.stderr
    assert Path("mine/encoder").is_dir()


def test_training_further_refuses_another_encoder(case_file):
    result = call("train", case_file, "--from", MODEL_V1, "--encoder", "static", "--out", "model")
    assert result.exit_code == 1 and "trained with the encoder minilm" in result.stderr


def test_training_without_torch_names_the_extra(case_file):
    result = without_torch("train", case_file, "--out", "model")
    assert result.returncode == 2 and "`train` extra" in result.stderr


def test_a_model_of_format_1_on_minilm_is_served_without_torch(case_file):
    """It is `rdv-se` with two filters of each width, trained on these cases."""
    result = without_torch("evaluate", case_file, "--model", MODEL_V1)
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout)["macro_f1"] == 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 99}, "model format 99"),
        ({"encoder": "static"}, "another encoder"),
        ({"encoder_revision": "0" * 40}, "another encoder"),
        ({"encoder": "glove"}, "unknown encoder"),
        ({"encoder": "static", "encoder_revision": ""}, "do not fit"),
    ],
)
def test_a_model_that_cannot_work_is_refused_at_the_start(tmp_path, change, cause):
    manifest = shutil.copytree(MODEL_V1, tmp_path / "model") / "model.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(ModelError, match=cause):
        NoveltyFilter(model="model")


def test_folding_in_the_calibration_keeps_the_novelty_of_other_languages():
    before = Manifest(calibration=Logistic(2.0, -1.0), unread_shift=0.5, glossed_shift=-0.25)
    after, folded_logit = before.with_calibration_folded_in(), 2.0 * 0.3 - 1.0
    for shift in ("unread_shift", "glossed_shift"):
        expected = before.calibration(0.3 + getattr(before, shift))
        assert after.calibration(folded_logit + getattr(after, shift)) == pytest.approx(expected)
