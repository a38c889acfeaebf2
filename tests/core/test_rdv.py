"""Equations 2 to 7 of Jo et al., on an example worked by hand."""

import numpy as np
import pytest

from newsift.classifier.rdv import VARIANTS, relative_document_vector, sentence_cosines

TARGET = np.array([[2, 0], [0, 1]], np.float32)
SOURCES = [np.array([[1, 0], [0, 2]], np.float32), np.array([[4, 3], [12, -5]], np.float32)]


def test_cosines():
    expected = [[1, 0, 4 / 5, 12 / 13], [0, 1, 3 / 5, -5 / 13]]
    assert sentence_cosines(TARGET, SOURCES) == pytest.approx(np.array(expected))


def test_rdv_se():
    # For the first sentence, source 1 has the best match, but source 2 the highest sum: 1.72 against 1.
    expected = [[2, 0, 1, 0, 16, -2], [0, 1, 0, 2, 1, 2]]
    assert relative_document_vector(TARGET, SOURCES, VARIANTS["rdv-se"]).tolist() == expected


@pytest.mark.parametrize(
    ("name", "rest"),
    [
        ("rdv-cnn", [1, 0, 2, 0]),
        ("rdv-s", [1, 0, 2, 0, 16, -2]),
        ("rdv-n", [1, 0, 2, 0, 17, 0]),
        ("rdv-ne", [17, 0]),
        ("rdv-nn", [1, 0, 2, 0, 1, 0]),
    ],
)
def test_the_other_variants(name, rest):
    assert relative_document_vector(TARGET, SOURCES, VARIANTS[name])[0].tolist() == [2, 0, 1, 0, *rest]
