import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def missing(what):
    """CI must have every real part; elsewhere the test is left out, and says why."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is missing")


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("NEWSIFT_DATA", ROOT.parent / "shared" / "data")).resolve()
    if not folder.is_dir():
        missing(f"the data folder {folder} (NEWSIFT_DATA)")
    return folder


@pytest.fixture(scope="session")
def program():
    """Finds a program on PATH."""
    return lambda name: shutil.which(name) or missing(name)


@pytest.fixture(scope="session")
def broker(tmp_path_factory, program):
    """One for the whole run: a fixture imported into two folders would start twice."""
    from tests.kafka.broker import Broker

    for name in ("java", "mvn", "openssl"):
        program(name)
    started = Broker(tmp_path_factory.mktemp("broker"))
    started.prepare_for_tests()
    with started:
        yield started
