"""A state folder filled with made-up verdicts, and a client for the server that shows it."""

import http.client
import time
from itertools import count
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

from selectolax.lexbor import LexborHTMLParser

from newsift.config import Settings
from newsift.config.watch import SettingsWatcher
from newsift.records import Article, Source, Verdict
from newsift.store.database import Database
from newsift.store.verdicts import VerdictLog

_numbers = count()


def verdict(title, text="", *, channel="default", kind="new", after=None, article=(), **fields):
    """`after` is the verdict whose story it joins."""
    name = f"v{next(_numbers)}"
    defaults = {"deliver": kind in ("new", "update"), "novelty": 0.5, "reason": f"It is {kind}."}
    if after:
        channel = after.channel
        defaults["sources"] = [
            Source(after.article.id, after.article.title, after.article.url, 0.8, after.id)
        ]
    return Verdict(
        id=name,
        channel=channel,
        article=Article(id=name, title=title, text=text, **dict(article)),
        kind=kind,
        **{"story": after.story if after else name} | defaults | fields,
    )


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    def texts(self, selector):
        return [" ".join(node.text().split()) for node in LexborHTMLParser(self.text).css(selector)]

    def link(self, selector):
        node = LexborHTMLParser(self.text).css_first(selector)
        return node.attributes["href"] if node else None

    def form(self, words):
        """The action and the fields of the first form whose button says this."""
        forms = LexborHTMLParser(self.text).css("form[method=post]")
        form = next(each for each in forms if each.text().strip() == words)
        fields = {each.attributes["name"]: each.attributes["value"] for each in form.css("input")}
        return form.attributes["action"], fields


def get(url, headers=(), method="GET", body=None):
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc, timeout=60)
    try:
        connection.request(method, url.partition(parts.netloc)[2], body, headers=dict(headers))
        response = connection.getresponse()
        return Reply(response.status, response.headers, response.read())
    finally:
        connection.close()


def post(url, fields, headers=()):
    return get(
        url, {"Content-Type": "application/x-www-form-urlencoded", **dict(headers)}, "POST", urlencode(fields)
    )


def press(site_url, path, words):
    """Presses a page's button, and returns the page that it leads to."""
    action, fields = get(site_url + path).form(words)
    reply = post(site_url + action, fields)
    assert reply.status == 303, reply.text
    return get(site_url + reply.headers["Location"])


def reported(title, outlets, **fields):
    """A story's first report, and a repeat of it from each further outlet."""
    first = verdict(title, article={"url": "https://o0.example/"}, **fields)
    repeats = ({"url": f"https://o{number}.example/"} for number in range(1, outlets))
    return [first, *(verdict(title, kind="redundant", after=first, article=each) for each in repeats)]


def eventually(check, seconds=60, pause=0.05):
    """The first true value that `check` returns."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            if result := check():
                return result
        except ConnectionError:
            pass
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)


def unchanging(**settings):
    return SettingsWatcher(lambda: Settings(**settings), [])


class Store:
    def __init__(self, folder):
        self.folder = folder
        self.settings = Settings()
        self.database = Database(folder, judging=True)
        self.url = None
        self.refusal = ""

    @property
    def current(self):
        """With `refusal`, this lets it stand in for a `SettingsWatcher`."""
        return self.settings

    def add(self, *verdicts, days_ago=0):
        log, now = VerdictLog(self.database), time.time() - days_ago * 86400
        last = log.last_seq()
        log.append((each, now) for each in verdicts)
        self.database.sql.execute("UPDATE verdicts SET stored = ? WHERE seq > ?", (now, last))
        return verdicts[0]

    def get(self, path, headers=(), method="GET"):
        return get(self.url + path, headers, method)

    def close(self):
        self.database.close()
