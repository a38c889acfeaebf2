"""The relevance worker: `articles` in; one record for each article and channel out."""

from collections import defaultdict
from collections.abc import Sequence

from kafka.consumer.fetcher import ConsumerRecord

from newsift.config import Settings
from newsift.errors import InputError
from newsift.fields import article_from_json
from newsift.intake import Intake
from newsift.records import Arrival, Article
from newsift.stream import metrics
from newsift.stream.kafka import topics
from newsift.stream.kafka.cluster import Cluster
from newsift.stream.kafka.dead_letters import dead_letter, report_dead_letters
from newsift.stream.kafka.membership import Tenure
from newsift.stream.kafka.scored import scored_record
from newsift.stream.kafka.wire import Outgoing
from newsift.stream.kafka.worker import BATCH_BYTES, Steps, report_lag

_BATCH_RECORDS = 1000


class Relevance:
    name, topic = "relevance", topics.ARTICLES

    def __init__(self, settings: Settings) -> None:
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        self._intake = Intake(settings)
        self._fan_out = len(settings.channels)

    def work(self, cluster: Cluster, tenure: Tenure) -> Steps:
        tenure.resume()
        while True:
            # The limits are on what is written, and an article may go to every channel.
            batch = tenure.poll(max(_BATCH_RECORDS // self._fan_out, 1), BATCH_BYTES // self._fan_out)
            outputs = self._score(batch, cluster) if batch else []
            tenure.commit(outputs)
            report_dead_letters(outputs)
            report_lag(topics.ARTICLES, tenure)
            yield

    def _score(self, batch: Sequence[ConsumerRecord], cluster: Cluster) -> list[Outgoing]:
        room = cluster.room(topics.DEAD_LETTERS)
        outputs: list[Outgoing] = []
        readable: list[tuple[ConsumerRecord, Article]] = []
        for record in batch:
            try:
                readable.append((record, article_from_json(record.value or b"")))
            except InputError as error:
                outputs.append(dead_letter(record, error, room))
        arrivals: dict[int, list[Arrival]] = defaultdict(list)
        with metrics.stage("relevance"):
            for arrival in self._intake.admit(article for _, article in readable):
                arrivals[id(arrival.article)].append(arrival)
        for record, article in readable:
            try:
                outputs += [scored_record(arrival, cluster) for arrival in arrivals[id(article)]]
            except InputError as error:
                outputs.append(dead_letter(record, error, room))
        return outputs
