"""`--device cuda` and `newsift doctor`. The GPU's own code runs here on the CPU."""

import sys
from types import SimpleNamespace

import faiss
import pytest
import torch
from click.testing import CliRunner

from newsift import NoveltyFilter
from newsift.classifier.cnn import Cnn
from newsift.cli import main
from newsift.encoder import device
from newsift.encoder.deberta import Deberta
from newsift.encoder.reader import shared_reader
from newsift.errors import ConfigError, DeviceError
from newsift.index.flat import on_gpu
from tests.kafka.samples import FERRY, ORCHARD

REWORDED = FERRY | {"id": "again", "text": "An engine fire has halted the Marlow Quay ferry."}
# As torch words them.
OLD_DRIVER = "The NVIDIA driver on your system is too old (found version 11040)."
NO_KERNEL = "CUDA error: no kernel image is available for execution on the device\nFor debugging consider"


def failing(message):
    def fail(*arguments):
        raise RuntimeError(message)

    return fail


def doctor(*arguments):
    done = CliRunner().invoke(main, ["doctor", *arguments], catch_exceptions=False)
    return done.exit_code, {line[8:26].strip(): line for line in done.stdout.splitlines()}


def failed(parts):
    return [part for part, line in parts.items() if line.startswith("FAILED")]


@pytest.fixture
def gpu(monkeypatch):
    """What is sent to the GPU is noted, and stays where it is."""
    sent = set()

    class Index(faiss.IndexFlatIP):
        def search(self, *arguments, **options):
            sent.add("FAISS")
            return super().search(*arguments, **options)

    monkeypatch.setattr(torch.Tensor, "cuda", lambda self: self)
    monkeypatch.setattr(torch.nn.Module, "to", lambda self, to: sent.add((type(self), to)) or self)
    monkeypatch.setattr(torch.nn.Module, "half", lambda self: self)  # which a CPU takes minutes over
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda: "Stand-in")
    for name, stand_in in {
        "get_num_gpus": lambda: 1,
        "StandardGpuResources": lambda: SimpleNamespace(setTempMemory=id),
        "GpuIndexFlatConfig": SimpleNamespace,
        "GpuIndexFlatIP": lambda resources, width, config: Index(width),
    }.items():
        monkeypatch.setattr(faiss, name, stand_in, raising=False)
    yield sent
    for cached in (shared_reader, on_gpu):
        cached.cache_clear()


def test_doctor_runs_the_models_and_faiss_on_the_gpu_and_compares_them_with_the_cpu(gpu):
    status, parts = doctor("--device", "cuda")
    assert (status, len(parts)) == (0, 6), "\n".join(parts.values())
    assert gpu == {(Deberta, "cuda"), (Cnn, "cuda"), "FAISS"}
    assert all("CPU's results" in parts[part] for part in ("cross-encoder", "CNN"))


def test_doctor_names_each_part_that_is_wrong_on_the_gpu(gpu, monkeypatch):
    forward = Cnn.forward
    monkeypatch.setattr(Cnn, "forward", lambda *arguments: -forward(*arguments))
    monkeypatch.setattr(faiss, "get_num_gpus", lambda: 0)
    status, parts = doctor("--device", "cuda")
    assert (status, failed(parts)) == (1, ["CNN", "FAISS", "verdicts"])
    assert "no GPU support" in parts["FAISS"]


def test_doctor_on_the_cpu_passes_and_finds_a_damaged_model(tmp_path):
    assert doctor("--device", "cpu")[0] == 0
    status, parts = doctor("--device", "cpu", "--model", str(tmp_path))
    assert (status, failed(parts)) == (1, ["sentence vectors", "CNN", "FAISS", "verdicts"])


@pytest.mark.parametrize(
    ("words", "named"),
    [
        (OLD_DRIVER, "driver is too old for this torch .*11040"),
        (NO_KERNEL, r"a CUDA call failed \(CUDA error: no kernel image .* device\)"),
        ("No CUDA GPUs are available", "no CUDA GPU"),
    ],
)
def test_a_gpu_that_cannot_compute_is_refused_with_its_cause(monkeypatch, caplog, words, named):
    monkeypatch.setattr(torch.Tensor, "cuda", failing(words))
    with pytest.raises(ConfigError, match=named):
        NoveltyFilter(device="cuda")
    status, parts = doctor("--device", "cuda")
    assert (status, failed(parts), words[:20] in parts["device"]) == (1, ["device"], True)
    monkeypatch.setattr(device, "which", lambda name: name)
    assert (device.resolve_device("auto"), words[:20] in caplog.text) == ("cpu", True)


def test_cuda_without_torch_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ConfigError, match="make gpu"):
        NoveltyFilter(device="cuda")


def test_a_gpu_that_cannot_run_the_models_is_refused_at_the_start(gpu, monkeypatch):
    monkeypatch.setattr(Cnn, "forward", failing("cuDNN error: CUDNN_STATUS_NOT_INITIALIZED"))
    with pytest.raises(DeviceError, match="CUDNN_STATUS"):
        NoveltyFilter(device="cuda")


@pytest.mark.parametrize("model", [Cnn, Deberta])
def test_a_gpu_that_fails_later_stops_the_judging_and_loses_nothing(gpu, monkeypatch, tmp_path, model):
    with NoveltyFilter(tmp_path, device="cuda") as novelty_filter:
        novelty_filter.sift([FERRY])
        monkeypatch.setattr(model, "forward", failing("CUDA out of memory"))
        with pytest.raises(DeviceError, match=r"the GPU failed \(CUDA out of memory\)"):
            novelty_filter.sift([ORCHARD, REWORDED | {"title": f"Ferry halted, {model.__name__} says"}])
    with NoveltyFilter(tmp_path, device="cpu") as novelty_filter:
        assert [each.kind for each in novelty_filter.sift([FERRY, ORCHARD])] == ["seen", "new"]
