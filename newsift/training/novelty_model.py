"""Trains the novelty CNN and calibrates it."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from newsift.classifier.cnn import Cnn
from newsift.classifier.evidence import Overlap
from newsift.classifier.facts.reading import Reading
from newsift.classifier.model import WEIGHTS, Line, Manifest, RowBuilder
from newsift.classifier.network import Network
from newsift.text.analysis import Analyser
from newsift.training.cases import Case
from newsift.training.fit import Example


def examples_of(cases: Sequence[Case], rows: RowBuilder) -> list[Example]:
    """An event with many cases counts for more than one with few, but not in proportion."""
    analyse, sizes = Analyser(), Counter(case.event for case in cases)
    readings = (Reading(overlap_of(case, analyse)) for case in cases)
    return [
        Example(rows(reading.overlap)[reading.news], case.novel, case.event, sizes[case.event] ** -0.5)
        for case, reading in zip(cases, readings, strict=True)
    ]


def overlap_of(case: Case, analyse: Analyser) -> Overlap:
    return Overlap(analyse(case.article), [analyse(source) for source in case.sources])


def fit_line(values: Sequence[float], examples: Sequence[Example]) -> Line:
    weights = np.array([each.weight for each in examples])
    model = LogisticRegression(C=1e3).fit(
        np.reshape(values, (-1, 1)), [each.label >= 0.5 for each in examples], weights / weights.mean()
    )
    return Line(round(float(model.coef_[0, 0]), 4), round(float(model.intercept_[0]), 4))


def calibrated(network: Network, cases: Sequence[Case], examples: Sequence[Example]) -> Manifest:
    """People's labels set what a probability means. They are too few to train the CNN on."""
    analyse = Analyser()
    return Manifest(
        calibration=fit_line(network.logits([each.rows for each in examples]).tolist(), examples),
        early_exit=fit_line([overlap_of(case, analyse).coverage for case in cases], examples),
    )


def save_model(network: Cnn, manifest: Manifest, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    network.save(folder / WEIGHTS)
    manifest.write(folder)
