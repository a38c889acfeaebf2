"""Real brokers, started by `deploy/local-kafka`."""

import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from tests.support import free_port

LOCAL_KAFKA = Path(__file__).parents[2] / "deploy" / "local-kafka"
USERNAME, PASSWORD = "desk", "tide-table-lantern"
_FIRST_START_SECONDS = 280  # includes fetching the jars
_FRUGAL_JAVA = "-Xms384m -XX:-UsePerfData -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"


class Broker:
    def __init__(self, folder, java_options=""):
        self.folder = folder
        self._java_options = f"{_FRUGAL_JAVA} {java_options}"
        self.port = free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.controller = f"127.0.0.1:{free_port()}"
        self.secure_address = f"127.0.0.1:{free_port()}"
        self.certificate = folder / "certificate.pem"
        self._process = None
        folder.mkdir(parents=True, exist_ok=True)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.kill()

    @property
    def pid(self):
        return self._process.pid

    def start(self):
        self.launch()
        self.wait_until_ready()

    def launch(self):
        with (self.folder / "broker.log").open("ab") as output:
            self._log_start = output.tell()
            self._process = subprocess.Popen(
                [LOCAL_KAFKA, str(self.port), self.folder],
                stdout=output,
                stderr=output,
                env=os.environ | {"JAVA_TOOL_OPTIONS": self._java_options},
            )

    def wait_until_ready(self):
        deadline = time.monotonic() + _FIRST_START_SECONDS
        while b"Kafka Server started" not in (
            log := (self.folder / "broker.log").read_bytes()[self._log_start :]
        ):
            if self._process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise RuntimeError(f"the broker did not start:\n{log[-3000:].decode()}")
            time.sleep(0.2)

    def stop(self):
        self._process.terminate()
        self._process.wait(_FIRST_START_SECONDS)

    def kill(self):
        if self._process:
            self._process.kill()
            self._process.wait()

    def freeze(self):
        self._process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self._process.send_signal(signal.SIGCONT)

    def lose_records(self):
        """Deletes its copy of every topic. The controller's log stays, since it holds this node's votes."""
        for partition in (self.folder / "data").iterdir():
            if partition.is_dir() and not partition.name.startswith("__cluster_metadata"):
                shutil.rmtree(partition)

    def prepare_for_tests(self):
        """Adds a listener for SASL over TLS, and has compaction run at once."""
        key, store = self.folder / "key.pem", self.folder / "store.pem"
        request = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=broker -addext"
        subprocess.run(
            [*request.split(), "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", self.certificate],
            check=True,
            capture_output=True,
        )
        store.write_text(key.read_text() + self.certificate.read_text())
        login = (
            f'org.apache.kafka.common.security.plain.PlainLoginModule required user_{USERNAME}="{PASSWORD}";'
        )
        (self.folder / "extra.properties").write_text(f"""
controller.quorum.voters=1@{self.controller}
listeners=PLAINTEXT://{self.address},SASL_SSL://{self.secure_address},CONTROLLER://{self.controller}
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT
sasl.enabled.mechanisms=PLAIN
listener.name.sasl_ssl.plain.sasl.jaas.config={login}
ssl.keystore.type=PEM
ssl.keystore.location={store}
transaction.max.timeout.ms=600000
group.max.session.timeout.ms=300000
log.cleaner.backoff.ms=200
log.cleaner.dedupe.buffer.size=4000000
""")


@contextmanager
def replicated(folder, count=3):
    """One cluster, in which every node is a broker and a controller, and has a copy of every topic."""
    java_options = f"-XX:SharedArchiveFile={_archive_classes(folder)}"
    brokers = [Broker(folder / f"broker-{number}", java_options) for number in range(1, count + 1)]
    voters = ",".join(f"{number}@{each.controller}" for number, each in enumerate(brokers, 1))
    for number, each in enumerate(brokers, 1):
        (each.folder / "extra.properties").write_text(f"""
node.id={number}
controller.quorum.voters={voters}
listeners=PLAINTEXT://{each.address},CONTROLLER://{each.controller}
offsets.topic.replication.factor={count}
transaction.state.log.replication.factor={count}
transaction.state.log.min.isr={count // 2 + 1}
min.insync.replicas={count // 2 + 1}
# With shorter times, a busy machine looks like dead nodes, and the elections make it busier still.
broker.heartbeat.interval.ms=3000
broker.session.timeout.ms=9000
controller.quorum.fetch.timeout.ms=6000
controller.quorum.election.timeout.ms=3000
controller.quorum.request.timeout.ms=5000
initial.broker.registration.timeout.ms=280000
# Less work while idle, and at each start.
metadata.max.idle.interval.ms=5000
replica.fetch.wait.max.ms=2000
metric.reporters=
log.index.size.max.bytes=262144
background.threads=2
log.cleaner.dedupe.buffer.size=4000000
num.network.threads=1
num.io.threads=3
""")
    try:
        start_together(brokers)
        yield brokers
    finally:
        for each in brokers:
            each.kill()


def _archive_classes(folder):
    """Runs a broker once and keeps its classes ready parsed, which makes every later start cheaper."""
    archive = folder.resolve() / "classes.jsa"
    with Broker(folder / "rehearsal", f"-XX:ArchiveClassesAtExit={archive}") as rehearsal:
        rehearsal.stop()
    return archive


def start_together(brokers):
    """None is ready before most of them are running."""
    for each in brokers:
        each.launch()
    for each in brokers:
        each.wait_until_ready()
