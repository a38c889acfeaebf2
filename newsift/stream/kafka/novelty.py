"""The novelty worker: `scored-articles` in; verdicts and the changelog out."""

from collections.abc import Sequence
from typing import NoReturn

from newsift.config import Settings
from newsift.errors import InputError
from newsift.filter import NoveltyFilter
from newsift.filter.novelty_filter import BATCH_SIZE
from newsift.records import Arrival
from newsift.stream import metrics
from newsift.stream.kafka import topics
from newsift.stream.kafka.dead_letters import dead_letter
from newsift.stream.kafka.local_copy import LocalCopy
from newsift.stream.kafka.membership import Tenure
from newsift.stream.kafka.outputs import verdict_records
from newsift.stream.kafka.scored import read_scored
from newsift.stream.kafka.wire import BATCH_BYTES, Header, Outgoing, Record


def without_topics(settings: Settings) -> Settings:
    """Articles come already scored, so this worker's machine needs no topic files."""
    bare: dict[str, object] = {"topic": None, "keywords": []}
    return settings.replace(
        channels={name: channel.model_copy(update=bare) for name, channel in settings.channels.items()}
    )


class Novelty:
    name, topic = "novelty", topics.SCORED

    def __init__(self, novelty_filter: NoveltyFilter) -> None:
        self._filter = novelty_filter

    def configure(self, settings: Settings) -> None:
        self._filter.configure(without_topics(settings))

    def work(self, tenure: Tenure) -> NoReturn:
        copy = LocalCopy(self._filter, tenure)
        with metrics.stage("restore"):
            copy.restore()
        tenure.resume(writes=topics.VERDICTS)
        while True:
            self._judge(tenure.poll(BATCH_SIZE, BATCH_BYTES), tenure, copy)
            copy.sweep()
            metrics.memory(self._filter)

    def _judge(self, batch: Sequence[Record], tenure: Tenure, copy: LocalCopy) -> None:
        arrivals: list[Arrival] = []
        origins: list[Header] = []
        outputs: list[Outgoing] = []
        for record in batch:
            try:
                arrivals.append(read_scored(record, tenure.cluster))
                origins.append(tenure.origin(record))
                copy.judged_until[record.partition] = arrivals[-1].arrived
            except InputError as error:
                outputs.append(dead_letter(record, error, tenure.cluster))
        if not arrivals:
            return copy.commit([], outputs)
        with metrics.stage("novelty"):
            verdicts, changes = self._filter.decide(arrivals)
        for arrival, origin, verdict in zip(arrivals, origins, verdicts, strict=True):
            outputs += verdict_records(verdict, arrival.arrived, origin, tenure.cluster)
        copy.commit(changes, outputs)
        metrics.judged(arrivals, verdicts)
