"""One set of topics on a broker, with real worker processes and an outside client to watch them."""

import json
import os
import subprocess
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cached_property
from unittest.mock import patch

from click.testing import CliRunner
from kafka import KafkaAdminClient, KafkaProducer, TopicPartition
from kafka.admin import ConfigResource
from kafka.errors import KafkaError, RetriableError

from newsift import Article
from newsift.cli import main
from newsift.config import load_settings
from newsift.config.watch import SettingsWatcher
from newsift.records import Arrival
from newsift.stream import logs
from newsift.stream.kafka import topics
from newsift.stream.kafka.cluster import Cluster
from newsift.stream.kafka.layout import initialise
from newsift.stream.kafka.local_copy import with_local_copy
from newsift.stream.kafka.novelty import NoveltyWorker
from newsift.stream.kafka.wire import scored_record
from newsift.stream.stop import Stop
from tests.support import NEWSIFT, json_lines

PATIENCE = 900
"""Seconds. On a busy machine, brokers can take minutes to elect a controller."""


def wait_until(condition, seconds=60, pause=0.03):
    began = time.monotonic()
    while not (result := condition()):
        if (waited := time.monotonic() - began) > seconds:
            raise TimeoutError(f"still waiting after {seconds} s")
        time.sleep(pause + min(waited / 20, 1))  # asking takes CPU from what is awaited
    return result


def in_process(*arguments, **environment):
    """A command that ends by itself, without the cost of a new interpreter."""
    with patch.object(Stop, "on_signals", Stop), patch.object(logs, "configure"):
        return CliRunner().invoke(main, list(map(str, arguments)), env=environment, catch_exceptions=False)


class Worker(subprocess.Popen):
    def __init__(self, arguments, log, environment):
        self.log = log
        with log.open("ab") as output:
            super().__init__(arguments, stdout=output, stderr=output, env=os.environ | environment)

    def events(self, name):
        lines = [line for line in self.log.read_text().split("\n")[:-1] if line[:1] == "{" and name in line]
        return [each for each in map(json.loads, lines) if each.get("event") == name]

    def wait_for(self, name, count=1, seconds=60):
        """The event's latest occurrence, once there have been `count`."""
        wait_until(lambda: len(self.events(name)) >= count or self.poll() is not None, seconds)
        assert len(self.events(name)) >= count, self.log.read_text()
        return self.events(name)[-1]

    def stop(self):
        self.terminate()
        assert self.wait(PATIENCE) == 0, self.log.read_text()


