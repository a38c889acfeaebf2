"""Relative document vectors (Jo et al. 2020): one row for each sentence of the target."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from newsift.encoder.protocol import unit_rows
from newsift.text.terms import Floats


class Variant(NamedTuple):
    contrasts: bool
    """Whether a row holds `|a - b|` and `a * b` (equations 5 and 6) or not (equation 7)."""
    document: Literal["none", "selected", "all"]
    """What `d` sums: nothing, the selected source (equations 3 and 4), or every source."""
    normalised: bool = False

    @property
    def parts(self) -> int:
        return 2 + 2 * self.contrasts + (self.document != "none")


VARIANTS = {
    "rdv-cnn": Variant(True, "none"),
    "rdv-s": Variant(True, "selected"),
    "rdv-se": Variant(False, "selected"),
    "rdv-n": Variant(True, "all"),
    "rdv-ne": Variant(False, "all"),
    "rdv-nn": Variant(True, "all", normalised=True),
}


def sentence_cosines(target: Floats, sources: Sequence[Floats]) -> Floats:
    """Equation 2, for every target sentence and every sentence of every source."""
    return unit_rows(target) @ unit_rows(np.concatenate(sources)).T


def relative_document_vector(
    target: Floats, sources: Sequence[Floats], variant: Variant, cosines: Floats | None = None
) -> Floats:
    """`target` and each source hold one vector for each sentence."""
    if cosines is None:
        cosines = sentence_cosines(target, sources)
    nearest = np.concatenate(sources)[cosines.argmax(1)]
    parts = [target, nearest]
    if variant.contrasts:
        parts += [np.abs(target - nearest), target * nearest]
    if variant.document != "none":
        documents = np.array([source.sum(0) for source in sources])
        if variant.document == "selected":
            starts = np.add.accumulate([0, *map(len, sources[:-1])])
            chosen = np.add.reduceat(cosines, starts, axis=1).argmax(1)
        else:
            documents, chosen = documents.sum(0, keepdims=True), np.zeros(len(target), np.intp)
        parts.append((unit_rows(documents) if variant.normalised else documents)[chosen])
    return np.concatenate(parts, axis=1)
