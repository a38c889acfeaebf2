from contextlib import closing

from newsift.stream.sending import notifications
from tests.sending.services import Chat
from tests.web.site import eventually, verdict


def test_a_failing_address_and_a_refused_verdict_are_on_the_problems_page(site, monkeypatch):
    def shown(*wanted):
        return all(each in " ".join(site.get("/problems").texts("main")) for each in wanted)

    monkeypatch.setattr(notifications, "QUIET_SECONDS", 0)
    with closing(Chat()) as chat:
        chat.answer = lambda body: (403, {})
        site.configure(
            channels={"sea": {"notify": [chat.ntfy]}}, web={"webhooks": {"sea": f"{chat.url}/s3cret"}}
        )
        site.add(verdict("Ferry <strike>", channel="sea"))
        eventually(lambda: shown("sea to its notify address 1 (ntfy) is failing", "HTTP 403"))
        eventually(lambda: shown("sea to its webhook was refused", "HTTP 400", "Ferry <strike>"))
        assert "s3cret" not in site.get("/problems").text
        chat.answer = lambda body: (200, {})
        eventually(lambda: not shown("is failing"))
        site.configure()
