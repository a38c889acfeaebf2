"""Judges articles against their sources: cheap evidence first, the CNN for doubt, then the facts."""

import logging
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from newsift.classifier.comparison import Comparison, Judgement
from newsift.classifier.evidence import Overlap
from newsift.classifier.fact_checker import FactChecker
from newsift.classifier.facts import Reading, contradictions
from newsift.classifier.model import WEIGHTS, Manifest, RowBuilder, try_out
from newsift.classifier.network import Network, open_network
from newsift.classifier.stories import pair_features, same_event_logits
from newsift.classifier.thesaurus import MODELS
from newsift.config import Settings
from newsift.encoder.registry import MINILM, open_encoder, open_identified, recorded
from newsift.records import FactChange

MAX_SENTENCES = 600
"""Comparing sentences costs the product of their numbers, so a longer article is delivered unjudged."""
MAX_SOURCE_SENTENCES = 4000
_SAME_EVENT = 0.0
_OTHER_EVENT = -2.0
_SHORT = 50

log = logging.getLogger(__name__)


class Judge:
    def __init__(self, settings: Settings, device: str, *, on_torch: bool = False) -> None:
        """The models run on torch for `cuda`, and on ONNX Runtime for `cpu` unless `on_torch`."""
        torch_device = device if on_torch or device == "cuda" else None
        folder: Path = settings.model or MODELS
        self._manifest = Manifest.read(folder)
        self._early_exit = self._manifest.early_exit if settings.early_exits else None
        encoder = recorded(self._manifest.encoder, self._manifest.encoder_revision, folder)
        self._rows = RowBuilder(self._manifest, open_identified(encoder, settings.encoder_dir, torch_device))
        self._network: Network = open_network(folder / WEIGHTS, torch_device)
        if settings.model:
            try_out(self._network, self._rows, folder)
        self._facts = FactChecker(open_encoder(MINILM, settings.encoder_dir, torch_device), torch_device)
        self._quiet_until = 0.0

    contradictions = staticmethod(contradictions)

    def same_event(self, comparison: Comparison) -> int | None:
        return self._closest_event(comparison)[0]

    def judge(self, comparisons: Sequence[Comparison]) -> list[Judgement]:
        try:
            return self._judge(comparisons)
        except Exception as error:  # whatever went wrong, the article must not be lost
            if len(comparisons) > 1:
                return [self.judge([each])[0] for each in comparisons]
            if time.monotonic() >= self._quiet_until:
                self._quiet_until = time.monotonic() + 60
                log.warning("A model failed, so doubtful articles are delivered: %s", error)
            return [
                Judgement(
                    1.0, self.same_event(comparisons[0]), [], [], f"a model failed ({type(error).__name__})"
                )
            ]

    def _judge(self, comparisons: Sequence[Comparison]) -> list[Judgement]:
        judgements: dict[int, Judgement] = {}
        doubtful: dict[int, tuple[Reading, int | None]] = {}
        for at, comparison in enumerate(comparisons):
            event, likelihood = self._closest_event(comparison)
            reading = Reading(Overlap(comparison.target, comparison.sources))
            if (novelty := self._plainly_novel(comparison, reading.overlap, likelihood)) is not None:
                judgements[at] = _novel(novelty, event, reading, [])
            elif _too_long(comparison):
                judgements[at] = _novel(1.0, event, reading, [])._replace(
                    doubt="it is too long to judge whole"
                )
            else:
                doubtful[at] = reading, event
        if doubtful:
            readings = [reading for reading, _ in doubtful.values()]
            logits = self._network.logits([self._rows(each.overlap)[each.news] for each in readings]).tolist()
            novelties = dict(zip(doubtful, map(self._manifest.calibration, logits), strict=True))
            held = [at for at in doubtful if novelties[at] < comparisons[at].threshold]
            found = dict(zip(held, self._facts.new_facts([doubtful[at][0] for at in held]), strict=True))
            for at, (reading, event) in doubtful.items():
                if at in found:
                    judgements[at] = Judgement(
                        novelties[at], event, [each.now for each in found[at]], found[at]
                    )
                else:
                    changes = [] if event is None else self._facts.evident_changes(reading)
                    judgements[at] = _novel(novelties[at], event, reading, changes)
        return [judgements[at] for at in range(len(comparisons))]

    def _closest_event(self, comparison: Comparison) -> tuple[int | None, float]:
        pairs = zip(comparison.sources, comparison.similarities, strict=True)
        logits = same_event_logits([pair_features(comparison.target, *pair) for pair in pairs]).tolist()
        best = max(logits)
        return logits.index(best) if best >= _SAME_EVENT else None, best

    def _plainly_novel(self, comparison: Comparison, overlap: Overlap, same_event: float) -> float | None:
        """An early exit only ever delivers."""
        if self._early_exit is None:
            return None
        if same_event < _OTHER_EVENT:
            limit = 0.7
        elif len(comparison.target.bag.terms) < _SHORT or comparison.similarities[0] > 0.6:
            limit = 0.15  # a few other words, or some furniture, make a short repeat look new
        else:
            limit = 0.5
        if overlap.coverage >= limit:
            return None
        novelty = self._early_exit(overlap.coverage)
        if same_event < _OTHER_EVENT:
            novelty = 1 - (1 - novelty) / (1 + float(np.exp(-same_event)))
        return novelty if novelty >= comparison.threshold else None


def _too_long(comparison: Comparison) -> bool:
    sources = sum(len(source.sentences) for source in comparison.sources)
    count = len(comparison.target.sentences)
    return count > MAX_SENTENCES or count * sources > MAX_SENTENCES * MAX_SOURCE_SENTENCES


def _novel(novelty: float, event: int | None, reading: Reading, changes: list[FactChange]) -> Judgement:
    if event is None:
        return Judgement(novelty, None, [], [])
    return Judgement(novelty, event, reading.new_sentences(changes), changes)
