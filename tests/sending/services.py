"""Loopback stand-ins that refuse what the real services' documentation says that they refuse."""

import html
import json
import re
import threading
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller

from tests.support import free_port

MENTION = r"@(everyone|here|channel)|<[@!#]"
MARKDOWN = r"\*\S.*\*|(?<!\w)_\S.*_(?!\w)|~\S.*~|`|\|\|.*\|\||\]\(|(?m:^(#|>|-) )|:[a-z_]+:"


def slack(payload):
    attachments = payload.get("attachments", [])
    blocks = [block for each in attachments for block in each.get("blocks", [])]
    texts = [each[name] for each in [payload, *attachments] for name in ("title", "text") if each.get(name)]
    for block in blocks:
        if limit := {"header": 150, "section": 3000}.get(block["type"]):
            assert 0 < len(block["text"]["text"]) <= limit, "invalid_blocks"
            texts.append(block["text"]["text"])
    assert texts, "no_text"
    text = "\n".join(texts)
    assert len(text) <= 40_000 and not re.search(rf"[<>]|&(?!amp;|lt;|gt;)|{MENTION}|{MARKDOWN}", text)
    return html.unescape(text)


def discord(payload):
    text = payload.get("content", "")
    assert 0 < len(text.encode("utf-16-le")) // 2 <= 2000, "Must be 2000 or fewer in length"
    assert not re.search(f"{MENTION}|{MARKDOWN}", text)
    return text


def telegram(payload):
    assert payload["chat_id"] and payload["parse_mode"] == "HTML"
    text = re.sub(r"(?s)<b>(.*?)</b>", r"\1", payload["text"], count=1)
    assert not re.search(r"[<>]|&(?!(amp|lt|gt|quot|#\d+|#x[0-9a-f]+);)", text), "can't parse entities"
    assert not re.search(r"(?<![\w/])@\w{4}", text)
    assert 0 < len(html.unescape(text)) <= 4096, "message is too long"
    return html.unescape(text)


def ntfy(payload):
    assert re.fullmatch(r"[-\w]{1,64}", payload["topic"]) and len(payload["message"].encode()) <= 4096
    return f"{payload.get('title', '')}\n{payload['message']}".strip()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body, server = self.rfile.read(int(self.headers["Content-Length"])), self.server
        rules = {"slack": slack, "discord": discord, "telegram": telegram}.get(self.path.split("/")[1], ntfy)
        status, headers = server.answer(body)
        server.tries += 1
        try:
            text = rules(json.loads(body))
            server.messages += [text] * (status == 200)
        except (AssertionError, KeyError, ValueError) as error:
            status = 400
            server.broken.append(f"{error!r} in {body[:300]!r}")
        answer = b"ok" if rules is slack else b'{"ok": true}'
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(answer)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *arguments):
        pass


class Chat(ThreadingHTTPServer):
    """`messages` are as a person would read them. `broken` are those that broke a service's rules."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.messages, self.broken, self.tries = [], [], 0
        self.answer = lambda body: (200, {})
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.ntfy = f"ntfy://127.0.0.1:{self.server_port}/s3cret-topic?mode=private"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class Mailbox:
    """A real SMTP server."""

    def __init__(self):
        self.mails, self.answer = [], "250 OK"
        self._server = Controller(self, hostname="127.0.0.1", port=free_port())
        self._server.start()
        self.address = f"mailto://127.0.0.1:{self._server.port}?from=newsift@vell.example&to=ann@vell.example&smtp=127.0.0.1"

    async def handle_DATA(self, server, session, envelope):
        if self.answer.startswith("2"):
            self.mails.append(
                (envelope.rcpt_tos, message_from_bytes(envelope.content, policy=policy.default))
            )
        return self.answer

    def close(self):
        self._server.stop()
