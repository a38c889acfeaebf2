"""Turns cases into what the novelty CNN learns from, and saves the result."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from newsift.classifier.alignment import Alignment
from newsift.classifier.cnn import Cnn
from newsift.classifier.comparison import Recalled, Report
from newsift.classifier.model import WEIGHTS, Manifest
from newsift.classifier.reading import Reading, can_read, read
from newsift.classifier.rows import RowBuilder
from newsift.classifier.scorer import with_reading
from newsift.encoder.pending import Pending
from newsift.encoder.protocol import Encoder
from newsift.encoder.reader import shared_reader
from newsift.index.outline import Comparer, outline_of
from newsift.text.analysis import Analyser
from newsift.training.cases import Case
from newsift.training.fit import Example

_compare = Comparer()


def examples_of(
    cases: Sequence[Case], model: Manifest, encoder: Encoder | None, gpu: str | None
) -> list[Example]:
    """A model that reads learns each case both read and unread, since words alone may deliver an article."""
    analyse, rows, examples = Analyser(), RowBuilder(model, encoder), []
    sizes = Counter(case.event for case in cases)
    for case in cases:
        alignment = alignment_of(case, analyse)
        forms = [rows(alignment)]
        if model.reads:
            readings = [Reading()]
            if can_read(alignment):
                readings.append(Pending(read(shared_reader(gpu), alignment)).result())
            forms = [with_reading(forms[0], alignment, reading) for reading in readings]
        # A large event counts for more than a small one, but only in the paper's models in proportion.
        weight = sizes[case.event] ** -0.5 if model.evidence else 1.0
        examples += [Example(each, case.novel, case.event, weight) for each in forms]
    return examples


def alignment_of(case: Case, analyse: Analyser) -> Alignment:
    """The sources count as delivered in their order."""
    target, reports = Report.of(case.article, analyse), [Report.of(each, analyse) for each in case.sources]
    outlines = [outline_of(each.analysis) for each in reports]
    similarities = _compare(outline_of(target.analysis), outlines).tolist()
    sources = map(Recalled, reports, similarities, range(len(reports)))
    return Alignment(target, sorted(sources, key=lambda each: (-each.similarity, -each.seq)))


def save_model(network: Cnn, manifest: Manifest, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    network.save(folder / WEIGHTS)
    manifest.write(folder)
