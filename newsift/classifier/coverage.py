"""The nine columns of the variant `rdv-se-coverage`, which takes an article whole and reads no pair."""

from math import log1p

import numpy as np

from newsift.classifier.alignment import Alignment
from newsift.classifier.evidence import RARE_FROM, likest
from newsift.text.terms import FIGURE_BIT, Floats, weight_of


def coverage_columns(alignment: Alignment, cosines: Floats) -> Floats:
    """One row for each of the first sentences, given their cosines with the closest source sentences."""
    statements, known = alignment.target.statements[: len(cosines)], sorted(alignment.known_terms)
    length = len(alignment.target.analysis.layout.terms)
    rows = []
    for place, (statement, cosine) in enumerate(zip(statements, cosines, strict=True)):
        new = [term for term in statement.order if term not in alignment.known_terms]
        weight, alike = sum(map(weight_of, statement.order)), likest(new, known)
        rows.append(
            [
                (0.35 - sum(map(weight_of, new)) / max(weight, 1e-6)) * 4,
                (0.25 - sum(weight_of(term) * (1 - alike.get(term, 0)) for term in new) / max(weight, 1e-6))
                * 4,
                (cosine - 0.7) * 4,
                log1p(sum(weight_of(term) for term in new if weight_of(term) >= RARE_FROM) / 4),
                log1p(sum(weight_of(term) for term in new if term & FIGURE_BIT) / 2),
                log1p(weight) - 3,
                1 / (1 + place),
                place == 0 and bool(alignment.target.analysis.title),
                log1p(length) / 2 - 2,
            ]
        )
    return np.array(rows, np.float32)
