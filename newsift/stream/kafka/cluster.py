"""A connection to newsift's topics on one cluster, and making it again after any failure."""

import math
import random
import re
import time
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from functools import cached_property
from typing import Any, NamedTuple

from kafka import KafkaAdminClient, KafkaProducer, OffsetSpec, TopicPartition
from kafka.admin import ConfigResource
from kafka.errors import KafkaError, UnknownTopicOrPartitionError, for_code

from newsift.back_off import back_off
from newsift.config.settings import KafkaSettings
from newsift.errors import ConfigError, NewsiftError
from newsift.stream import metrics
from newsift.stream.kafka import clients
from newsift.stream.kafka.clients import Outgoing, PartitionOffsets, Record
from newsift.stream.logs import log
from newsift.stream.stop import Stop

_BATCH_OVERHEAD = 512
_SMALLEST_LIMIT = 4096
_PATIENCE = 10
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

Work = Callable[["Cluster"], None]


class NotReadyError(KafkaError):  # type: ignore[misc]
    """The topics are missing or have changed. Like an outage, it is met by connecting again."""


class TopicShape(NamedTuple):
    id: str
    """Differs between clusters, and after a topic is deleted and made again."""
    partitions: int


class Cluster:
    def __init__(
        self,
        settings: KafkaSettings,
        admin: KafkaAdminClient,
        topics: Sequence[str],
        stop: Stop | None = None,
    ) -> None:
        # A new client tries one address at random, and a broker that hangs would use up all its time.
        live = ",".join(
            ("[{host}]:{port}" if ":" in each["host"] else "{host}:{port}").format_map(each)
            for each in admin.describe_cluster()["brokers"]
            if not each.get("is_fenced")
        )
        self.settings = settings.model_copy(update={"brokers": live or settings.brokers})
        self.admin, self._stop = admin, stop or Stop()
        self._topics = {self.name(topic): topic for topic in topics}
        self.shapes = self._describe() if topics else {}
        self._next_check = 0.0

    def name(self, topic: str) -> str:
        return self.settings.prefix + topic

    def partitions(self, topic: str, numbers: Iterable[int] | None = None) -> list[TopicPartition]:
        numbers = range(self.shapes[topic].partitions) if numbers is None else numbers
        return [TopicPartition(self.name(topic), number) for number in numbers]

    def address(self, partition: TopicPartition | Record) -> str:
        """Names a partition so that no offset in it is ever used for another."""
        return f"{self.shapes[self._topics[partition.topic]].id}/{partition.partition}"

    @cached_property
    def configs(self) -> dict[str, dict[str, str]]:
        """A broker that has not yet heard of a new topic gives the same empty answer as one that refuses."""
        wanted = [ConfigResource("TOPIC", name) for name in self._topics]
        deadline = time.monotonic() + _PATIENCE
        while not all((found := self.admin.describe_configs(wanted, config_filter="all")["topic"]).values()):
            if time.monotonic() > deadline:
                refused = next(name for name in found if not found[name])
                raise ConfigError(f"cannot read the settings of {refused}; allow DescribeConfigs on it")
            time.sleep(0.25)
        return {self._topics[name]: {key: of[key]["value"] for key in of} for name, of in found.items()}

    def room(self, topic: str) -> int:
        """The most bytes of key, value and headers that one record may have."""
        if (limit := int(self.configs[topic]["max.message.bytes"])) < _SMALLEST_LIMIT:
            raise ConfigError(f"max.message.bytes of {self.name(topic)} must be at least {_SMALLEST_LIMIT}")
        return limit - _BATCH_OVERHEAD

    def offsets(
        self, partitions: Iterable[TopicPartition], at: int = OffsetSpec.LATEST, **how: str
    ) -> PartitionOffsets:
        """By default the ends, past any open transaction, unlike those of a `read_committed` consumer."""
        found = self.admin.list_partition_offsets(dict.fromkeys(partitions, at), **how)
        return {partition: each.offset for partition, each in found.items()}

    def still_kept(self, starts: PartitionOffsets) -> PartitionOffsets:
        """Moves these past what retention has deleted, and reports that. Markers use up offsets too."""
        firsts = self.offsets(starts, OffsetSpec.EARLIEST)
        for each, start in starts.items():
            if (lost := firsts[each] - start) > 0:
                log.error("records were deleted unread", **each._asdict(), from_offset=start, at_most=lost)
                metrics.lost_records.inc(lost)
        return {partition: max(start, firsts[partition]) for partition, start in starts.items()}

    def replay(
        self, offsets: PartitionOffsets, ends: PartitionOffsets | None = None
    ) -> Generator[list[Record], None, None]:
        """Yields each poll's committed records, until `ends` or for ever, and moves `offsets` past them."""
        if not (unread := [each for each in offsets if ends is None or offsets[each] < ends[each]]):
            return
        with clients.consumer(self.settings) as consumer:
            consumer.assign(unread)
            for partition in unread:
                consumer.seek(partition, offsets[partition])
            while ends is None or any(offsets[partition] < ends[partition] for partition in unread):
                self.check()
                polled = consumer.poll(clients.POLL_MS if ends is None else 20, max_records=1000)
                offsets |= clients.positions(consumer, polled)
                yield [record for records in polled.values() for record in records]

    def producer(self, **options: Any) -> AbstractContextManager[KafkaProducer]:
        options["max_request_size"] = max(map(self.room, self.shapes)) + 2 * _BATCH_OVERHEAD
        return clients.producer(self.settings, max_block_ms=_PATIENCE * 1000, **options)

    def send(self, producer: KafkaProducer, record: Outgoing) -> Any:
        topic, key, value, partition, headers = record
        return producer.send(self.name(topic), value, key, list(headers), partition)

    def write(self, records: Iterable[Outgoing]) -> None:
        """Outside any transaction, so a failure may leave some of them written."""
        with self.producer() as producer:
            for record in records:
                self.send(producer, record).get(_PATIENCE)

    def check(self) -> None:
        """Before each poll: the place to stop, and to make sure that the topics are still the same."""
        if self._stop.requested:
            raise InterruptedError
        if time.monotonic() >= self._next_check:
            if self._describe() != self.shapes:
                raise NotReadyError("a topic was made again, or given more partitions")
            self._next_check = time.monotonic() + min(5, self.settings.session_timeout_seconds / 3)
        metrics.heartbeat()

    def _describe(self) -> dict[str, TopicShape]:
        found = self.admin.describe_topics(list(self._topics))
        for each in found:
            if each["error_code"] == UnknownTopicOrPartitionError.errno:
                raise NotReadyError(f"the topic {each['name']} does not exist; run `newsift kafka init`")
            if each["error_code"]:
                raise for_code(each["error_code"])(each["name"])
        return {self._topics[t["name"]]: TopicShape(str(t["topic_id"]), len(t["partitions"])) for t in found}


def connected(
    settings: KafkaSettings, topics: Sequence[str], work: Work, stop: Stop, patience: float = math.inf
) -> None:
    """Connects and calls `work`, until it returns, `stop` is requested or `patience` seconds have passed.

    Every failure gets the same answer: close all clients, wait, and start again from what is committed.
    """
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
