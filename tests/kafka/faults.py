"""What can be done to running workers and brokers. Each fault is mended before it returns."""

import shutil
import signal
import time
from collections import Counter
from contextlib import contextmanager, suppress

from kafka.errors import KafkaError

from newsift.stream.kafka import topics
from tests.kafka.broker import start_together
from tests.kafka.deployment import PATIENCE

ON_WORKERS = (
    "kill novelty", "kill relevance", "kill crawl", "pause novelty", "pause relevance", "pause crawl",
    "join novelty", "wipe novelty", "damage novelty",
)  # fmt: skip
ON_ONE_BROKER = (
    "kill leader", "kill transaction-coordinator", "kill group-coordinator", "kill controller",
    "pause leader", "wipe leader",
)  # fmt: skip
ON_ALL_BROKERS = "kill brokers"
_LED = (topics.ARTICLES, topics.SCORED, topics.CHANGELOG, topics.VERDICTS, topics.NOVEL)
_COORDINATORS = {"transaction-coordinator": "__transaction_state", "group-coordinator": "__consumer_offsets"}


class Faults:
    def __init__(self, kafka, brokers, chance):
        self.in_transaction = Counter()
        """How many of each fault met a worker's open transaction."""
        self._kafka = kafka
        self._brokers = brokers
        self._chance = chance
        self._workers = {}
        for name in ("crawl", "relevance", "novelty-a", "novelty-b"):
            self._start(name)

    def cause(self, fault, published):
        """`published` waits for the articles that are being sent meanwhile."""
        action, target = fault.split()
        if fault in ON_WORKERS:
            self._on_worker(fault, action, self._worker(target))
        elif fault in ON_ONE_BROKER:
            self._on_broker(fault, action, self._kafka.eventually(lambda: self._broker(target)), published)
        else:
            with self._caught(fault, self._worker("novelty")):
                for broker in self._brokers:
                    broker.kill()
            start_together(self._brokers)
            self._wait_for_brokers()

    def wait_for_workers(self):
        for name in list(self._workers):
            self._wait_for_worker(name)

    def stop_workers(self):
        for worker in self._workers.values():
            worker.terminate()
        for worker in self._workers.values():
            assert worker.wait(PATIENCE) == 0, worker.log.read_text()

    def _on_worker(self, fault, action, name):
        if action == "join":
            self._start("novelty-c")
            self._wait_for_worker("novelty-c")
            return self._workers.pop("novelty-c").stop()
        with self._caught(fault, name) as worker:
            if action == "pause":
                return time.sleep(self._kafka.settings.kafka.session_timeout_seconds + 1.5)
            worker.kill()
            worker.wait()
        folder = self._kafka.folder / name
        if action == "wipe":
            shutil.rmtree(folder)
        elif action == "damage":
            for file in folder.glob("*/newsift.sqlite*"):
                file.write_bytes(self._chance.randbytes(file.stat().st_size))
        self._start(name)

    def _on_broker(self, fault, action, broker, published):
        with self._caught(fault, self._worker(self._chance.choice(["novelty", "novelty", "relevance"]))):
            broker.freeze() if action == "pause" else broker.kill()
        # The others must do all the work, without it.
        published()
        self._kafka.eventually(self._kafka.drained)
        if action == "wipe":
            broker.lose_records()
        broker.thaw() if action == "pause" else broker.start()
        self._wait_for_brokers()

    def _worker(self, role):
        return self._chance.choice(["novelty-a", "novelty-b"]) if role == "novelty" else role

    def _broker(self, role):
        admin = self._kafka.admin
        if role == "controller":
            return self._brokers[
                admin.describe_metadata_quorum()["topics"][0]["partitions"][0]["leader_id"] - 1
            ]
        (topic,) = admin.describe_topics(
            [_COORDINATORS.get(role) or self._kafka.prefix + self._chance.choice(_LED)]
        )
        leader = self._chance.choice(topic["partitions"])["leader_id"]
        return leader > 0 and self._brokers[leader - 1]

    def _start(self, name):
        state = ["--state", self._kafka.folder / name] if name.startswith("novelty") else []
        self._workers[name] = self._kafka.start(name.partition("-")[0], *state)

    def _wait_for_worker(self, name):
        worker = self._workers[name]
        worker.wait_for("memory restored" if "novelty" in name else "partitions assigned", seconds=PATIENCE)
        assert worker.poll() is None, worker.log.read_text()

    def _wait_for_brokers(self):
        def all_in_step():
            partitions = [
                each for topic in self._kafka.admin.describe_topics() for each in topic["partitions"]
            ]
            return all(len(each["isr_nodes"]) == len(self._brokers) for each in partitions)

        self._kafka.eventually(all_in_step)
        self._kafka.eventually(self._kafka.drained)

    @contextmanager
    def _caught(self, fault, name):
        """Holds a worker still, if possible in the middle of a transaction."""
        worker = self._workers[name]
        self._kafka.forget_coordinators()
        with suppress(KafkaError):
            before = self._open_transactions(name)
            deadline = time.monotonic() + (4 if name == "crawl" else 1.5)  # it commits less often
            while time.monotonic() < deadline:
                worker.send_signal(signal.SIGCONT)
                time.sleep(self._chance.uniform(0.02, 0.08))
                worker.send_signal(signal.SIGSTOP)
                if caught := self._open_transactions(name) - before:
                    time.sleep(0.2)
                    if caught & self._open_transactions(name):
                        self.in_transaction[fault] += 1
                        break
        worker.send_signal(signal.SIGSTOP)
        try:
            yield worker
        finally:
            worker.send_signal(signal.SIGCONT)

    def _open_transactions(self, name):
        """Each with its starting time, to tell it from its worker's next one."""
        admin, start = self._kafka.admin, f"{self._kafka.prefix}newsift-{name.partition('-')[0]}"
        listed = [
            each for found in admin.list_transactions(state_filters=["Ongoing"]).values() for each in found
        ]
        ids = [each.transactional_id for each in listed if each.transactional_id.startswith(start)]
        described = admin.describe_transactions(ids).items() if ids else ()
        return {(key, each.transaction_start_time_ms) for key, each in described if each.state == "Ongoing"}
