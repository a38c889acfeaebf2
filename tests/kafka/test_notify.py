from contextlib import closing

from newsift.stream.kafka import topics
from tests.kafka.deployment import wait_until
from tests.sending.services import Chat
from tests.web.site import verdict


def test_serve_notifies_of_what_it_could_not_send_before_it_was_killed(deploy, tmp_path):
    with closing(Chat()) as chat:
        chat.answer = lambda body: (503, {})
        kafka = deploy(f'[channels.default]\nnotify = ["{chat.ntfy}"]').init()
        serve = ("serve", "--state", tmp_path / "pages", "--listen", "127.0.0.1:0")
        verdicts = [verdict("Ferry strike"), verdict("Held", kind="redundant"), verdict("Chess final")]
        kafka.send(*(each.to_json() for each in verdicts), topic=topics.VERDICTS)
        first = kafka.start(*serve)
        assert first.wait_for("notification failed", seconds=120)["error"] == "HTTP 503"
        first.kill()
        first.wait()
        chat.answer = lambda body: (200, {})
        kafka.start(*serve)
        wait_until(lambda: chat.messages, 120)
    assert chat.messages == ["2 new articles\nFerry strike\n\nChess final"]
    assert "s3cret" not in first.log.read_text()
