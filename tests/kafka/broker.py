"""A real broker, started by `deploy/local-kafka`, with a second listener for SASL over TLS."""

import subprocess
import time
from pathlib import Path

from kafka.errors import KafkaError

from newsift.config.kafka import KafkaSettings
from newsift.stream.kafka import clients
from tests.support import free_port

LOCAL_KAFKA = Path(__file__).parents[2] / "deploy" / "local-kafka"
USERNAME, PASSWORD = "desk", "tide-table-lantern"
_FIRST_START_SECONDS = 280  # includes fetching the jars


class Broker:
    def __init__(self, folder):
        self.folder = folder
        self.port = free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.secure_address = f"127.0.0.1:{free_port()}"
        self.certificate = folder / "certificate.pem"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.kill()

    def start(self):
        log = self.folder / "broker.log"
        self.folder.mkdir(parents=True, exist_ok=True)
        with log.open("ab") as output:
            self._process = subprocess.Popen(
                [LOCAL_KAFKA, str(self.port), self.folder], stdout=output, stderr=output
            )
        deadline = time.monotonic() + _FIRST_START_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                with clients.admin(KafkaSettings(brokers=self.address)):
                    return
            except KafkaError:
                pass
        self.kill()
        raise RuntimeError(f"the broker did not start:\n{log.read_text()[-3000:]}")

    def kill(self):
        self._process.kill()
        self._process.wait()

    def prepare_for_tests(self):
        """Adds the secure listener, and has compaction run at once."""
        key, store = self.folder / "key.pem", self.folder / "store.pem"
        request = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=broker -addext"
        subprocess.run(
            [*request.split(), "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", self.certificate],
            check=True,
            capture_output=True,
        )
        store.write_text(key.read_text() + self.certificate.read_text())
        controller = f"127.0.0.1:{free_port()}"
        login = (
            f'org.apache.kafka.common.security.plain.PlainLoginModule required user_{USERNAME}="{PASSWORD}";'
        )
        (self.folder / "extra.properties").write_text(f"""
controller.quorum.voters=1@{controller}
listeners=PLAINTEXT://{self.address},SASL_SSL://{self.secure_address},CONTROLLER://{controller}
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT
sasl.enabled.mechanisms=PLAIN
listener.name.sasl_ssl.plain.sasl.jaas.config={login}
ssl.keystore.type=PEM
ssl.keystore.location={store}
log.cleaner.backoff.ms=200
log.cleaner.dedupe.buffer.size=4000000
""")
