"""Runs each part on a device, and sets its results beside the CPU's."""

import random
from collections.abc import Callable, Iterator, Sequence
from itertools import permutations
from tempfile import TemporaryDirectory
from typing import NamedTuple

import faiss
import numpy as np
from numpy.typing import ArrayLike

from newsift.classifier.model import MODELS, WEIGHTS, Manifest
from newsift.classifier.network import open_network
from newsift.config import Settings
from newsift.encoder.device import cuda_fault, resolve_device
from newsift.encoder.pairs import Pair
from newsift.encoder.reader import shared_reader
from newsift.encoder.registry import open_identified, recorded
from newsift.encoder.static import static_vectors
from newsift.errors import ModelError
from newsift.filter import NoveltyFilter
from newsift.records import Article, Verdict
from newsift.text.analysis import Analyser

_KNOWN = "The harbour ferry was suspended on Tuesday after a fire in its engine room."
_RESTATED = "An engine fire has halted the harbour ferry."
_UNRELATED = "Plum growers ask for loans after a late frost."
_REMEMBERED = 400
"""Enough for the memory to be searched by FAISS."""
_LEEWAY = 0.2
"""Between two chances, or two unit vectors. The CPU computes in 8 bits and the GPU in 16."""


class Finding(NamedTuple):
    part: str
    works: bool
    detail: str


def check_up(settings: Settings, articles: Sequence[Article]) -> Iterator[Finding]:
    """A part that fails does not stop the others, unless it is the device itself."""
    if settings.device == "cuda" and (fault := cuda_fault()):
        yield Finding("device", False, fault)
        return
    for part, check in _Checks(settings, articles).parts.items():
        try:
            yield Finding(part, True, check())
        except Exception as error:  # whatever it is, it is the finding
            yield Finding(part, False, str(error) or type(error).__name__)


class _Checks:
    """Each returns what it found, or raises."""

    def __init__(self, settings: Settings, articles: Sequence[Article]) -> None:
        self._device = resolve_device(settings.device)
        self._torch_device = "cuda" if self._device == "cuda" else None
        self._settings = settings.replace(feeds=[], channels={})
        self._model = settings.model or MODELS
        self._articles = articles
        self.parts: dict[str, Callable[[], str]] = {
            "device": self._described_device,
            "sentence vectors": self._sentence_vectors,
            "cross-encoder": self._cross_encoder,
            "CNN": self._cnn,
            "FAISS": self._search,
            "verdicts": self._verdicts,
        }

    def _described_device(self) -> str:
        if self._device == "cpu":
            return "cpu" if self._settings.device == "cpu" else "cpu; `--device cuda` says why no GPU is used"
        import torch

        return f"{torch.cuda.get_device_name()}, with torch {torch.__version__}"

    def _sentence_vectors(self) -> str:
        manifest = Manifest.read(self._model)
        identity = recorded(manifest.encoder, manifest.encoder_revision, self._model)
        analysis = Analyser()(Article(title=_KNOWN, text=f"{_RESTATED} {_UNRELATED}"))

        def vectors(torch_device: str | None) -> ArrayLike:
            encoder = open_identified(identity, self._settings.encoder_dir, torch_device)
            return encoder.encode(analysis.sentences) if encoder else static_vectors().of_sentences(analysis)

        if identity.name == "static":
            return f"static, {np.shape(vectors(None))[1]} wide; looked up on the CPU with either device"
        return f"{identity.name}, {self._compared(vectors)}"

    def _cross_encoder(self) -> str:
        def chances(torch_device: str | None) -> ArrayLike:
            pairs = [Pair(*each) for each in permutations([_KNOWN, _RESTATED, _UNRELATED], 2)]
            answers = shared_reader(torch_device).read(pairs)
            if not answers[0].told > answers[1].told:
                raise ModelError("it cannot tell a restatement from other news")
            return _chances(answers)

        return self._compared(chances)

    def _cnn(self) -> str:
        with np.load((self._model / WEIGHTS).with_suffix(".npz")) as weights:
            width = weights["convolutions.0.weight"].shape[1]
        chance = np.random.default_rng(0)
        cases = [chance.uniform(0, 0.1, (rows, width)).astype(np.float32) for rows in (1, 4, 30)]
        return self._compared(lambda on: _chances(open_network(self._model / WEIGHTS, on).logits(cases)))

    def _search(self) -> str:
        if self._device == "cuda" and not faiss.get_num_gpus():
            raise ModelError(f"faiss {faiss.__version__} has no GPU support; `make gpu` installs faiss-gpu")
        words, chance = " ".join(each.text for each in self._articles).split(), random.Random(0)
        texts = [" ".join(chance.sample(words, 30)) for _ in range(_REMEMBERED)]
        sought = texts[::100]
        with NoveltyFilter(config=self._settings, device=self._device) as novelty_filter:
            novelty_filter.remember(Article(id=text, text=text) for text in texts)
            verdicts = novelty_filter.judge(Article(text=f"{text} today") for text in sought)
        if [source.id for verdict in verdicts for source in verdict.sources[:1]] != sought:
            raise ModelError("a search of the memory missed articles that are in it")
        return f"on {self._device}; found {len(sought)} of {len(sought)} articles among {_REMEMBERED}"

    def _verdicts(self) -> str:
        found = self._sifted(self._device)
        summary = f"{len(found)} sample articles, {sum(each.deliver for each in found)} delivered"
        if self._device == "cpu":
            return summary
        expected = self._sifted("cpu")
        differing = [each for each in zip(found, expected, strict=True) if each[0].kind != each[1].kind]
        # An article at the threshold may fall either way, and later ones then have other evidence.
        if differing and abs(differing[0][0].novelty - differing[0][1].novelty) > _LEEWAY:
            raise ModelError(f"{len(differing)} of {len(found)} verdicts differ from the CPU's")
        return f"{summary}; {len(found) - len(differing)} as on the CPU"

    def _sifted(self, device: str) -> list[Verdict]:
        with (
            TemporaryDirectory() as state,
            NoveltyFilter(state, config=self._settings, device=device) as sieve,
        ):
            verdicts = sieve.sift(self._articles)
        if unjudged := [each.reason for each in verdicts if "model failed" in each.reason]:
            raise ModelError(f"{len(unjudged)} of {len(verdicts)} articles met a failure: {unjudged[0]}")
        return verdicts

    def _compared(self, compute: Callable[[str | None], ArrayLike]) -> str:
        found = compute(self._torch_device)
        if not np.isfinite(found).all():
            raise ModelError("it gives no number")
        if self._device == "cpu":
            return "on cpu"
        gaps = np.subtract(found, compute(None))
        if (gap := np.linalg.norm(gaps.reshape(len(gaps), -1), axis=1).mean()) > _LEEWAY:
            raise ModelError(f"its results differ from the CPU's by {gap:.3f}")
        return f"on cuda; {gap:.3f} from the CPU's results, on average"


def _chances(logits: ArrayLike) -> ArrayLike:
    return 0.5 + 0.5 * np.tanh(np.divide(logits, 2))
