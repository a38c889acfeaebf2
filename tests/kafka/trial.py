"""Articles in 8 channels go through all three workers while things break, and the verdicts are counted."""

import json
import random
import shutil
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import cycle, islice

from kafka.errors import KafkaError

from newsift.stream.kafka import topics
from tests.kafka.deployment import Deployment, wait_until
from tests.kafka.site import QUICK_CRAWL, Site
from tests.support import json_lines, newsift

CHANNELS = 8
FAULTS = (
    "kill novelty", "kill relevance", "pause novelty", "kill crawl", "join and leave", "restart broker",
    "wipe state", "pause relevance", "pause crawl",
)  # fmt: skip
_CRAWLED_SHARE = 0.1
_PUBLISHING_SECONDS = 2.0
_PATIENCE = 300


def run_trial(broker, folder, articles, faults, seed, session_timeout=3):
    with Site() as one, Site() as other:
        sites = [(one, other)[number % 2] for number in range(CHANNELS)]
        urls = [site.url(number) for number, site in enumerate(sites)]
        channels = "".join(f'[channels.c{n}]\nfeeds = ["{url}"]\n' for n, url in enumerate(urls))
        settings = (
            f"feeds = {json.dumps(urls)}\n{QUICK_CRAWL}\n[channels.default]\nenabled = false\n{channels}"
        )
        with Deployment(
            broker.address, folder, settings, partitions=4, session_timeout=session_timeout
        ) as kafka:
            return _Trial(broker, kafka.init(), sites, seed).run(articles, faults)


class _Trial:
    def __init__(self, broker, kafka, sites, seed):
        self._broker = broker
        self._kafka = kafka
        self._sites = sites
        self._timeout = kafka.settings.kafka.session_timeout_seconds
        self._routes = random.Random(seed)
        self._chance = random.Random(seed)
        self._published = []
        self._interrupted = 0
        self._workers = {}
        for name in ("crawl", "relevance", "novelty-a", "novelty-b"):
            self._start(name)

    def run(self, articles, count):
        faults = list(islice(cycle(FAULTS), count))
        self._chance.shuffle(faults)
        share = -(-len(articles) // (count + 1))
        self._publish(articles[:share])
        with ThreadPoolExecutor(1) as pool:
            for number, fault in enumerate(faults, 1):
                self._wait_for_workers()
                publishing = pool.submit(self._publish, articles[number * share : (number + 1) * share])
                time.sleep(self._chance.uniform(0.1, 0.6))
                self._break(*fault.split()[:2])
                publishing.result()
        self._wait_for_workers()
        self._settle()
        for worker in self._workers.values():
            worker.stop()
        return self._count() | {"faults": Counter(faults), "faults inside a transaction": self._interrupted}

    def _publish(self, articles):
        sent = []
        for article in articles:
            number = self._routes.randrange(CHANNELS)
            site = self._sites[number]
            if self._routes.random() < _CRAWLED_SHARE:
                url = site.publish(number, article)
            else:
                url = f"urn:wire:{article['id']}"
                value = json.dumps(article | {"feed": site.url(number), "url": url}).encode()
                sent.append(self._kafka.producer.send(self._kafka.prefix + topics.ARTICLES, value))
            self._published.append(url)
            time.sleep(_PUBLISHING_SECONDS / len(articles))
        for each in sent:
            each.get(_PATIENCE)

    def _start(self, name):
        state = ["--state", self._kafka.folder / name] if name.startswith("novelty") else []
        self._workers[name] = self._kafka.start(name.partition("-")[0], *state)

    def _wait_for_workers(self):
        for name, worker in self._workers.items():
            ready = "memory restored" if name.startswith("novelty") else "partitions assigned"
            worker.wait_for(ready, seconds=_PATIENCE)
            assert worker.poll() is None, worker.log.read_text()

    def _break(self, action, what):
        name = self._chance.choice(["novelty-a", "novelty-b"]) if what in ("novelty", "state") else what
        if action == "restart":
            self._broker.kill()
            self._broker.start()
            self._settle()
        elif action == "join":
            self._start("novelty-c")
            self._wait_for_workers()
            self._workers.pop("novelty-c").stop()
        elif action == "pause":
            self._freeze(name)
            time.sleep(self._timeout + 1.5)
            self._workers[name].send_signal(signal.SIGCONT)
        else:
            self._freeze(name)
            self._workers[name].kill()
            self._workers[name].wait()
            if action == "wipe":
                shutil.rmtree(self._kafka.folder / name)
            self._start(name)

    def _freeze(self, name):
        """Stops the process, if possible in the middle of a transaction."""
        worker = self._workers[name]
        before = self._open_transactions(name)
        for _ in range(15):
            worker.send_signal(signal.SIGCONT)
            time.sleep(self._chance.uniform(0.02, 0.08))
            worker.send_signal(signal.SIGSTOP)
            if caught := self._open_transactions(name) - before:
                time.sleep(0.2)
                if caught & self._open_transactions(name):
                    self._interrupted += 1
                    return

    def _open_transactions(self, name):
        """Each with its starting time, to tell it from its worker's next one."""
        admin, start = self._kafka.admin, f"{self._kafka.prefix}newsift-{name.partition('-')[0]}"
        listed = [each for found in admin.list_transactions().values() for each in found]
        ids = [each.transactional_id for each in listed if each.transactional_id.startswith(start)]
        described = admin.describe_transactions(ids).items()
        return {(key, each.transaction_start_time_ms) for key, each in described if each.state == "Ongoing"}

    def _settle(self):
        def settled():
            with suppress(KafkaError):
                if self._kafka.drained():
                    arrived = {each.get("url") for each in self._kafka.values(topics.ARTICLES)}
                    return arrived >= set(self._published) and self._kafka.drained()

        wait_until(settled, _PATIENCE, pause=0.5)

    def _count(self):
        kafka = self._kafka
        scored = [each["arrival"]["article"] for each in kafka.values(topics.SCORED)]
        verdicts = kafka.values(topics.VERDICTS)
        lines = "".join(json.dumps(article) + "\n" for article in scored)
        reference = newsift("filter", "-", "--all", "--config", kafka.config, input=lines)
        assert reference.returncode == 0, reference.stderr
        expected = {each["id"]: each for each in json_lines(reference.stdout)}
        published = Counter(self._published)
        judged = Counter(each["article"]["url"] for each in verdicts)
        delivered = sorted(each["id"] for each in verdicts if each["deliver"])
        return {
            "articles": published.total(),
            "channels": len({each["channel"] for each in verdicts}),
            "lost": (published - judged).total(),
            "twice": (judged - published).total(),
            "scored twice": len(scored) - published.total(),
            "novel-documents complete": sorted(each["id"] for each in kafka.values(topics.NOVEL))
            == delivered,
            "same as filter": _agreement(verdicts, expected, ("kind", "deliver", "story")),
            "same sources too": _agreement(verdicts, expected, ("kind", "deliver", "story", "sources")),
            "kinds": Counter(each["kind"] for each in verdicts),
        }


def _agreement(verdicts, expected, fields):
    def essence(verdict):
        named = verdict | {"sources": [source["verdict"] for source in verdict["sources"]]}
        return [named[field] for field in fields]

    known = [each for each in verdicts if each["id"] in expected]
    return sum(essence(each) == essence(expected[each["id"]]) for each in known) / len(expected)
