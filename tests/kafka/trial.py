"""Articles in 8 channels go through all three workers while things break, and the verdicts are counted."""

import json
import random
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise

from newsift import NoveltyFilter
from newsift.fields import as_article
from newsift.filter.novelty_filter import in_batches
from newsift.stream.embedded import Pipeline
from newsift.stream.kafka import topics
from tests.kafka.deployment import PATIENCE, Deployment, wait_until
from tests.kafka.faults import Faults
from tests.kafka.site import Site, crawl_every
from tests.support import corpus, json_lines

CHANNELS = 8
_CRAWLED_SHARE = 0.1
_PUBLISHING_SECONDS = 2.0


def short_articles(data, count):
    """As long as a feed's items. Whole ones would spend the trial's time on judging."""
    return [each | {"text": each["text"][:240]} for each in corpus(data, "reuters21578", count)]


def run_trial(brokers, folder, articles, rounds, seed, *, session_timeout, poll_seconds, progress=None):
    """`rounds` is a list of lists of faults. Those of one round happen at once."""
    with Site() as one, Site() as other:
        sites = [(one, other)[number % 2] for number in range(CHANNELS)]
        urls = [site.url(number) for number, site in enumerate(sites)]
        channels = "".join(f'[channels.c{n}]\nfeeds = ["{url}"]\n' for n, url in enumerate(urls))
        settings = f"feeds = {json.dumps(urls)}\n{crawl_every(poll_seconds)}\n{channels}"
        with Deployment(
            ",".join(broker.address for broker in brokers),
            folder,
            settings + "[channels.default]\nenabled = false",
            partitions=4,
            session_timeout=session_timeout,
            replication=len(brokers),
        ) as kafka:
            assert kafka.run("init", "--wait", PATIENCE).exit_code == 0
            faults = Faults(kafka, brokers, random.Random(seed))
            publisher = _Publisher(kafka, sites, random.Random(seed))
            with _subscriber(kafka) as received:
                _break_while_publishing(faults, publisher, articles, rounds, progress)
                kafka.eventually(publisher.all_judged)
                faults.stop_workers()
                found = kafka.eventually(lambda: _count(kafka, publisher.urls, received))
            return found | {"faults inside a transaction": faults.in_transaction}


def _break_while_publishing(faults, publisher, articles, rounds, progress):
    cuts = [len(articles) * at // (len(rounds) + 1) for at in range(len(rounds) + 2)]
    first, *shares = (articles[start:end] for start, end in pairwise(cuts))
    publisher.publish(first)
    with ThreadPoolExecutor() as pool:
        for together, share in zip(rounds, shares, strict=True):
            faults.wait_for_workers()
            began, publishing = time.monotonic(), pool.submit(publisher.publish, share)
            time.sleep(0.3)
            for each in [pool.submit(faults.cause, fault, publishing.result) for fault in together]:
                each.result()
            publishing.result()
            if progress:
                progress(together, time.monotonic() - began)
    faults.wait_for_workers()


class _Publisher:
    def __init__(self, kafka, sites, chance):
        self.urls = []
        self._kafka = kafka
        self._sites = sites
        self._chance = chance

    def publish(self, articles):
        sent = []
        for article in articles:
            number = self._chance.randrange(CHANNELS)
            site = self._sites[number]
            if self._chance.random() < _CRAWLED_SHARE:
                url = site.publish(number, article)
            else:
                url = f"urn:wire:{article['id']}"
                value = json.dumps(article | {"feed": site.url(number), "url": url}).encode()
                sent.append(self._kafka.producer.send(self._kafka.prefix + topics.ARTICLES, value))
            self.urls.append(url)
            time.sleep(_PUBLISHING_SECONDS / len(articles))
        for each in sent:
            each.get(PATIENCE)

    def all_judged(self):
        kafka = self._kafka
        return (
            kafka.drained()
            and {each.get("url") for each in kafka.values(topics.ARTICLES)} >= set(self.urls)
            and kafka.drained()
        )


@contextmanager
def _subscriber(kafka):
    """kcat follows `novel-documents` throughout, so it would show a verdict that was later taken back."""
    file = kafka.folder / "received.jsonl"
    options = ["-X", "isolation.level=read_committed", "-X", "reconnect.backoff.max.ms=500"]
    command = ["kcat", "-CquE", "-b", kafka.address, "-t", kafka.prefix + topics.NOVEL, *options]
    with (
        file.open("wb") as output,
        subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL) as kcat,
    ):

        def received(expected):
            wait_until(lambda: file.read_bytes().count(b"\n") >= expected, PATIENCE)
            return json_lines(file.read_text())

        try:
            yield received
        finally:
            kcat.kill()


def _count(kafka, urls, received):
    scored = [each["arrival"]["article"] for each in kafka.values(topics.SCORED)]
    verdicts, novel = kafka.values(topics.VERDICTS), kafka.values(topics.NOVEL)
    expected = _as_filter_judges(scored, kafka.settings)
    published = Counter(urls)
    judged = Counter(each["article"]["url"] for each in verdicts)
    delivered = _by_id(each for each in verdicts if each["deliver"])
    return {
        "articles": published.total(),
        "channels": len({each["channel"] for each in verdicts}),
        "lost": (published - judged).total(),
        "twice": (judged - published).total(),
        "scored twice": len(scored) - published.total(),
        "novel-documents complete": _by_id(novel) == delivered,
        "subscriber got the same": _by_id(received(len(delivered))) == delivered,
        "same as filter": _agreement(verdicts, expected, ("kind", "deliver", "story")),
        "same sources too": _agreement(verdicts, expected, ("kind", "deliver", "story", "sources")),
        "kinds": Counter(each["kind"] for each in verdicts),
    }


def _by_id(verdicts):
    return sorted(verdicts, key=lambda verdict: verdict["id"])


def _as_filter_judges(articles, settings):
    verdicts = []
    with NoveltyFilter(config=settings) as novelty_filter:
        pipeline = Pipeline(novelty_filter, verdicts.extend)
        for batch in in_batches(map(as_article, articles)):
            pipeline.process(batch)
    return {verdict.id: json.loads(verdict.to_json()) for verdict in verdicts}


def _agreement(verdicts, expected, fields):
    def essence(verdict):
        named = verdict | {"sources": [source["verdict"] for source in verdict["sources"]]}
        return [named[field] for field in fields]

    known = [each for each in verdicts if each["id"] in expected]
    return sum(essence(each) == essence(expected[each["id"]]) for each in known) / len(expected)