class Deployment:
    def __init__(self, address, folder, settings="", *, partitions=2, session_timeout=4, replication=1):
        self.address = address
        self.folder = folder
        self.prefix = f"{uuid.uuid4().hex[:8]}."
        self.config = folder / f"{self.prefix}toml"
        self.config.write_text(
            f'{settings}\n[kafka]\nbrokers = "{address}"\nprefix = "{self.prefix}"\n'
            f"partitions = {partitions}\nsession_timeout_seconds = {session_timeout}\n"
            f"replication = {replication}\n"
        )
        self.settings = load_settings(self.config)
        self.workers = []
        reach = {"bootstrap_servers": address.split(","), "reconnect_backoff_max_ms": 500}
        self.admin = KafkaAdminClient(**reach, request_timeout_ms=5000)
        self.producer = KafkaProducer(
            **reach, max_request_size=2**22, request_timeout_ms=5000, delivery_timeout_ms=PATIENCE * 1000
        )

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for worker in self.workers:
            worker.kill()
            worker.wait()
        self.producer.close(5)
        self.admin.close()

    def init(self):
        initialise(Cluster(self.settings.kafka, self.admin, []))
        return self

    def run(self, *arguments, **environment):
        return in_process("kafka", *arguments, "--config", self.config, **environment)

    def start(self, *arguments, **environment):
        log = self.folder / f"{self.prefix}{len(self.workers)}-{arguments[0]}.log"
        command = [*NEWSIFT, "kafka", *map(str, arguments), "--config", self.config]
        self.workers.append(Worker(command, log, environment))
        return self.workers[-1]

    def send(self, *articles, topic=topics.ARTICLES, partition=0):
        sent = [
            self.producer.send(
                self.prefix + topic,
                each if isinstance(each, bytes) else json.dumps(each).encode(),
                partition=partition,
            )
            for each in articles
        ]
        return [each.get(120).offset for each in sent]

    def cluster(self):
        return Cluster(self.settings.kafka, self.admin, topics.ALL)

    @cached_property
    def _first_cluster(self):
        """For questions that are asked over and over."""
        return self.cluster()

    def configure(self, topic, config):
        self.admin.alter_configs([ConfigResource("TOPIC", self.prefix + topic, config)])
        wait_until(lambda: all(self.cluster().configs[topic][name] == config[name] for name in config))

    def records(self, topic):
        """Everything committed, in order within each partition."""
        cluster = self.cluster()
        ends = cluster.offsets(cluster.partitions(topic))
        return [record for each in cluster.replay(dict.fromkeys(ends, 0), ends) for record in each]

    def values(self, topic, at_least=0):
        if at_least:
            wait_until(lambda: len(self.records(topic)) >= at_least)
        return [json.loads(record.value) for record in self.records(topic)]

    def lag(self, worker, topic):
        group = f"{self.prefix}newsift-{worker}"
        ends = self._first_cluster.offsets(self._first_cluster.partitions(topic))
        committed = {}
        self.forget_coordinators()
        with suppress(RetriableError):  # a new broker has no group coordinator yet
            committed = self.admin.list_group_offsets(group)[group]
        return sum(end - (committed[each].offset if each in committed else 0) for each, end in ends.items())

    def forget_coordinators(self):
        """The admin client would go on asking a broker that has died."""
        self.admin._manager.cluster._coordinators.clear()

    def drained(self):
        """Does every article have its verdict?"""
        for worker in self.workers:
            assert (worker.poll() or 0) <= 0, worker.log.read_text()
        return not (self.lag("relevance", topics.ARTICLES) or self.lag("novelty", topics.SCORED))

    def eventually(self, question):
        """Asks until the brokers give a true answer."""

        def answer():
            with suppress(KafkaError):
                return question()

        return wait_until(answer, PATIENCE, pause=0.3)

    def drain(self, seconds=60):
        wait_until(self.drained, seconds)

    def members(self, worker):
        group = f"{self.prefix}newsift-{worker}"
        return self.admin.describe_groups([group])[group]["members"]

    def partition(self, topic, number=0):
        return TopicPartition(self.prefix + topic, number)

    def kcat(self, topic, *arguments, text=None):
        command = ["kcat", "-q", "-b", self.address, "-t", self.prefix + topic, *arguments]
        done = subprocess.run(command, input=text, capture_output=True, text=True, timeout=60, check=True)
        return json_lines(done.stdout)

    @contextmanager
    def in_thread(self, worker):
        """Runs a worker in this process, where a test can look at its memory afterwards."""
        stop, watcher = Stop(), SettingsWatcher(lambda: load_settings(self.config), [self.config])
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(worker.run, watcher, stop)
            try:
                yield running
            finally:
                stop.requested = True
                running.result(60)

    def send_scored(self, *articles, arrived=None):
        cluster = self.cluster()
        for article in articles:
            record = scored_record(Arrival(Article(**article), "default", arrived or time.time()), cluster)
            self.send(record.value, topic=topics.SCORED, partition=record.partition)

    def judge(self, *articles, state=None, arrived=None):
        """Has a fresh novelty worker judge these, and returns the topic's verdicts by article id."""
        self.send_scored(*articles, arrived=arrived)

        def work(judge):
            with self.in_thread(NoveltyWorker(judge)) as running:
                wait_until(lambda: running.done() or not self.lag("novelty", topics.SCORED))

        with_local_copy(state, lambda: self.settings, work)
        return {each["article"]["id"]: each for each in self.values(topics.VERDICTS)}
