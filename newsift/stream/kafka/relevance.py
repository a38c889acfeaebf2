"""The relevance worker: `articles` in; one record for each article and channel out."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NoReturn

from newsift.config import Settings
from newsift.errors import InputError
from newsift.feeds.lenient_json import article_from_json
from newsift.intake import Intake
from newsift.records import Arrival, Article
from newsift.stream import metrics
from newsift.stream.kafka import topics
from newsift.stream.kafka.commit import commit
from newsift.stream.kafka.dead_letters import dead_letter
from newsift.stream.kafka.membership import Tenure
from newsift.stream.kafka.scored import scored_record
from newsift.stream.kafka.wire import BATCH_BYTES, FOLDER_HEADER, Outgoing, Record, header

_BATCH_RECORDS = 1000


class Relevance:
    name, topic = "relevance", topics.ARTICLES

    def __init__(self, settings: Settings) -> None:
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        self._intake = Intake(settings)
        self._fan_out = len(settings.channels)

    def work(self, tenure: Tenure) -> NoReturn:
        tenure.resume(writes=topics.SCORED)
        while True:
            # The limits are on what is written, and an article may go to every channel.
            batch = tenure.poll(max(_BATCH_RECORDS // self._fan_out, 1), BATCH_BYTES // self._fan_out)
            commit(tenure, self._score(batch, tenure) if batch else [])

    def _score(self, batch: Sequence[Record], tenure: Tenure) -> list[Outgoing]:
        cluster = tenure.cluster
        outputs: list[Outgoing] = []
        readable: list[tuple[Record, Article]] = []
        for record in batch:
            try:
                readable.append((record, article_from_json(record.value or b"")))
            except InputError as error:
                outputs.append(dead_letter(record, error, cluster))
        arrivals: dict[int, list[Arrival]] = defaultdict(list)
        folders = {
            article.feed: folder.decode(errors="replace")
            for record, article in readable
            if (folder := header(record, FOLDER_HEADER))
        }
        with metrics.stage("relevance"):
            for arrival in self._intake.admit((article for _, article in readable), folders=folders):
                arrivals[id(arrival.article)].append(arrival)
        for record, article in readable:
            origin = tenure.origin(record)
            try:
                outputs += [scored_record(arrival, cluster, origin) for arrival in arrivals[id(article)]]
            except InputError as error:
                outputs.append(dead_letter(record, error, cluster))
        return outputs
