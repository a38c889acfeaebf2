"""Trains the novelty CNN, and sets what its `novelty` means."""

import logging
import math
import pickle
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from newsift.classifier import policy, reading
from newsift.classifier.alignment import Alignment
from newsift.classifier.cnn import Cnn
from newsift.classifier.model import Logistic, Manifest
from newsift.classifier.rows import RowBuilder
from newsift.classifier.scorer import with_reading
from newsift.config import Settings
from newsift.encoder.pending import Pending
from newsift.encoder.reader import Reader
from newsift.records import DEFAULT_CHANNEL
from newsift.text.analysis import Analyser
from newsift.text.terms import Floats
from newsift.training.cases import Case
from newsift.training.fit import Example, Schedule, fit
from newsift.training.novelty_model import alignment_of, save_model
from recipes import judge_cases
from recipes.corpora import fold_of, is_kept_from_reader, records
from recipes.streams import is_english, stream_names, teaches_reader
from recipes.tolls import late_tolls

FOLDS = 3
_SCHEDULE = Schedule(epochs=6, learning_rate=2e-3, batch_size=128, weight_decay=2.0, anneal=True)
_COSTS = {
    "streams": (1.0, 6.0),
    "edits": (1.0, 11.0),
    "invented": (1.0, 1.5),
    "tap-dlnd": (1.0, 1.0),
    "whole": (3.0, 2.5),
    "corrections": (5.0, 6.0),
    "edit-added": (1.0, 4.5),
    "edit-sentence": (1.5, 6.0),
    "edit-mixed": (1.5, 5.0),
    "edit-headline": (1.0, 3.0),
    "follow-up": (1.0, 3.0),
    "toll": (4.0, 6.0),
    "development": (16.0, 4.0),
}
"""Of delivering a repeat, and of hiding news: by the kind of a case, or else by its origin."""
_UNREAD_AND_READ = {
    "streams": (1.0, 5.0),
    "edits": (0.7, 2.0),
    "invented": (0.4, 2.0),
    "tap-dlnd": (1.0, 2.0),
    "whole": (4.0, 5.0),
    "corrections": (0.5, 2.0),
}
"""How much each form of a case counts. Few real items can be shown read, and they matter most."""
_UNREAD, _READ = range(2)
_CORRECTION_COPIES = 150
"""A heavy weight would not do: Adam scales a rare large step down."""
_SOFT_COVERAGE = reading.COLUMNS + 1
_THRESHOLD = Settings().channel(DEFAULT_CHANNEL).threshold
_UPDATES_HIDDEN = {_READ: 0.025, _UNREAD: 0.012}
"""The words alone are used in languages that were never measured, so they stay further from the limit."""
_NEW_HIDDEN = 0.0025
_REPEATS_LOST_UNREAD = 0.01

log = logging.getLogger(__name__)


class Shown(NamedTuple):
    origin: str
    case: Case
    unread: Floats
    read: Floats | None
    """None where the cross-encoder has trained on the case, or does not know its language."""
    guarded: bool


def items_of(
    origin: str, cases: Iterable[Case], reader: Reader, is_unseen: Callable[[Case], bool]
) -> Iterator[Shown]:
    analyse, build_rows = Analyser(), RowBuilder(Manifest(reads=True))
    for case in cases:
        whole = alignment_of(case, analyse)
        if sources := policy.evidence_among(whole.target, whole.sources):
            alignment = Alignment(whole.target, sources)
            if origin == "whole" and alignment.is_edit:
                continue  # coverage says nothing about an edit
            rows, read = build_rows(alignment), None
            if is_unseen(case) and reading.can_read(alignment):
                read = with_reading(rows, alignment, Pending(reading.read(reader, alignment)).result())
            guarded = any(policy.changed_facts(alignment)) or any(policy.returns(whole.target, whole.sources))
            yield Shown(origin, case, with_reading(rows, alignment, reading.Reading()), read, guarded)


def all_items(data: Path, work: Path, reader: Reader) -> list[Shown]:
    """Each part is kept in `work`, so that a stopped run goes on where it was."""

    def part(
        name: str, origin: str, cases: Callable[[], Iterable[Case]], is_unseen: Callable[[Case], bool]
    ) -> list[Shown]:
        if not (path := work / f"items-{name}.pickle").exists():
            log.info("Reading %s", name)
            path.write_bytes(pickle.dumps(list(items_of(origin, cases(), reader, is_unseen))))
        return list(pickle.loads(path.read_bytes()))

    found = part("invented", "invented", lambda: judge_cases.from_inventions(data), lambda case: True)
    found += part("mixed", "invented", lambda: judge_cases.from_mixed_edits(data), lambda case: True)
    found += part("tolls", "invented", lambda: late_tolls(200), lambda case: True)
    found += part("whole", "whole", lambda: judge_cases.from_whole_articles(data), lambda case: True)
    found += part("corrections", "corrections", judge_cases.from_corrections, lambda case: True)
    found += part("tap-dlnd", "tap-dlnd", lambda: judge_cases.from_tap_dlnd(data), lambda case: True)
    found += part(
        "edits", "edits", lambda: judge_cases.from_edits(data), lambda case: is_kept_from_reader(case.event)
    )
    for name in stream_names(data):
        found += part(
            name,
            "streams",
            lambda name=name: judge_cases.from_stream(data, name),
            lambda case: not teaches_reader(case.event),
        )
    return found


