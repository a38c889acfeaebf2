"""A news site on loopback, whose JSON feeds a test adds to."""

import json
from collections import Counter, defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread


def crawl_every(seconds):
    intervals = "".join(f"{bound}interval_minutes = {seconds / 60}\n" for bound in ("", "min_", "max_"))
    return f'[crawl]\nfirst_poll = "all"\n{intervals}'


QUICK_CRAWL = crawl_every(0.6)


class Site(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.items = defaultdict(list)
        self.requests = Counter()

    def __enter__(self):
        Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Crawlers get killed in the middle of a request."""

    def url(self, feed):
        return f"http://127.0.0.1:{self.server_port}/{feed}.json"

    def publish(self, feed, article):
        """Returns the article's URL."""
        url = f"http://127.0.0.1:{self.server_port}/articles/{article['id']}"
        item = {"id": url, "url": url, "title": article.get("title"), "content_text": article.get("text")}
        self.items[f"/{feed}.json"].insert(0, item)
        return url


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if not self.path.endswith(".json"):
            return self.send_error(404)
        self.server.requests[self.path] += 1
        items = list(self.server.items[self.path])
        body = json.dumps({"version": "https://jsonfeed.org/version/1.1", "title": "Wire", "items": items})
        self.send_response(200)
        self.send_header("Content-Type", "application/feed+json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass
