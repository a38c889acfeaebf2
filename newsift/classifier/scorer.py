"""A novelty model at work: word evidence first, and the cross-encoder where that leaves doubt."""

import math
from pathlib import Path

import numpy as np

from newsift.classifier.alignment import Alignment
from newsift.classifier.comparison import Recalled, Report
from newsift.classifier.model import WEIGHTS, Manifest
from newsift.classifier.network import open_network
from newsift.classifier.reading import Reading, can_read, read
from newsift.classifier.rows import RowBuilder
from newsift.encoder.pending import Batcher, Pending, Steps, awaited
from newsift.encoder.reader import Reader
from newsift.encoder.registry import open_identified, recorded
from newsift.errors import ModelError
from newsift.records import Article
from newsift.text.analysis import Analyser
from newsift.text.terms import Floats

_SAMPLE = ("The harbour has reopened", "The harbour is closed")


class Scorer:
    def __init__(
        self, folder: Path, encoder_dir: Path | None, torch_device: str | None, reader: Reader
    ) -> None:
        self.manifest = Manifest.read(folder)
        encoder = recorded(self.manifest.encoder, self.manifest.encoder_revision, folder)
        self._folder = folder
        self._rows = RowBuilder(self.manifest, open_identified(encoder, encoder_dir, torch_device))
        network = open_network(folder / WEIGHTS, torch_device)
        self._network = Batcher[Floats, float](
            lambda cases: network.logits(cases).tolist(), eager=torch_device is None
        )
        self._reader = reader

    def score(self, alignment: Alignment, sure_from: float) -> Steps[tuple[float, Reading]]:
        """An article's novelty. One whose words alone reach `sure_from` is not read."""
        reading = Reading()
        if not self.manifest.reads:
            return (yield from self._novelty(self._rows(alignment), 0)), reading
        if alignment.is_excerpt:
            return 0.0, reading
        rows = self._rows(alignment)
        english = alignment.target.analysis.language == "en"
        shift = 0 if can_read(alignment) or alignment.is_edit else self.manifest.unread_shift
        novelty = yield from self._novelty(with_reading(rows, alignment, reading), shift)
        if novelty < sure_from and can_read(alignment):
            reading = yield from read(self._reader, alignment)
            shift = 0 if english or alignment.is_edit else self.manifest.glossed_shift
            novelty = yield from self._novelty(with_reading(rows, alignment, reading), shift)
        return novelty, reading

    def score_sample(self, sure_from: float) -> None:
        sample, source = (Report.of(Article(title=each), Analyser()) for each in _SAMPLE)
        Pending(self.score(Alignment(sample, [Recalled(source, 0.5, 0)]), sure_from)).result()

    def try_out(self) -> None:
        """A model that cannot work is refused at the start. Later, it would let every article through."""
        try:
            self.score_sample(0.0)
        except ModelError:
            raise
        except Exception as error:  # ONNX Runtime's errors share no base class
            raise ModelError(
                f"the weights in {self._folder} do not fit its encoder and variant: {error}"
            ) from error

    def _novelty(self, rows: Floats, shift: float) -> Steps[float]:
        (logit,) = yield from awaited([self._network.submit(rows)])
        if math.isnan(logit):
            raise ModelError(f"the weights in {self._folder} give no number")
        return self.manifest.calibration(logit + shift)


def with_reading(rows: Floats, alignment: Alignment, reading: Reading) -> Floats:
    return np.concatenate([reading.columns(alignment.lines), rows], axis=1)
