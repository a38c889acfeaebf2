import pytest

from newsift import Topic
from tests.relevance.samples import OIL, OTHER


@pytest.fixture(scope="session")
def oil():
    return Topic.train(relevant=OIL, other=OTHER)


@pytest.fixture
def saved(oil, tmp_path):
    path = tmp_path / "oil.json"
    oil.save(path)
    return path
