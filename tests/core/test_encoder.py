import os
import subprocess
import sys

import numpy as np
import pytest

from newsift.encoder.hub import MINILM, MINILM_ONNX
from newsift.encoder.minilm import OnnxMiniLM, TorchMiniLM
from newsift.errors import ModelError

SENTENCES = [
    "The port is closed.",
    "Profits rose sharply in the third quarter of the year.",
    "The harbour has shut.",
]


def test_int8_agrees_with_torch_and_keeps_the_order():
    vectors = OnnxMiniLM().encode(SENTENCES)
    assert vectors[0] @ vectors[2] > vectors[0] @ vectors[1] + 0.3
    assert np.sum(vectors * TorchMiniLM(device="cpu").encode(SENTENCES), axis=1).min() > 0.98


def test_a_folder_stands_in_for_the_hub(tmp_path):
    with pytest.raises(ModelError, match=r"has no tokenizer\.json"):
        OnnxMiniLM(tmp_path).encode(SENTENCES)
    (tmp_path / "onnx").mkdir()
    for name in ("tokenizer.json", "onnx/model_quantized.onnx"):
        (tmp_path / name).symlink_to(MINILM_ONNX.file(name, None))
    assert np.array_equal(OnnxMiniLM(tmp_path).encode(SENTENCES), OnnxMiniLM().encode(SENTENCES))


@pytest.mark.parametrize(
    ("encoder", "weights"), [(OnnxMiniLM, "onnx/model_quantized.onnx"), (TorchMiniLM, "model.safetensors")]
)
def test_a_folder_with_other_weights_is_refused(tmp_path, encoder, weights):
    (tmp_path / "onnx").mkdir()
    (tmp_path / "tokenizer.json").symlink_to(MINILM.file("tokenizer.json", None))
    (tmp_path / weights).write_bytes(b"another model")
    with pytest.raises(ModelError, match=f"{weights} that is damaged or is not MiniLM's"):
        encoder(tmp_path)


def test_the_hubs_own_files_pass_the_check():
    weights = MINILM.file("model.safetensors", None)
    assert MINILM.file(weights.name, weights.parent) == weights


def test_with_no_network_and_no_cache_the_message_says_what_to_do(tmp_path):
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    code = "from newsift.encoder.minilm import OnnxMiniLM; OnnxMiniLM().encode(['a'])"
    result = subprocess.run([sys.executable, "-c", code], env=offline, capture_output=True, text=True)
    assert "NEWSIFT_ENCODER_DIR" in result.stderr.splitlines()[-1]
