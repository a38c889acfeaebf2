from contextlib import ExitStack

import pytest

from newsift.stream.kafka import clients
from tests.kafka.deployment import Deployment


@pytest.fixture
def deploy(broker, tmp_path, monkeypatch):
    monkeypatch.setattr(clients, "POLL_MS", 50)  # workers in this process then stop sooner
    with ExitStack() as stack:
        yield lambda *settings, **options: stack.enter_context(
            Deployment(broker.address, tmp_path, *settings, **options)
        )


@pytest.fixture
def impatient(monkeypatch):
    """For connections that are meant to fail."""
    monkeypatch.setattr(clients, "_BOOTSTRAP_MS", 1000)
