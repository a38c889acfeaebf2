"""A novelty model at work: word evidence first, and the cross-encoder where that leaves doubt."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from newsift.classifier.alignment import Alignment
from newsift.classifier.comparison import Report, Source
from newsift.classifier.model import WEIGHTS, Manifest
from newsift.classifier.network import open_network
from newsift.classifier.reading import Reading, can_read, read
from newsift.classifier.rows import RowBuilder
from newsift.encoder.reader import Reader
from newsift.encoder.registry import open_identified, recorded
from newsift.errors import ModelError
from newsift.records import Article
from newsift.text.analysis import Analyser
from newsift.text.terms import Floats


class Scorer:
    def __init__(
        self, folder: Path, encoder_dir: Path | None, torch_device: str | None, reader: Reader
    ) -> None:
        self.manifest = Manifest.read(folder)
        encoder = recorded(self.manifest.encoder, self.manifest.encoder_revision, folder)
        self._folder = folder
        self._rows = RowBuilder(self.manifest, open_identified(encoder, encoder_dir, torch_device))
        self._network = open_network(folder / WEIGHTS, torch_device)
        self._reader = reader

    def score(
        self, alignments: Sequence[Alignment], sure_from: Sequence[float]
    ) -> list[tuple[float, Reading]]:
        """Each article's novelty. One whose words alone reach its `sure_from` is not read."""
        rows, readings = list(map(self._rows, alignments)), [Reading() for _ in alignments]
        if not self.manifest.reads:
            return list(zip(self._novelties(rows, alignments), readings, strict=True))

        def novelties(places: Sequence[int]) -> list[float]:
            return self._novelties(
                [with_reading(rows[at], alignments[at], readings[at]) for at in places],
                [alignments[at] for at in places],
            )

        found = [
            0.0 if each.is_excerpt else novelty
            for novelty, each in zip(novelties(range(len(rows))), alignments, strict=True)
        ]
        doubtful = [
            at
            for at, each in enumerate(alignments)
            if not each.is_excerpt and found[at] < sure_from[at] and can_read(each)
        ]
        for at, reading in zip(
            doubtful, read(self._reader, [alignments[at] for at in doubtful]), strict=True
        ):
            readings[at] = reading
        for at, novelty in zip(doubtful, novelties(doubtful), strict=True):
            found[at] = novelty
        return list(zip(found, readings, strict=True))

    def try_out(self) -> None:
        """A model that cannot work is refused at the start. Later, it would let every article through."""
        sample = Report.of(Article(title="The harbour has reopened"), Analyser())
        try:
            self.score([Alignment(sample, [Source(sample, 1.0, 0)])], [0.0])
        except ModelError:
            raise
        except Exception as error:  # ONNX Runtime's errors share no base class
            raise ModelError(
                f"the weights in {self._folder} do not fit its encoder and variant: {error}"
            ) from error

    def _novelties(self, cases: Sequence[Floats], alignments: Sequence[Alignment]) -> list[float]:
        logits = self._network.logits(cases) if cases else np.zeros(0)
        if np.isnan(logits).any():
            raise ModelError(f"the weights in {self._folder} give no number")
        shifts = [0 if can_read(each) or each.is_edit else self.manifest.unread_shift for each in alignments]
        return list(map(self.manifest.calibration, (logits + shifts).tolist()))


def with_reading(rows: Floats, alignment: Alignment, reading: Reading) -> Floats:
    return np.concatenate([reading.columns(alignment.lines), rows], axis=1)
