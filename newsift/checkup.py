"""Runs each part on a device, and sets its results beside the CPU's."""

import random
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import permutations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import faiss
import numpy as np
from scipy.special import expit

from newsift.classifier.model import MODELS, WEIGHTS, Manifest
from newsift.classifier.network import open_network
from newsift.config import Settings
from newsift.encoder.device import cuda_fault, resolve_device
from newsift.encoder.pairs import Pair
from newsift.encoder.reader import shared_reader
from newsift.encoder.registry import open_identified, recorded
from newsift.encoder.static import sentence_vectors
from newsift.errors import ModelError
from newsift.filter import NoveltyFilter
from newsift.records import Article
from newsift.text.analysis import Analyser

_SENTENCES = (
    "The harbour ferry was suspended on Tuesday after a fire in its engine room.",
    "An engine fire has halted the harbour ferry.",
    "Plum growers ask for loans after a late frost.",
)
_REMEMBERED = 400  # enough for the memory to be searched by FAISS
_LEEWAY = 0.2  # between two chances or unit vectors: the CPU computes in 8 bits, and the GPU in 16


def check_up(settings: Settings, articles: Sequence[Article]) -> Iterator[tuple[str, bool, str]]:
    """Each part, whether it works, and what was found. Only a failing device stops the others."""
    if settings.device == "cuda" and (fault := cuda_fault()):
        yield "device", False, fault
        return
    device, own = resolve_device(settings.device), settings.replace(feeds=[], channels={})
    checks: dict[str, Callable[[], str]] = {
        "device": lambda: _device(device, settings),
        "sentence vectors": lambda: _sentence_vectors(device, settings),
        "cross-encoder": lambda: _compared(device, _cross_encoder),
        "CNN": lambda: _compared(device, partial(_cnn, (settings.model or MODELS) / WEIGHTS)),
        "FAISS": lambda: _search(device, own, articles),
        "verdicts": lambda: _verdicts(device, own, articles),
    }
    for part, check in checks.items():
        try:
            yield part, True, check()
        except Exception as error:  # whatever it is, it is the finding
            yield part, False, str(error) or type(error).__name__


def _device(device: str, settings: Settings) -> str:
    if device == "cpu":
        return "cpu" if settings.device == "cpu" else "cpu; `--device cuda` says why no GPU is used"
    import torch

    return f"{torch.cuda.get_device_name()}, with torch {torch.__version__}"


def _sentence_vectors(device: str, settings: Settings) -> str:
    manifest = Manifest.read(model := settings.model or MODELS)
    identity = recorded(manifest.encoder, manifest.encoder_revision, model)
    analysis = Analyser()(Article(text=" ".join(_SENTENCES)))

    def vectors(gpu: str | None) -> Any:
        encoder = open_identified(identity, settings.encoder_dir, gpu)
        return encoder.encode(analysis.sentences) if encoder else sentence_vectors(analysis)

    return f"{identity.name}, {_compared('cpu' if identity.name == 'static' else device, vectors)}"


def _cross_encoder(gpu: str | None) -> Any:
    answers = shared_reader(gpu).read([Pair(*each) for each in permutations(_SENTENCES, 2)])
    if not answers[0].told > answers[1].told:
        raise ModelError("it cannot tell a restatement from other news")
    return expit(answers)


def _cnn(weights: Path, gpu: str | None) -> Any:
    with np.load(weights.with_suffix(".npz")) as arrays:
        width, chance = arrays["convolutions.0.weight"].shape[1], np.random.default_rng(0)
    cases = [chance.uniform(-1, 1, (rows, width)).astype(np.float32) for rows in (1, 4, 30)]
    return open_network(weights, gpu).logits(cases)  # as chances, large errors could look small


def _search(device: str, settings: Settings, articles: Sequence[Article]) -> str:
    if device == "cuda" and not faiss.get_num_gpus():
        raise ModelError(f"faiss {faiss.__version__} has no GPU support; `make gpu` installs faiss-gpu")
    words, chance = " ".join(each.text for each in articles).split(), random.Random(0)
    texts = [" ".join(chance.sample(words, 30)) for _ in range(_REMEMBERED)]
    sought = texts[::100]
    with NoveltyFilter(config=settings, device=device) as judge:
        judge.remember(Article(id=text, text=text) for text in texts)
        verdicts = judge.judge(Article(text=f"{text} today") for text in sought)
    if [source.id for verdict in verdicts for source in verdict.sources[:1]] != sought:
        raise ModelError("a search of the memory missed articles that are in it")
    return f"on {device}; found {len(sought)} of {len(sought)} articles among {_REMEMBERED}"


def _verdicts(device: str, settings: Settings, articles: Sequence[Article]) -> str:
    runs = []
    for each in dict.fromkeys([device, "cpu"]):
        with TemporaryDirectory() as state, NoveltyFilter(state, config=settings, device=each) as judge:
            runs.append(judge.sift(articles))
        if unjudged := [verdict.reason for verdict in runs[-1] if "model failed" in verdict.reason]:
            raise ModelError(f"{len(unjudged)} of {len(articles)} articles met a failure: {unjudged[0]}")
    gaps = [abs(a.novelty - b.novelty) for a, b in zip(runs[0], runs[-1], strict=True) if a.kind != b.kind]
    # An article at the threshold may fall either way, and later ones then have other evidence.
    if gaps and gaps[0] > _LEEWAY:
        raise ModelError(f"{len(gaps)} of {len(articles)} verdicts differ from the CPU's")
    summary = f"{len(articles)} sample articles, {sum(each.deliver for each in runs[0])} delivered"
    return summary if device == "cpu" else f"{summary}; {len(articles) - len(gaps)} as on the CPU"


def _compared(device: str, compute: Callable[[str | None], Any]) -> str:
    if not np.isfinite(found := compute(None if device == "cpu" else device)).all():
        raise ModelError("it gives no number")
    if device == "cpu":
        return "on cpu"
    gaps = np.subtract(found, compute(None))
    if (gap := np.linalg.norm(gaps.reshape(len(gaps), -1), axis=1).mean()) > _LEEWAY:
        raise ModelError(f"its results differ from the CPU's by {gap:.3f}")
    return f"on cuda; {gap:.3f} from the CPU's results, on average"
