import pytest

from newsift.index import flat, memory


@pytest.fixture
def small_segments(monkeypatch):
    """A few hundred articles then go through every kind of segment."""
    monkeypatch.setattr(flat.Flat, "shortlist", 32)
    monkeypatch.setattr(memory, "ON_CPU", small := flat.ON_CPU._replace(flat_size=100, merged_size=400))
    return small


@pytest.fixture(autouse=True)
def words_alone(monkeypatch):
    """These tests are about recall, and the cross-encoder would take most of their time."""
    monkeypatch.setattr("newsift.classifier.reading.LANGUAGES", ())
