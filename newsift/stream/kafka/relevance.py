"""The relevance worker: `articles` in; one record for each article and channel out."""

from collections import defaultdict

from newsift.config import Settings
from newsift.errors import InputError
from newsift.feeds.lenient_json import article_from_json
from newsift.intake import Intake
from newsift.stream import metrics
from newsift.stream.kafka import topics, wire
from newsift.stream.kafka.clients import BATCH_BYTES, Outgoing, Record
from newsift.stream.kafka.cluster import Cluster
from newsift.stream.kafka.commit import commit
from newsift.stream.kafka.worker import GroupMember, GroupWorker

_BATCH_RECORDS = 1000


class RelevanceWorker(GroupWorker):
    name, topic = "relevance", topics.ARTICLES

    def configure(self, settings: Settings) -> None:
        self._intake, self._fan_out = Intake(settings), len(settings.channels)

    def work(self, member: GroupMember) -> None:
        member.resume(writes=topics.SCORED)
        while True:
            # The limits are on what is written, and an article may go to every channel.
            batch = member.poll(max(_BATCH_RECORDS // self._fan_out, 1), BATCH_BYTES // self._fan_out)
            commit(member, self._score(batch, member.cluster) if batch else [])

    def _score(self, batch: list[Record], cluster: Cluster) -> list[Outgoing]:
        readable, outputs, arrivals = [], [], defaultdict(list)
        for record in batch:
            try:
                readable.append((record, article_from_json(record.value or b"")))
            except InputError as error:
                outputs.append(wire.dead_letter(record, error, cluster))
        folders = [wire.folders(record) for record, _ in readable]
        with metrics.stage("relevance"):
            for arrival in self._intake.admit((article for _, article in readable), folders=folders):
                arrivals[id(arrival.article)].append(arrival)
        for record, article in readable:
            origin = wire.origin(record, cluster)
            try:
                outputs += [wire.scored_record(each, cluster, origin) for each in arrivals[id(article)]]
            except InputError as error:
                outputs.append(wire.dead_letter(record, error, cluster))
        return outputs
