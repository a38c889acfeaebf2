"""Judges articles against their sources: one novelty, the policy's guards, and what is new."""

import logging
import math
from collections.abc import Sequence
from functools import cache
from itertools import islice

from newsift.classifier import policy
from newsift.classifier.alignment import Alignment
from newsift.classifier.comparison import Comparison, Judgement, Report
from newsift.classifier.explanation import (
    MOST_SHOWN,
    as_shown,
    changes_in,
    may_replace_a_fact,
    new_sentences_in,
    rewords_a_sentence,
)
from newsift.classifier.failures import FailureLog
from newsift.classifier.glance import plain_novelty
from newsift.classifier.model import MODELS
from newsift.classifier.reading import Reading, can_read, read
from newsift.classifier.scorer import Scorer
from newsift.config import Settings
from newsift.encoder.device import gpu_failures_named
from newsift.encoder.pending import Pending, Steps
from newsift.encoder.reader import shared_reader
from newsift.errors import DeviceError
from newsift.records import Article, FactChange
from newsift.text.analysis import Analyser
from newsift.text.language import has_word_data

_NO_EVIDENCE = "the articles like it are its publisher's other items, other occasions or in another language"
_REPORTS_KEPT = 2048

log = logging.getLogger(__name__)


class Judge:
    def __init__(self, settings: Settings, device: str, analyse: Analyser, *, on_torch: bool = False) -> None:
        """The models run on torch for `cuda`, and on ONNX Runtime for `cpu` unless `on_torch`."""
        torch_device = device if on_torch or device == "cuda" else None
        self._reader = shared_reader(torch_device)
        self._analyse = analyse
        self.reports: dict[int, Report] = {}
        self._early_exits = settings.early_exits
        self._glances = settings.early_exits and not settings.model
        self._chosen = self._reading = Scorer(
            settings.model or MODELS, settings.encoder_dir, torch_device, self._reader
        )
        if settings.model:
            self._chosen.try_out()
        if not self._chosen.manifest.reads:
            # A model that takes an article whole would hide one new fact among old words.
            self._reading = Scorer(MODELS, None, torch_device, self._reader)
        if device == "cuda":
            self._reading.score_sample(math.inf)  # a GPU that cannot run the models is refused at the start
        self._device = device
        self._failures = FailureLog(log, "A model failed, so doubtful articles are delivered")

    def report(self, article: Article) -> Report:
        """Every stage asks for those of the same few articles, so they are kept by identity for a while."""
        if (found := self.reports.get(id(article))) is None:
            if len(self.reports) >= _REPORTS_KEPT:
                self.reports.clear()
            found = self.reports[id(article)] = Report.of(article, self._analyse)
        return found

    def prepare(self, comparisons: Sequence[Comparison]) -> list[Pending[Judgement]]:
        """Begins to judge, and returns without waiting for the cross-encoder. Only a failed GPU raises."""
        return [Pending(self._failing_safely(self._judge(each))) for each in comparisons]

    def _failing_safely(self, steps: Steps[Judgement]) -> Steps[Judgement]:
        try:
            with gpu_failures_named(self._device):
                return (yield from steps)
        except DeviceError:
            raise
        except Exception as error:  # whatever went wrong, the article must not be lost
            self._failures.warn(error)
            return Judgement(1.0, True, f"a model failed ({type(error).__name__})")

    def _judge(self, comparison: Comparison) -> Steps[Judgement]:
        target, sources, threshold = comparison
        if not (evidence := policy.evidence_among(target, sources)):
            return self._explainable(Judgement(1.0, True, _NO_EVIDENCE), comparison, None, Reading())
        may_skip = self._glances and not policy.same_item_elsewhere(target, sources)
        if may_skip and (plain := plain_novelty(target, evidence, threshold)):
            return self._explainable(Judgement(plain, True), comparison, None, Reading())
        alignment = Alignment(target, evidence)
        sure_from = max(self._reading.manifest.sure_from, threshold) if self._early_exits else math.inf
        if self._early_exits and policy.has_other_ticker(alignment):
            sure_from = 0  # a guard delivers it, whatever a reading would find
        novelty, reading = yield from self._reading.score(alignment, sure_from)
        by_reading = novelty
        if self._chosen is not self._reading:
            novelty, _ = yield from self._chosen.score(alignment, sure_from)
        judgement = _decided(comparison, alignment, novelty, by_reading, reading)
        return self._explainable(judgement, comparison, alignment, reading)

    def _explainable(
        self, judgement: Judgement, comparison: Comparison, alignment: Alignment | None, reading: Reading
    ) -> Judgement:
        steps = self._failing_safely(self._explained(judgement, comparison, alignment, reading))
        return judgement._replace(explain=cache(lambda: Pending(steps).result()))  # channels share it

    def _explained(
        self, judgement: Judgement, comparison: Comparison, alignment: Alignment | None, reading: Reading
    ) -> Steps[Judgement]:
        """A publisher's own look-alike is no evidence, but it may hold the fact that this one replaces."""
        if alignment is None or len(alignment.sources) < len(comparison.sources):
            standing = policy.standing(comparison.target, comparison.sources)
            alignment = Alignment(comparison.target, standing)
        unread = not reading.openings and can_read(alignment)
        if unread and ((edited := rewords_a_sentence(alignment)) or may_replace_a_fact(alignment)):
            reading = yield from read(self._reader, alignment, openings_only=not edited)
        changes = _merged(judgement.changes, changes_in(alignment, reading, judgement.novelty))
        changes = [as_shown(each, reading, comparison.target.analysis.language) for each in changes]
        return judgement._replace(
            new_sentences=new_sentences_in(alignment, reading, changes), changes=changes
        )


def _decided(
    comparison: Comparison, alignment: Alignment, novelty: float, by_reading: float, reading: Reading
) -> Judgement:
    target, sources, threshold = comparison
    teller = reading.best[1] if reading.openings else alignment.sources[0]
    elsewhere = policy.same_item_elsewhere(target, sources)
    why = ""
    if not has_word_data(language := target.analysis.language):
        novelty = by_reading = float(not policy.is_near_copy(alignment))
        why = f"its language ({language}) has no word data, so only near copies are held back"
    if novelty >= threshold and not elsewhere:
        return Judgement(novelty, True, why, teller)
    if changes := list(islice(policy.changed_facts(alignment), MOST_SHOWN)):
        return Judgement(
            novelty, True, "it changes a figure, an identifier or a negation", teller, changes=changes
        )
    if elsewhere:
        return Judgement(0.0, False, "another feed has brought the same link and headline", elsewhere)
    if changes := list(islice(policy.returns(target, sources), MOST_SHOWN)):
        return Judgement(
            novelty, True, "it returns to a state that a later article had changed", teller, changes=changes
        )
    if by_reading >= threshold:
        return Judgement(novelty, True, "the shipped model finds news in one of its sentences", teller)
    return Judgement(novelty, False, "", teller)


def _merged(first: Sequence[FactChange], others: Sequence[FactChange]) -> list[FactChange]:
    shown = {change.now for change in first}
    return [*first, *(change for change in others if change.now not in shown)][:MOST_SHOWN]
