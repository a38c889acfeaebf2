from contextlib import closing

import pytest

from tests.sending.services import Chat, Mailbox
from tests.web.site import Store


@pytest.fixture
def store(tmp_path):
    with closing(Store(tmp_path / "state")) as store:
        yield store


@pytest.fixture
def chat(monkeypatch):
    from apprise.plugins.base import NotifyBase
    from apprise.plugins.discord import NotifyDiscord
    from apprise.plugins.slack import NotifySlack
    from apprise.plugins.telegram import NotifyTelegram

    with closing(Chat()) as server:
        monkeypatch.setattr(NotifySlack, "webhook_url", f"{server.url}/slack")
        monkeypatch.setattr(NotifyDiscord, "notify_url", f"{server.url}/discord")
        monkeypatch.setattr(NotifyTelegram, "notify_url", f"{server.url}/telegram/bot")
        monkeypatch.setattr(NotifyBase, "throttle", lambda *arguments, **options: None)
        # Should Apprise move one of those addresses, its request still ends here.
        monkeypatch.setenv("https_proxy", server.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        assert server.broken == []


@pytest.fixture
def mailbox():
    with closing(Mailbox()) as server:
        yield server
