import pytest

from newsift.index import vectors
from newsift.index.inverted import Shape


@pytest.fixture
def small_tiers(monkeypatch):
    """A few hundred articles then go through every kind of index."""
    monkeypatch.setattr(vectors, "SHAPES", {100: Shape(2**12, 1200), 400: Shape(2**14, 2000)})
    monkeypatch.setattr(vectors, "RANKED_WHOLE", 30)


@pytest.fixture(autouse=True)
def words_alone(monkeypatch):
    """These tests are about recall, and the cross-encoder would take most of their time."""
    monkeypatch.setattr("newsift.classifier.reading.LANGUAGES", ())
