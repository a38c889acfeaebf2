"""Turns cases into what the novelty CNN learns from, and saves the result."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from newsift.classifier.alignment import Alignment
from newsift.classifier.cnn import Cnn
from newsift.classifier.comparison import Report, Source
from newsift.classifier.model import WEIGHTS, Manifest
from newsift.classifier.reading import Reading, can_read, read
from newsift.classifier.rows import RowBuilder
from newsift.classifier.scorer import with_reading
from newsift.encoder.pending import Pending
from newsift.encoder.reader import Reader
from newsift.index.outline import Comparer, outline_of
from newsift.text.analysis import Analyser
from newsift.training.cases import Case
from newsift.training.fit import Example

_compare = Comparer()


def examples_of(cases: Sequence[Case], rows: RowBuilder, reader: Reader | None = None) -> list[Example]:
    """With a `reader`, a case is learnt both read and unread, since the words alone may deliver an article.

    An event with many cases counts for more than one with few, but not in proportion.
    """
    analyse, sizes, examples = Analyser(), Counter(case.event for case in cases), []
    for case in cases:
        alignment = alignment_of(case, analyse)
        forms = [rows(alignment)]
        if reader:
            readings = [Reading()]
            if can_read(alignment):
                readings.append(Pending(read(reader, alignment)).result())
            forms = [with_reading(forms[0], alignment, reading) for reading in readings]
        examples += [Example(each, case.novel, case.event, sizes[case.event] ** -0.5) for each in forms]
    return examples


def paper_examples(cases: Sequence[Case], rows: RowBuilder) -> list[Example]:
    """The paper weighs every case alike."""
    return [example._replace(weight=1.0) for example in examples_of(cases, rows)]


def alignment_of(case: Case, analyse: Analyser) -> Alignment:
    """The sources count as delivered in their order."""
    target, reports = Report.of(case.article, analyse), [Report.of(each, analyse) for each in case.sources]
    similarities = _compare(
        outline_of(target.analysis), [outline_of(each.analysis) for each in reports]
    ).tolist()
    sources = map(Source, reports, similarities, range(len(reports)))
    return Alignment(target, sorted(sources, key=lambda each: (-each.similarity, -each.seq)))


def save_model(network: Cnn, manifest: Manifest, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    network.save(folder / WEIGHTS)
    manifest.write(folder)
