"""A novelty model: its folder, and the rows that it reads."""

import math
from pathlib import Path

import msgspec
import numpy as np

from newsift.classifier.evidence import Overlap
from newsift.classifier.network import Network
from newsift.classifier.rdv import VARIANTS, relative_document_vector, sentence_cosines
from newsift.encoder.protocol import Encoder
from newsift.encoder.registry import STATIC
from newsift.encoder.static import static_vectors
from newsift.errors import ModelError
from newsift.records import Article
from newsift.text.analysis import Analysis
from newsift.text.terms import Floats

MODEL_FORMAT = 1
MANIFEST = "model.json"
WEIGHTS = "novelty"

_VECTOR_WIDTH = 32
_VECTOR_SCALE = 0.3


class Line(msgspec.Struct, frozen=True):
    """A logistic curve."""

    slope: float = 1.0
    intercept: float = 0.0

    def __call__(self, value: float) -> float:
        return 0.5 + 0.5 * math.tanh((self.slope * value + self.intercept) / 2)


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    format: int = MODEL_FORMAT
    variant: str = "rdv-se"
    encoder: str = STATIC
    encoder_revision: str = ""
    """The encoder's commit on the model hub, or the checksum of the model's own copy of it."""
    evidence: bool = True
    calibration: Line = Line()
    """From the CNN's logit to a probability."""
    early_exit: Line | None = None
    """From word coverage to a probability. Without it, the CNN judges every article."""

    def write(self, folder: Path) -> None:
        (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(self)) + b"\n")

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        path = folder / MANIFEST
        try:
            fields = msgspec.json.decode(path.read_bytes(), type=dict)
            if fields.get("format") != MODEL_FORMAT:
                raise ModelError(
                    f"{path} has model format {fields.get('format')}; this newsift reads {MODEL_FORMAT}"
                )
            manifest = msgspec.convert(fields, cls)
        except (OSError, msgspec.DecodeError) as error:
            raise ModelError(f"{folder} is not a model written by `newsift train`: {error}") from error
        if manifest.variant not in VARIANTS:
            raise ModelError(f"{path} names the unknown variant {manifest.variant!r}")
        return manifest


class RowBuilder:
    """Builds the CNN's input, for training and for judging alike. With no encoder it uses static vectors."""

    def __init__(self, manifest: Manifest, encoder: Encoder | None = None) -> None:
        self._variant = VARIANTS[manifest.variant]
        self._evidence = manifest.evidence
        self._encoder = encoder

    def __call__(self, overlap: Overlap) -> Floats:
        target, sources = self._vectors(overlap.target), [self._vectors(each) for each in overlap.sources]
        cosines = sentence_cosines(target, sources)
        if not self._evidence:
            return relative_document_vector(target, sources, self._variant, cosines)
        # Whole vectors let the CNN memorise events. Cut short and faint, they leave the evidence in charge.
        rdv = relative_document_vector(
            target[:, :_VECTOR_WIDTH],
            [source[:, :_VECTOR_WIDTH] for source in sources],
            self._variant._replace(normalised=True),
            cosines,
        )
        return np.concatenate([overlap.columns(cosines), rdv * np.float32(_VECTOR_SCALE)], axis=1)

    def _vectors(self, analysis: Analysis) -> Floats:
        if self._encoder is None:
            return static_vectors().of_sentences(analysis)
        return self._encoder.encode(analysis.sentences)


def try_out(network: Network, rows: RowBuilder, folder: Path) -> None:
    """A user's model that cannot work is refused at the start. Later, it would let every article through."""
    sample = Analysis(Article(title="The harbour has reopened"))
    try:
        network.logits([rows(Overlap(sample, [sample]))])
    except ModelError:
        raise
    except Exception as error:  # ONNX Runtime's errors share no base class
        raise ModelError(f"the weights in {folder} do not fit its encoder and variant: {error}") from error
