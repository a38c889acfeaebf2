"""Teaches the first look to foresee the judge, and sets how sure it must be. Run it after `judge`."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import GroupKFold
from sklearn.neural_network import MLPClassifier

from newsift.classifier import glance, policy
from newsift.classifier.alignment import Alignment
from newsift.classifier.model import MODELS
from newsift.classifier.scorer import Scorer
from newsift.config import Settings
from newsift.encoder.pending import Pending
from newsift.encoder.reader import Reader
from newsift.records import DEFAULT_CHANNEL
from newsift.text.analysis import Analyser
from newsift.text.terms import Floats
from newsift.training.cases import Case
from newsift.training.novelty_model import alignment_of
from recipes import judge_cases
from recipes.streams import stream_names, teaches_reader

_LONG_ARTICLES = ("timeline17", 800)
_WHOLE_ARTICLES, _INVENTIONS = 250, 1200
_THRESHOLD = Settings().channel(DEFAULT_CHANNEL).threshold
_HELD_BACK_LOST = 0.01

log = logging.getLogger(__name__)


class Foreseen(NamedTuple):
    event: str
    row: list[float]
    novelty: float
    """The judge's."""


def cases(data: Path) -> Iterator[Case]:
    for name in stream_names(data):
        if not teaches_reader(name):
            yield from judge_cases.from_stream(data, name)
    yield from judge_cases.from_archive(data, *_LONG_ARTICLES)
    yield from Random(0).sample(list(judge_cases.from_whole_articles(data)), _WHOLE_ARTICLES)
    yield from Random(0).sample(list(judge_cases.from_inventions(data)), _INVENTIONS)


def lessons(cases: Iterable[Case]) -> Iterator[Foreseen]:
    analyse, scorer = Analyser(), Scorer(MODELS, None, None, Reader())
    for case in cases:
        whole = alignment_of(case, analyse)
        target, sources = whole.target, policy.evidence_among(whole.target, whole.sources)
        if sources and glance.may_glance(target, sources):
            novelty, _ = Pending(scorer.score(Alignment(target, sources), scorer.manifest.sure_from)).result()
            yield Foreseen(case.event, glance.glance_at(target, sources), novelty)


def fitted(rows: Floats, novelties: Floats) -> list[Floats]:
    """Each row stands twice, as news and as a repeat, weighted by its novelty."""
    mean, spread = rows.mean(0), rows.std(0)
    network = MLPClassifier((32,), alpha=0.05, learning_rate_init=3e-3, tol=1e-3, random_state=0).fit(
        np.tile((rows - mean) / spread, (2, 1)),
        np.repeat([1, 0], len(rows)),
        sample_weight=np.concatenate([novelties, 1 - novelties]),
    )
    (hidden, output), (hidden_bias, output_bias) = network.coefs_, network.intercepts_
    return [hidden / spread[:, None], hidden_bias - mean / spread @ hidden, output[:, 0], output_bias[0]]


def save(taught: Sequence[Foreseen]) -> Floats:
    """Returns which lessons a network that never saw their event lets through."""
    events, rows, novelties = (np.array(each) for each in zip(*taught, strict=True))
    logits = np.zeros(len(rows))
    for seen, aside in GroupKFold(3).split(rows, groups=events):
        logits[aside] = glance.logits(fitted(rows[seen], novelties[seen]), rows[aside])
    cut = np.quantile(logits[novelties < _THRESHOLD], 1 - _HELD_BACK_LOST)
    margin = np.exp(cut) * (1 - _THRESHOLD) / _THRESHOLD
    log.info("A glance settles %.0f%% of %d cases", 100 * np.mean(logits > cut), len(rows))
    np.savez(glance.FILE, *(np.asarray(each, np.float32) for each in [*fitted(rows, novelties), margin]))
    return logits > cut


def build(data: Path) -> None:
    save(list(lessons(cases(data))))
