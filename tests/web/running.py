"""A publisher's feed on loopback, and real newsift processes to read it."""

import os
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from xml.sax.saxutils import escape


class _Feed(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.headers)
        if self.path.endswith(".svg"):
            self.send_response(200)
            self.send_header("Content-Type", "image/svg+xml")
            self.end_headers()
            self.wfile.write(b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
            return
        items = "".join(
            f"<item><guid>item-{number}</guid><title>{escape(title)}</title>"
            f"<description>{escape(text)}</description></item>"
            for number, (title, text) in enumerate(self.server.items)
        )
        self.send_response(200 if self.path == "/rss" else 404)
        self.send_header("Content-Type", "application/rss+xml; charset=utf-8")
        self.end_headers()
        self.wfile.write(f'<rss version="2.0"><channel><title>Wire</title>{items}</channel></rss>'.encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def publisher():
    """Append (title, text) to `items`. `settings` is TOML that polls it several times a second."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Feed) as server:
        server.items, server.requests = [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        url = f"{server.url}/rss"
        server.settings = f'\n[[feeds]]\nurl = "{url}"\ninterval_minutes = 0.005\nfirst_poll = "all"\n'
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def children(pid):
    """On Linux, whichever thread started them."""
    files = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(each) for file in files for each in file.read_text().split()]


@contextmanager
def running(command, environment=(), **options):
    arguments = list(map(str, command))
    with subprocess.Popen(
        arguments, env=os.environ | dict(environment), stdout=subprocess.DEVNULL, **options
    ) as process:
        try:
            yield process
        finally:
            process.kill()
