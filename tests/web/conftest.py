from contextlib import closing
from itertools import count
from unittest.mock import patch
from urllib.parse import quote

import pytest

from newsift.config import Settings
from newsift.stream.sending.sender import sending
from newsift.web import server
from tests.web.site import Store, eventually

_marks = count(1)


@pytest.fixture
def store(tmp_path):
    with closing(Store(tmp_path / "state")) as made:
        yield made


@pytest.fixture(scope="session")
def _served(tmp_path_factory):
    with (
        closing(Store(tmp_path_factory.mktemp("site"))) as made,
        patch.object(server, "BULLETIN_SECONDS", 0.2),
        server.serve(made, made.folder, "0") as url,
        sending(made, made.folder),
    ):
        made.url = url
        yield made


@pytest.fixture
def site(_served):
    """An empty store with its server. `site.configure(...)` returns once the server has the settings."""

    def configure(**settings):
        mark = 30 + next(_marks) / 1000
        _served.settings = Settings(**settings, keep_verdicts_days=mark)
        token = settings.get("web", {}).get("token", "")
        eventually(lambda: f"last {mark:g} days" in _served.get(f"/search?token={quote(token)}").text)
        _served.configured = bool(settings)

    _served.configure = configure
    _served.database.sql.executescript("DELETE FROM verdicts; DELETE FROM positions;")
    for file in [*_served.folder.glob("*.json*"), *_served.folder.glob("requests/*")]:
        file.unlink()
    if getattr(_served, "configured", False):
        configure()
    return _served
