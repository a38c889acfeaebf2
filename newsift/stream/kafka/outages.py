"""The one answer to every Kafka failure: close all clients, wait, and start again from what is committed."""

import math
import random
import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from kafka.errors import KafkaError

from newsift.back_off import back_off
from newsift.config.settings import KafkaSettings
from newsift.errors import ConfigError, NewsiftError
from newsift.stream import metrics
from newsift.stream.kafka import clients
from newsift.stream.kafka.cluster import Cluster
from newsift.stream.logs import log
from newsift.stream.stop import Stop

Work = Callable[[Cluster], None]
_FIRST_WAIT, _LONGEST_WAIT = 0.25, 10.0
# By part of the error's name, because the client wraps some of these in a plain KafkaError.
_WAITING_CANNOT_HELP = {
    "AuthorizationFailedError": "check the user's permissions",
    "Sasl(State|AuthenticationFailed|Mechanism)Error": "check the sign-in settings under [kafka]",
    "InvalidSessionTimeoutError": "kafka.session_timeout_seconds must be between the broker's"
    " group.min.session.timeout.ms and group.max.session.timeout.ms",
    "InvalidTransactionTimeoutError": "kafka.session_timeout_seconds must not exceed the broker's"
    " transaction.max.timeout.ms",
    "InvalidTopicError": "check kafka.prefix",
    "IncompatibleBrokerVersion": "it is too old, or the address is not a broker's",
    "UnsupportedVersionError": "it is too old",
}


def connected(
    settings: KafkaSettings, topics: Sequence[str], work: Work, stop: Stop, patience: float = math.inf
) -> None:
    """Connects and calls `work`, until it returns, `stop` is requested or `patience` seconds have passed."""
    deadline, failures = time.monotonic() + patience, 0
    while not stop.requested:
        began = time.monotonic()
        try:
            with suppress(InterruptedError), clients.admin(settings) as admin:
                work(Cluster(settings, admin, topics, stop))
            return
        except KafkaError as error:
            cause = str(error).removeprefix("NotReadyError: ")
            for name, advice in _WAITING_CANNOT_HELP.items():
                if re.search(name, f"{type(error).__name__} {cause}"):
                    raise ConfigError(f"Kafka at {settings.brokers} refused ({cause}); {advice}") from error
            if time.monotonic() >= deadline:
                raise NewsiftError(f"cannot use Kafka at {settings.brokers}: {cause}") from error
        metrics.unhealthy("waiting for Kafka")
        log.warning("waiting for Kafka", brokers=settings.brokers, cause=cause)
        # If it had been working, this is a new outage, and the waits start short again.
        failures = failures + 1 if time.monotonic() - began < _LONGEST_WAIT else 0
        pause = back_off(failures, _FIRST_WAIT, _LONGEST_WAIT) * random.uniform(0.5, 1)
        stop.sleep(min(pause, deadline - time.monotonic()))
