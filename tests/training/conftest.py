import pytest

from tests.training import samples


@pytest.fixture(autouse=True)
def away_from_any_settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def case_file(tmp_path_factory):
    return samples.write_lines(tmp_path_factory.mktemp("cases") / "cases.jsonl", samples.cases())
