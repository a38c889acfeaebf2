"""Settings, SASL and TLS, and a broker that is not there."""

import socket
import threading
import time

import pytest
from kafka.errors import KafkaError, SaslAuthenticationFailedError
from kafka.net.transport import KafkaSSLTransport
from pydantic import ValidationError

from newsift.config.settings import KafkaSettings
from newsift.stream.kafka import clients, topics
from newsift.stream.kafka.cluster import Cluster
from tests.kafka.broker import PASSWORD, USERNAME
from tests.kafka.samples import FERRY
from tests.support import free_port


@pytest.fixture
def secure(broker):
    return {
        "NEWSIFT_LOG_LEVEL": "debug",
        "NEWSIFT_KAFKA__SECURITY_PROTOCOL": "SASL_SSL",
        "NEWSIFT_KAFKA__USERNAME": USERNAME,
        "NEWSIFT_KAFKA__PASSWORD": PASSWORD,
        "NEWSIFT_KAFKA__CA_FILE": str(broker.certificate),
    }


def test_a_worker_signs_in_over_tls_and_logs_no_password(deploy, broker, secure):
    kafka = deploy().init()
    kafka.send(FERRY)
    worker = kafka.start("relevance", "--brokers", broker.secure_address, **secure)
    assert len(kafka.values(topics.SCORED, at_least=1)) == 1
    worker.stop()
    assert PASSWORD not in worker.log.read_text()


def test_a_wrong_password_stops_the_worker(deploy, broker, secure, impatient):
    wrong = secure | {"NEWSIFT_KAFKA__PASSWORD": "not-the-password"}
    done = deploy().run("relevance", "--brokers", broker.secure_address, **wrong)
    assert done.exit_code == 2
    assert "Authentication" in done.stderr
    assert "not-the-password" not in done.stderr


@pytest.mark.parametrize(
    ("seconds", "named"), [(700, "transaction.max.timeout.ms"), (400, "group.max.session.timeout.ms")]
)
def test_a_timeout_that_the_broker_does_not_allow_stops_the_worker(deploy, seconds, named):
    done = deploy(session_timeout=seconds).init().run("relevance")
    assert done.exit_code == 2
    assert "kafka.session_timeout_seconds" in done.stderr and named in done.stderr


def test_once_connected_no_client_waits_on_a_broker_that_hangs(deploy, broker):
    kafka = deploy().init()
    with socket.create_server(("127.0.0.1", 0)) as silent:
        both = f"127.0.0.1:{silent.getsockname()[1]},{broker.address}"
        cluster = Cluster(kafka.settings.kafka.model_copy(update={"brokers": both}), kafka.admin, topics.ALL)
        for _ in range(8):
            with clients.consumer(cluster.settings) as consumer:
                assert consumer.partitions_for_topic(cluster.name(topics.ARTICLES)) == {0, 1}


def test_a_refusal_is_heard_even_if_the_broker_has_hung_up(broker, monkeypatch):
    receive = KafkaSSLTransport._sock_recv
    monkeypatch.setattr(KafkaSSLTransport, "_sock_recv", lambda self: time.sleep(0.2) or receive(self))
    settings = KafkaSettings(
        brokers=broker.secure_address,
        security_protocol="SASL_SSL",
        username=USERNAME,
        password="not-the-password",
        ca_file=broker.certificate,
    )
    monkeypatch.setattr(clients, "_BOOTSTRAP_MS", 4000)
    with pytest.raises(SaslAuthenticationFailedError), clients.admin(settings):
        pass


def test_an_unknown_certificate_is_refused_and_named(deploy, broker, secure, impatient):
    del secure["NEWSIFT_KAFKA__CA_FILE"]
    done = deploy().run("init", "--wait", "0", "--brokers", broker.secure_address, **secure)
    assert done.exit_code == 1
    assert "certificate verify failed" in done.stderr


@pytest.mark.parametrize(
    "wrong",
    [
        {"brokers": ""},
        {"brokers": "kafka://broker:9092"},
        {"brokers": "broker:99999"},
        {"prefix": "a b"},
        {"username": "desk", "password": PASSWORD},
        {"ca_file": "ca.pem"},
    ],
)
def test_wrong_settings_are_refused(wrong):
    with pytest.raises(ValidationError) as refused:
        KafkaSettings(**wrong)
    assert PASSWORD not in str(refused.value)


def test_a_failed_connection_leaves_no_thread(monkeypatch):
    monkeypatch.setattr(clients, "_BOOTSTRAP_MS", 50)
    nowhere = KafkaSettings(brokers=f"127.0.0.1:{free_port()}")
    before = set(threading.enumerate())
    for client in (clients.admin, clients.consumer, clients.producer):
        with pytest.raises(KafkaError), client(nowhere):
            pass
    assert set(threading.enumerate()) <= before
