"""A novelty model: its folder, and what it says of itself."""

import math
from pathlib import Path

import msgspec

from newsift.classifier.rdv import VARIANTS
from newsift.encoder.registry import STATIC
from newsift.errors import ModelError

MODELS = Path(__file__).with_name("models")
MODEL_FORMAT = 2
MANIFEST = "model.json"
WEIGHTS = "novelty"


class Logistic(msgspec.Struct, frozen=True):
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
    reads: bool = False
    """Whether its rows hold the cross-encoder's answers. If not, it takes an article only as a whole."""
    calibration: Logistic = Logistic()
    """From the CNN's logit to `novelty`."""
    unread_shift: float = 0.0
    """Added to the logit in a language that the cross-encoder cannot read, which puts it at the same risk.

    Not for an edit, where only reading tells a development from a rewording.
    """
    glossed_shift: float = 0.0
    """The same for an article that it has read word by word."""
    sure_from: float = 1.0
    """An article whose words alone give it this novelty is delivered unread."""

    def with_calibration_folded_in(self) -> "Manifest":
        """For a CNN whose last layer applies the calibration itself."""
        slope = self.calibration.slope
        shifts = {"unread_shift": slope * self.unread_shift, "glossed_shift": slope * self.glossed_shift}
        return msgspec.structs.replace(self, calibration=Logistic(), **shifts)

    def write(self, folder: Path) -> None:
        (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(self)) + b"\n")

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        path = folder / MANIFEST
        try:
            fields = msgspec.json.decode(path.read_bytes(), type=dict)
            if fields.get("format") not in range(1, MODEL_FORMAT + 1):
                raise ModelError(
                    f"{path} has model format {fields.get('format')}; this newsift reads up to {MODEL_FORMAT}"
                )
            manifest = msgspec.convert(fields, cls)
        except (OSError, msgspec.DecodeError) as error:
            raise ModelError(f"{folder} is not a model written by `newsift train`: {error}") from error
        if manifest.variant not in VARIANTS:
            raise ModelError(f"{path} names the unknown variant {manifest.variant!r}")
        return manifest
