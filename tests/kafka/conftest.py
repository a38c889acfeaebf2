from contextlib import ExitStack

import pytest

from tests.kafka.deployment import Deployment


@pytest.fixture
def deploy(broker, tmp_path):
    with ExitStack() as stack:
        yield lambda *settings, **options: stack.enter_context(
            Deployment(broker.address, tmp_path, *settings, **options)
        )
