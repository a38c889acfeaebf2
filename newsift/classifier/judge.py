"""Judges articles against their sources: cheap evidence first, the CNN for doubt, then the facts."""

import logging
import time
from collections.abc import Sequence
from pathlib import Path

from newsift.classifier.comparison import Comparison, Judgement
from newsift.classifier.evidence import Overlap
from newsift.classifier.facts.checker import FactChecker
from newsift.classifier.facts.claims import with_evident
from newsift.classifier.facts.contradictions import contradictions
from newsift.classifier.facts.reading import Reading
from newsift.classifier.model import WEIGHTS, Manifest, RowBuilder, try_out
from newsift.classifier.network import Network, open_network
from newsift.classifier.thesaurus import MODELS
from newsift.classifier.triage import plain_novelty, too_long, triage
from newsift.config import Settings
from newsift.encoder.registry import MINILM, open_encoder, open_identified, recorded
from newsift.records import FactChange
from newsift.text.analysis import Analysis

_MAY_SHARE_SENTENCES = 0.6
_SAME_STORY_UNJUDGED = 0.5
_NO_CLOSE_SOURCE = "no delivered article is close enough to have told it"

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

    def contradictions(self, target: Analysis, source: Analysis) -> list[FactChange]:
        """Where the two cannot both be current. If that cannot be told, they are taken to differ."""
        overlap = Overlap(target, [source])
        try:
            if not too_long(overlap):
                return contradictions(Reading(overlap))
        except Exception as error:
            self._warn(error)
        return [FactChange(source.sentences[0], target.sentences[0])]

    def same_event(self, comparison: Comparison) -> int | None:
        return triage([comparison])[0].event

    def judge(self, comparisons: Sequence[Comparison]) -> list[Judgement]:
        try:
            return self._judge(comparisons)
        except Exception as error:  # whatever went wrong, the article must not be lost
            if len(comparisons) > 1:
                return [self.judge([each])[0] for each in comparisons]
            self._warn(error)
            story = 0 if comparisons[0].similarities[0] >= _SAME_STORY_UNJUDGED else None
            return [Judgement(1.0, story, [], [], f"a model failed ({type(error).__name__})")]

    def _warn(self, error: Exception) -> None:
        if time.monotonic() >= self._quiet_until:
            self._quiet_until = time.monotonic() + 60
            log.warning("A model failed, so doubtful articles are delivered: %s", error)

    def _judge(self, comparisons: Sequence[Comparison]) -> list[Judgement]:
        found = triage(comparisons)
        readings = [Reading(each.overlap) for each in found]
        novelties: dict[int, float] = {}
        doubts: dict[int, str] = {}
        for at, (comparison, each) in enumerate(zip(comparisons, found, strict=True)):
            if (
                self._early_exit
                and (novelty := plain_novelty(comparison, each, self._early_exit)) is not None
            ):
                novelties[at] = novelty
            elif too_long(each.overlap):
                novelties[at], doubts[at] = 1.0, "it is too long to judge whole"
        read = [at for at in range(len(comparisons)) if at not in novelties]
        if read:
            logits = self._network.logits([self._rows(found[at].overlap)[readings[at].news] for at in read])
            novelties.update(zip(read, map(self._manifest.calibration, logits.tolist()), strict=True))
        repeats = [at for at, each in enumerate(comparisons) if novelties[at] < each.threshold]
        doubts.update({at: _NO_CLOSE_SOURCE for at in repeats if not found[at].supported})
        repeats = [at for at in repeats if at not in doubts]
        facts = dict(zip(repeats, self._facts.new_facts([readings[at] for at in repeats]), strict=True))
        judgements = []
        for at, (reading, (event, *_)) in enumerate(zip(readings, found, strict=True)):
            changes = facts.get(at, [])
            worth_showing = event is not None and (changes or at not in facts)
            if (
                worth_showing
                and at not in doubts
                and (changes or comparisons[at].similarities[0] >= _MAY_SHARE_SENTENCES)
            ):
                changes = with_evident(reading, changes)
            shown = reading.new_sentences(changes) if worth_showing else []
            judgements.append(Judgement(novelties[at], event, shown, changes, doubts.get(at, "")))
        return judgements