def fold(item_event: str, data_streams: Sequence[str]) -> int:
    """Streams are dealt out in turn: they are too few to leave to a hash."""
    return (
        data_streams.index(item_event) if item_event in data_streams else fold_of(f"fold {item_event}", FOLDS)
    ) % FOLDS


def train(items: Sequence[Shown], without: slice = slice(0)) -> Cnn:
    """`without` names columns to leave out, for the ablation."""
    examples, teacher = [], _by_coverage([item for item in items if item.origin == "tap-dlnd"])
    for item in items:
        news = teacher(item) if item.origin == "whole" else float(item.case.novel)
        of_delivering, of_hiding = _COSTS.get(item.case.kind, _COSTS[item.origin])
        of_hiding *= news
        weight = of_hiding + of_delivering * (1 - news)
        for rows, factor in zip((item.unread, item.read), _UNREAD_AND_READ[item.origin], strict=True):
            if rows is not None:
                rows = rows.copy()
                rows[:, without] = 0
                copies = _CORRECTION_COPIES if item.origin == "corrections" else 1
                examples += [Example(rows, of_hiding / weight, item.case.event, weight * factor)] * copies
    network = fit(examples, _SCHEDULE, 0)
    with torch.no_grad():
        for convolution in network.convolutions:
            convolution.weight[:, without] = 0
    return network


def _by_coverage(labelled: Sequence[Shown]) -> Callable[[Shown], float]:
    """TAP-DLND is too small to train a CNN on, so a curve fitted to it labels other whole articles."""

    def coverage(item: Shown) -> float:
        return float(item.unread[:, _SOFT_COVERAGE].mean())

    curve = LogisticRegression(C=1e3).fit(
        [[coverage(each)] for each in labelled], [each.case.novel for each in labelled]
    )
    line = Logistic(curve.coef_[0, 0], curve.intercept_[0])
    return lambda item: line(coverage(item))


def cross_validated(items: Sequence[Shown], without: slice = slice(0)) -> tuple[list[Cnn], Floats]:
    """A network for each fold, and each item's logits, unread and read, from the one that never saw it."""
    streams = sorted(
        {item.case.event for item in items if item.origin == "streams"},
        key=lambda name: (teaches_reader(name), is_english(name), name),
    )
    folds = np.array([fold(item.case.event, streams) for item in items])
    networks, logits = [], np.zeros((len(items), 2), np.float32)
    for number in range(FOLDS):
        networks.append(
            train([item for item, own in zip(items, folds, strict=True) if own != number], without)
        )
        aside = [item for item, own in zip(items, folds, strict=True) if own == number]
        logits[folds == number, _UNREAD] = networks[-1].logits([item.unread for item in aside])
        logits[folds == number, _READ] = networks[-1].logits(
            [item.unread if item.read is None else item.read for item in aside]
        )
    return networks, logits


def calibrated(items: Sequence[Shown], logits: Floats, totals: dict[bool, Counter[str]]) -> Manifest:
    """Puts the default threshold where streams that no model has seen reach their limits of risk."""

    def kinds(english: bool) -> NDArray[np.str_]:
        return np.array(
            [
                item.case.kind
                if _sets_threshold(item.case.event, english) and item.origin == "streams" and not item.guarded
                else ""
                for item in items
            ]
        )

    def cut(english: bool, form: int = _READ) -> float:
        own, limits = kinds(english), {"update": _UPDATES_HIDDEN[form], "new": _NEW_HIDDEN}
        return float(
            min(
                _about_rank(logits[own == kind, form], share * totals[english][kind])
                for kind, share in limits.items()
            )
        )

    line = Logistic(1.0, round(math.log(_THRESHOLD / (1 - _THRESHOLD)) - cut(True), 3))
    held = logits[(kinds(True) == "repeat") & (logits[:, _READ] < cut(True)), _UNREAD]
    sure_from = line(float(np.quantile(held, 1 - _REPEATS_LOST_UNREAD))) if len(held) else 1.0
    return Manifest(
        reads=True,
        calibration=line,
        unread_shift=round(cut(True) - cut(False, _UNREAD), 3),
        glossed_shift=round(cut(True) - cut(False), 3),
        sure_from=math.ceil(sure_from * 1000) / 1000,
    )


def _about_rank(logits: Floats, rank: float) -> float:
    """The mean of the ranks around it, since a single one jumps with one doubtful label."""
    return float(np.sort(logits)[int(0.6 * rank) : int(1.4 * rank) + 1].mean())


def label_counts(data: Path) -> dict[bool, Counter[str]]:
    """For English and for the other languages, with the items that had no source."""
    return {
        english: Counter(
            row["label"]
            for name in stream_names(data)
            if _sets_threshold(name, english)
            for row in records(data, f"streams/train/{name}")
        )
        for english in (True, False)
    }


def _sets_threshold(stream: str, english: bool) -> bool:
    return is_english(stream) == english and not teaches_reader(stream)


def build_into(
    folder: Path, items: Sequence[Shown], totals: dict[bool, Counter[str]], without: slice = slice(0)
) -> None:
    """The model, and in `fold-N` beside it those that have not seen fold N, to measure with."""
    networks, logits = cross_validated(items, without)
    manifest = calibrated(items, logits, totals)
    for number, network in enumerate(networks):
        save_model(network, manifest, folder / f"fold-{number}")
    np.save(folder / "logits.npy", logits)
    save_model(train(items, without), manifest, folder)
