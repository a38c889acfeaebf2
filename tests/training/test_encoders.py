import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

from newsift import NoveltyFilter
from newsift.encoder import hub
from newsift.encoder.bilstm import BiLstm
from newsift.encoder.hub import download
from newsift.encoder.registry import Identity, identify, keep_copy, open_identified
from newsift.errors import InputError, ModelError, refuse
from newsift.training.paper.bilstm import pair_features, word_vectors
from newsift.training.paper.nli_pairs import read_splits
from tests.training.samples import call, pairs, printed, write_lines

ENCODER_V1 = Path(__file__).parent.parent / "fixtures" / "encoder-v1"
SENTENCES = ["The baker sings.", "A tall pilot from Sarn reads the news for money."]


@pytest.fixture
def snli(tmp_path):
    """As distributed: every split as JSON Lines and as a table, and some pairs with no agreed label."""
    folder = tmp_path / "snli_1.0"
    folder.mkdir()
    records = [{"gold_label": p["label"], "sentence1": p["a"], "sentence2": p["b"]} for p in pairs()]
    for split, part in (("train", records[:162]), ("dev", records[162:189]), ("test", records[189:])):
        part = [*part, {"gold_label": "-", "sentence1": '"Unclosed', "sentence2": "Quote"}]
        write_lines(folder / f"snli_1.0_{split}.jsonl", part)
        rows = [part[0].keys(), *(record.values() for record in part)]
        (folder / f"snli_1.0_{split}.txt").write_text("".join("\t".join(row) + "\n" for row in rows))
    return folder


def test_snlis_own_files(snli):
    splits = read_splits([snli], refuse)
    assert (len(splits.train), len(splits.dev), len(splits.test["snli_1.0_test.jsonl"])) == (162, 27, 27)
    assert read_splits(sorted(snli.glob("*.txt")), refuse)[:2] == splits[:2]


def test_no_tested_premise_is_trained_on(tmp_path):
    splits = read_splits(
        [write_lines(tmp_path / "p.jsonl", [*pairs(), pairs()[0] | {"split": "test"}])], refuse
    )
    tested = {pair.premise for pair in [*splits.dev, *splits.test["p.jsonl"]]}
    assert len(tested) > 5 and tested.isdisjoint(pair.premise for pair in splits.train)


@pytest.mark.parametrize(
    ("records", "cause"),
    [
        (pairs()[:5], "p.jsonl: too few pairs"),
        (pairs()[::3], "p.jsonl: only one class"),
        ([pairs()[0] | {"b": ""}], "p.jsonl:1: the pair has no text in `b`"),
        ([pairs()[0] | {"label": "maybe"}], "p.jsonl:1: unknown label 'maybe'"),
    ],
)
def test_bad_pairs(tmp_path, records, cause):
    result = call("encoder", "train", write_lines(tmp_path / "p.jsonl", records), "--out", "encoder")
    assert result.exit_code == 1 and cause in result.stderr


def test_equation_1():
    features = pair_features(torch.tensor([[1.0, 2]]), torch.tensor([[3.0, -1]]))
    assert features.tolist() == [[1, 2, 3, -1, 2, 3, 3, -2]]


def test_word_vectors_from_a_file(tmp_path):
    (path := tmp_path / "glove.txt").write_text("the 1 2\n. . . 3 4\nbaker 5 6\n")
    words, table = word_vectors({"baker"}, path, 0)
    assert table[words.index("baker")].tolist() == [5, 6]
    path.write_text("the 1 2\nbaker 5\n")
    with pytest.raises(InputError, match=r"glove\.txt:2"):
        word_vectors({"baker"}, path, 0)


def test_a_bilstm_learns_and_its_classifier_moves_and_refuses_another(snli, case_file):
    figures = printed("encoder", "train", snli, "--width", 16, "--epochs", 12, "--out", "bilstm")
    assert figures["test"]["snli_1.0_test.jsonl"]["accuracy"] > 0.9
    printed("train", case_file, "--encoder", "bilstm", "--epochs", 3, "--keep-aside", 0, "--out", "model")
    shutil.rmtree("bilstm")
    Path("model").rename("moved")
    assert printed("evaluate", case_file, "--model", "moved")["auc"] > 0.9
    other = BiLstm.load(Path("moved/encoder"))
    other.lstm.reset_parameters()
    other.save(Path("moved/encoder"))
    with pytest.raises(ModelError, match="another encoder"):
        NoveltyFilter(model="moved")


def test_an_encoder_of_format_1_opens_and_ignores_padding(tmp_path):
    encoder = BiLstm.load(ENCODER_V1)
    together = encoder.encode(SENTENCES)
    assert together[0] == pytest.approx([0.045, 0.3415, -0.1072, -0.0547], abs=1e-3)
    assert together[0] == pytest.approx(encoder.encode(SENTENCES[:1])[0], abs=1e-6)
    (shutil.copytree(ENCODER_V1, tmp_path / "later") / "bilstm.json").write_text('{"format": 2}')
    with pytest.raises(ModelError, match="encoder format 2"):
        BiLstm.load(tmp_path / "later")


def test_a_sentence_transformers_model_from_the_hub_and_from_a_folder(tmp_path):
    expected = open_identified(identify("minilm"), None, None).encode(SENTENCES)
    local = identify(str(download(*hub.MINILM)))
    keep_copy(local, tmp_path)
    copied = identify(str(tmp_path / "encoder"))
    assert copied.revision == local.revision
    for identity in (Identity(*hub.MINILM), copied):
        assert np.diag(open_identified(identity, None, None).encode(SENTENCES) @ expected.T).min() > 0.98


def test_pickles_and_a_models_own_code_are_refused(tmp_path):
    (tmp_path / "modules.json").write_text(
        json.dumps([{"idx": 0, "name": "0", "path": "", "type": "own.Own"}])
    )
    (tmp_path / "own.py").write_text("open('ran', 'w').close()\nclass Own: ...\n")
    with pytest.raises(ModelError, match=r"own\.Own"):
        open_identified(identify(str(tmp_path)), None, None)
    assert not Path("ran").exists()
    (tmp_path / "pytorch_model.bin").touch()
    with pytest.raises(ModelError, match="is a pickle"):
        open_identified(identify(str(tmp_path)), None, None)
