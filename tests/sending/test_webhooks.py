import hmac
import json
import threading
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from newsift.config import Settings
from newsift.store.positions import Positions
from newsift.stream.sending import sender
from newsift.stream.sending.progress import troubles
from tests.feeds.support import Site, item, rss
from tests.support import free_port, newsift
from tests.web.site import eventually, verdict


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        status = self.server.answers.get(json.loads(body)["article"]["title"], 204)
        self.server.requests.append((status, self.path, self.headers, body))
        self.send_response(status)
        self.server.times.append(time.time())
        for name, value in self.server.headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def receiver():
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.requests, server.times, server.answers = [], [], {}
        server.headers = {"Location": "/elsewhere"}
        server.url = f"http://127.0.0.1:{server.server_port}/hook-key"
        server.accepted = lambda: [
            json.loads(r[3])["article"]["title"] for r in server.requests if r[0] == 204
        ]
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


def sending(store, **webhooks):
    store.settings = Settings(channels={"default": {}, "other": {}}, web={"webhooks": webhooks})
    return sender.sending(store, store.folder, once=True)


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


@pytest.mark.parametrize("status", [307, 401, 404, 503])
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


@pytest.mark.parametrize("status", [400, 413, 422])
def test_a_verdict_that_is_refused_is_set_aside_visibly(store, receiver, status, caplog):
    receiver.answers["B"] = status
    with sending(store, default=receiver.url) as missed:
        refused = store.add(verdict("B"), verdict("C"))
    with sending(store, default=receiver.url) as missed_later:
        pass
    assert (receiver.accepted(), len(receiver.requests), missed_later) == (["C"], 2, [])
    ((_, trouble),) = troubles(store.settings, Positions(store.database))
    assert [(each.verdict, each.cause) for each in trouble.set_aside] == [(refused.id, f"HTTP {status}")]
    assert refused.id in caplog.text and "set aside" in missed[0]


def test_a_short_retry_after_is_waited_out_and_a_long_one_outlasts_a_restart(store, receiver):
    receiver.answers["A"], receiver.headers = 429, {"Retry-After": "1"}
    with sending(store, default=receiver.url):
        store.add(verdict("A"))
        eventually(lambda: receiver.times)
        receiver.answers = {"B": 503}
    assert receiver.accepted() == ["A"] and receiver.times[1] - receiver.times[0] >= 1
    receiver.headers = {"Retry-After": "3600"}
    for title in "BC":
        with sending(store, default=receiver.url) as missed:
            store.add(verdict(title))
    assert (len(receiver.requests), "HTTP 503" in missed[0]) == (3, True)


def test_a_cursor_stored_by_the_first_release_is_carried_on(store, receiver):
    store.add(verdict("Sent"), verdict("Waiting"))
    Positions(store.database).put({"webhook/default": b"1"})
    with sending(store, default=receiver.url):
        pass
    assert receiver.accepted() == ["Waiting"]


def test_run_once_sends_to_all_and_exits_with_1_if_one_missed_something(tmp_path, receiver, chat):
    receiver.answers["Ferry strike"] = 400
    settings = f'[web.webhooks]\ndefault = "{receiver.url}"\n[channels.default]\nnotify = ["{chat.ntfy}"]'
    (tmp_path / "newsift.toml").write_text(settings)
    with closing(Site()) as site:
        feed = site.serve("/f", rss(item("Chess final"), item("Ferry strike")))
        result = newsift("run", "--once", "--feed", feed, cwd=tmp_path)
    assert (result.returncode, receiver.accepted()) == (1, ["Chess final"])
    assert "default to its webhook: 1 refused" in result.stderr and "s3cret" not in result.stderr
    assert chat.messages == ["2 new articles\nFerry strike\nVell Post\n\nChess final\nVell Post"]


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
