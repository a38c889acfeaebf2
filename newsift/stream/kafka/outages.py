"""The one answer to every Kafka failure: close all clients, wait, and start again from what is committed."""

import math
import random
import time
from collections.abc import Callable

from kafka.errors import (
    AuthorizationError,
    IllegalSaslStateError,
    InvalidSessionTimeoutError,
    KafkaError,
    SaslAuthenticationFailedError,
    UnsupportedSaslMechanismError,
)

from newsift.config.kafka import KafkaSettings
from newsift.errors import ConfigError, NewsiftError
from newsift.stream import metrics
from newsift.stream.logs import get_logger
from newsift.stream.stop import Stop

_log = get_logger(__name__)
_WAITING_CANNOT_HELP = (
    AuthorizationError,
    IllegalSaslStateError,
    InvalidSessionTimeoutError,
    SaslAuthenticationFailedError,
    UnsupportedSaslMechanismError,
)
_FIRST_WAIT, _LONGEST_WAIT = 0.25, 10.0


def outlasting_outages(
    work: Callable[[], None], settings: KafkaSettings, stop: Stop, patience: float = math.inf
) -> None:
    """Calls `work` until it returns, `stop` is requested or `patience` seconds have passed."""
    deadline = time.monotonic() + patience
    wait = _FIRST_WAIT
    while not stop.requested:
        began = time.monotonic()
        try:
            return work()
        except _WAITING_CANNOT_HELP as error:
            raise ConfigError(f"Kafka at {settings.brokers} refused: {_cause(error)}") from error
        except KafkaError as error:
            if time.monotonic() >= deadline:
                raise NewsiftError(f"cannot use Kafka at {settings.brokers}: {_cause(error)}") from error
            # An attempt that lasted was working, so this is a new outage.
            wait = _FIRST_WAIT if time.monotonic() - began > _LONGEST_WAIT else min(2 * wait, _LONGEST_WAIT)
            metrics.unhealthy("waiting for Kafka")
            _log.warning("waiting for Kafka", brokers=settings.brokers, cause=_cause(error), seconds=wait)
        stop.sleep(min(wait * random.uniform(0.5, 1), deadline - time.monotonic()))


def _cause(error: KafkaError) -> str:
    return str(error).removeprefix("NotReadyError: ")
