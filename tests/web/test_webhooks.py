import hmac
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from newsift.config import Settings
from newsift.stream.webhooks import sending_webhooks
from tests.support import free_port
from tests.web.site import eventually, verdict


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        status = self.server.answers.get(json.loads(body)["article"]["title"], 204)
        self.server.requests.append((status, self.path, self.headers, body))
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def receiver():
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.requests, server.answers = [], {}
        server.url = f"http://127.0.0.1:{server.server_port}/hook-key"
        server.accepted = lambda: [
            json.loads(r[3])["article"]["title"] for r in server.requests if r[0] == 204
        ]
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


def sending(store, **webhooks):
    store.settings = Settings(channels={"default": {}, "other": {}}, web={"webhooks": webhooks})
    return sending_webhooks(lambda: store.settings, store.folder, finish_seconds=30)


def test_delivered_verdicts_are_posted_in_order_and_signed(store, receiver):
    store.add(verdict("Before the webhook"))
    with sending(store, default={"url": receiver.url, "secret": "key"}):
        first = store.add(
            verdict("A"), verdict("Held", kind="redundant"), verdict("X", channel="other"), verdict("B")
        )
    assert receiver.accepted() == ["A", "B"]
    _, _, headers, body = receiver.requests[0]
    assert (body, headers["Idempotency-Key"]) == (first.to_json(), first.id)
    assert headers["X-Newsift-Signature"] == "sha256=" + hmac.new(b"key", body, "sha256").hexdigest()


@pytest.mark.parametrize("status", [307, 400, 503])
def test_a_failure_is_retried_across_restarts_and_nothing_is_skipped(store, receiver, status):
    receiver.answers["B"] = status
    with sending(store, default=receiver.url):
        store.add(verdict("A"), verdict("B"), verdict("C"))
    store.add(verdict("While stopped"))
    assert receiver.accepted() == ["A"]
    receiver.answers.clear()
    with sending(store, default=receiver.url):
        pass
    assert receiver.accepted() == ["A", "B", "C", "While stopped"]
    assert {path for _, path, _, _ in receiver.requests} == {"/hook-key"}


def test_a_dead_webhook_holds_up_no_other_and_its_url_is_not_logged(store, receiver, caplog):
    receiver.answers["A"] = 500
    with sending(store, default=receiver.url, other=f"http://me:pw@127.0.0.1:{free_port()}/hook-key"):
        store.add(verdict("X", channel="other"), verdict("A"))
        eventually(lambda: receiver.requests)
        receiver.answers.clear()
        eventually(lambda: receiver.accepted() == ["A"])
    assert "ClientConnectorError" in caplog.text and "HTTP 500" in caplog.text
    assert "hook-key" not in caplog.text + repr(store.settings)


def test_a_webhook_added_while_running_gets_what_follows(store, receiver, caplog):
    with sending(store):
        store.settings = Settings(web={"webhooks": {"default": receiver.url, "mistyped": receiver.url}})
        store.add(verdict("A"))
        eventually(lambda: receiver.accepted() == ["A"])
    assert caplog.text.count("not in the settings") == 1
