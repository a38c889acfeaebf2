"""newsift's topics on one cluster: what the brokers say about them, and reading them outside any group."""

import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from typing import Any, NamedTuple

from kafka import KafkaAdminClient, KafkaProducer, OffsetSpec, TopicPartition
from kafka.admin import ConfigResource
from kafka.errors import KafkaError, UnknownTopicOrPartitionError, for_code
from tenacity import retry, retry_if_result, stop_after_delay, wait_fixed

from newsift.config.kafka import KafkaSettings
from newsift.errors import ConfigError
from newsift.stream import metrics
from newsift.stream.kafka import clients
from newsift.stream.kafka.clients import Offsets
from newsift.stream.kafka.wire import Outgoing, Record
from newsift.stream.logs import get_logger

_BATCH_OVERHEAD = 512
_SMALLEST_LIMIT = 4096
_SEND_SECONDS = 10

_log = get_logger(__name__)


class NotReadyError(KafkaError):  # type: ignore[misc]
    """The topics are missing or have changed. Like an outage, it is met by connecting again."""


class TopicShape(NamedTuple):
    id: str
    """Differs between clusters, and after a topic is deleted and made again."""
    partitions: int


class Stretch(NamedTuple):
    records: list[Record]
    """In order within each partition."""
    reached: Offsets


@contextmanager
def connect(settings: KafkaSettings, topics: Sequence[str]) -> Iterator["Cluster"]:
    with clients.admin(settings) as admin:
        yield Cluster(settings, admin, topics)


class Cluster:
    def __init__(self, settings: KafkaSettings, admin: KafkaAdminClient, topics: Sequence[str]) -> None:
        # A new client tries one address at random, and a broker that hangs would use up all its time.
        self.settings = settings.model_copy(update={"brokers": _live_brokers(admin) or settings.brokers})
        self._admin = admin
        self._topics = topics
        self.shapes = self._describe()
        self._next_check = 0.0

    def name(self, topic: str) -> str:
        return self.settings.prefix + topic

    def partitions(self, topic: str, numbers: Iterable[int] | None = None) -> list[TopicPartition]:
        numbers = range(self.shapes[topic].partitions) if numbers is None else numbers
        return [TopicPartition(self.name(topic), number) for number in numbers]

    def address(self, topic: str, partition: int) -> str:
        """Names a partition so that no offset in it is ever used for another."""
        return f"{self.shapes[topic].id}/{partition}"

    def config(self, topic: str, name: str) -> str:
        if name not in self._configs[topic]:
            raise ConfigError(f"cannot read the settings of {self.name(topic)}; allow DescribeConfigs on it")
        return self._configs[topic][name]

    def room(self, topic: str) -> int:
        """The most bytes of key, value and headers that one record may have."""
        limit = int(self.config(topic, "max.message.bytes"))
        if limit < _SMALLEST_LIMIT:
            raise ConfigError(f"max.message.bytes of {self.name(topic)} must be at least {_SMALLEST_LIMIT}")
        return limit - _BATCH_OVERHEAD

    def ends(self, partitions: Iterable[TopicPartition]) -> Offsets:
        """Past any open transaction, unlike a `read_committed` consumer's end offsets."""
        return self._offsets(partitions, OffsetSpec.LATEST)

    def firsts(self, partitions: Iterable[TopicPartition]) -> Offsets:
        """The oldest offsets that retention has left."""
        return self._offsets(partitions, OffsetSpec.EARLIEST)

    def replay(self, starts: Offsets, ends: Offsets | None = None) -> Generator[Stretch, None, None]:
        """Yields committed records until `ends`, or for ever. It yields after every poll, even if empty."""
        reached = dict(starts)
        unread = [partition for partition in starts if ends is None or starts[partition] < ends[partition]]
        if not unread:
            return
        with clients.consumer(self.settings) as consumer:
            consumer.assign(unread)
            for partition in unread:
                consumer.seek(partition, starts[partition])
            while ends is None or any(reached[partition] < ends[partition] for partition in unread):
                self.check()
                polled = consumer.poll(clients.POLL_MS if ends is None else 20, max_records=1000)
                reached |= clients.positions(consumer, polled)
                yield Stretch([record for records in polled.values() for record in records], dict(reached))

    def producer(self, **options: Any) -> AbstractContextManager[KafkaProducer]:
        largest = max(map(self.room, self._topics)) + 2 * _BATCH_OVERHEAD
        return clients.producer(
            self.settings, max_block_ms=_SEND_SECONDS * 1000, max_request_size=largest, **options
        )

    def send(self, producer: KafkaProducer, record: Outgoing) -> Any:
        topic, key, value, partition, headers = record
        return producer.send(self.name(topic), value, key, list(headers), partition)

    def write(self, records: Iterable[Outgoing]) -> None:
        """Outside any transaction, so a failure may leave some of them written."""
        with self.producer() as producer:
            for record in records:
                self.send(producer, record).get(_SEND_SECONDS)

    def check(self) -> None:
        """Every few seconds, makes sure that the broker answers and the topics are the same."""
        if time.monotonic() < self._next_check:
            return
        if self._describe() != self.shapes:
            raise NotReadyError("a topic was made again, or given more partitions")
        self._next_check = time.monotonic() + min(5, self.settings.session_timeout_seconds / 3)

    def _offsets(self, partitions: Iterable[TopicPartition], which: OffsetSpec) -> Offsets:
        found = self._admin.list_partition_offsets(dict.fromkeys(partitions, which))
        return {partition: each.offset for partition, each in found.items()}

    def _describe(self) -> dict[str, TopicShape]:
        found = {each["name"]: each for each in self._admin.describe_topics([*map(self.name, self._topics)])}
        shapes = {}
        for topic in self._topics:
            described = found[self.name(topic)]
            if described["error_code"] == UnknownTopicOrPartitionError.errno:
                raise NotReadyError(f"the topic {self.name(topic)} does not exist; run `newsift kafka init`")
            if described["error_code"]:
                raise for_code(described["error_code"])(self.name(topic))
            shapes[topic] = TopicShape(str(described["topic_id"]), len(described["partitions"]))
        return shapes

    # A broker that has not yet heard of a new topic gives the same empty answer as one that refuses.
    @cached_property
    @retry(
        retry=retry_if_result(lambda configs: not all(configs.values())),
        wait=wait_fixed(0.25),
        stop=stop_after_delay(10),
        retry_error_callback=lambda state: state.outcome and state.outcome.result(),
    )
    def _configs(self) -> dict[str, dict[str, str]]:
        wanted = [ConfigResource("TOPIC", self.name(topic)) for topic in self._topics]
        found = self._admin.describe_configs(wanted, config_filter="all")["topic"]
        return {
            topic: {name: each["value"] for name, each in found[self.name(topic)].items()}
            for topic in self._topics
        }


def report_deleted(partition: TopicPartition, wanted: int, first_kept: int) -> None:
    """The count is of offsets, some of which may have held a transaction's marker."""
    if wanted < first_kept:
        where = {"topic": partition.topic, "partition": partition.partition, "from_offset": wanted}
        _log.error("records were deleted unread", **where, at_most=first_kept - wanted)
        metrics.lost_records.inc(first_kept - wanted)


def _live_brokers(admin: KafkaAdminClient) -> str:
    live = [each for each in admin.describe_cluster()["brokers"] if not each.get("is_fenced")]
    return ",".join(
        f"[{each['host']}]:{each['port']}" if ":" in each["host"] else f"{each['host']}:{each['port']}"
        for each in live
    )
