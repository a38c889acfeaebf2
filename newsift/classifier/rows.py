"""The CNN's input, for training and for judging alike: one row for each sentence."""

import numpy as np

from newsift.classifier.alignment import Alignment
from newsift.classifier.coverage import coverage_columns
from newsift.classifier.evidence import word_evidence
from newsift.classifier.model import Manifest
from newsift.classifier.rdv import VARIANTS, relative_document_vector, sentence_cosines
from newsift.encoder.protocol import Encoder
from newsift.encoder.static import sentence_vectors
from newsift.text.analysis import Analysis
from newsift.text.terms import Floats

VECTOR_WIDTH = 32
_VECTOR_SCALE = 0.3
_MOST_SENTENCES = 600
"""For a model that takes an article whole. Comparing sentences costs the product of their numbers."""


class RowBuilder:
    """With no encoder it uses static vectors. A model that reads gets the cross-encoder's columns later."""

    def __init__(self, manifest: Manifest, encoder: Encoder | None = None) -> None:
        self._manifest = manifest
        self._variant = VARIANTS[manifest.variant]
        self._encoder = encoder

    def __call__(self, alignment: Alignment) -> Floats:
        rows = self._rows(alignment)
        if self._manifest.reads:
            return rows
        is_news = [each.furniture <= 0 for each in alignment.target.statements[: len(rows)]]
        return rows[is_news] if any(is_news) else rows

    def _rows(self, alignment: Alignment) -> Floats:
        reads = self._manifest.reads
        places = [line.place for line in alignment.lines] if reads else slice(_MOST_SENTENCES)
        target = self._vectors(alignment.target.analysis)[places]
        sources = [self._vectors(each.report.analysis) for each in alignment.sources]
        cosines = sentence_cosines(target, sources)
        if not self._manifest.evidence:
            return relative_document_vector(target, sources, self._variant, cosines)
        # Whole vectors let the CNN memorise events. Cut short and faint, they leave the evidence in charge.
        rdv = relative_document_vector(
            target[:, :VECTOR_WIDTH],
            [source[:, :VECTOR_WIDTH] for source in sources],
            self._variant._replace(normalised=True),
            cosines,
        )
        columns = word_evidence(alignment) if reads else coverage_columns(alignment, cosines.max(1))
        return np.concatenate([columns, rdv * np.float32(_VECTOR_SCALE)], axis=1)

    def _vectors(self, analysis: Analysis) -> Floats:
        if self._encoder is None:
            return sentence_vectors(analysis)
        return self._encoder.encode(analysis.sentences)
