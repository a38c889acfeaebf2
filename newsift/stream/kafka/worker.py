"""The loop that all three workers run."""

import uuid
from contextlib import suppress
from typing import NoReturn, Protocol

from newsift.config import Settings
from newsift.config.kafka import KafkaSettings
from newsift.config.watch import SettingsWatcher
from newsift.stream import metrics
from newsift.stream.kafka import topics
from newsift.stream.kafka.cluster import connect
from newsift.stream.kafka.layout import check_layout
from newsift.stream.kafka.membership import Tenure, TenureEndedError, join
from newsift.stream.kafka.outages import outlasting_outages
from newsift.stream.logs import get_logger
from newsift.stream.stop import Stop

_log = get_logger(__name__)


class Role(Protocol):
    name: str
    topic: str
    """The topic whose partitions the group shares out."""

    def work(self, tenure: Tenure) -> NoReturn:
        """Until the tenure ends. It may trust nothing left from an earlier one."""

    def configure(self, settings: Settings) -> None:
        """Takes changed feeds and channels, between two batches."""


def run_worker(role: Role, settings: KafkaSettings, watcher: SettingsWatcher, stop: Stop) -> None:
    group = f"{settings.prefix}newsift-{role.name}"
    # One id for the life of the process, so that reconnecting ends whatever transaction it left open.
    transactional_id = f"{group}-{uuid.uuid4()}"

    def between_steps() -> None:
        metrics.heartbeat()
        if stop.requested:
            raise TenureEndedError
        watcher.refresh(role.configure)

    def session() -> None:
        with connect(settings, topics.ALL) as cluster:
            check_layout(cluster)
            with join(cluster, group, transactional_id, role.topic, between_steps) as member:
                while not stop.requested:
                    with suppress(TenureEndedError):
                        tenure = member.next_tenure()
                        _log.info("partitions assigned", worker=role.name, partitions=tenure.partitions)
                        role.work(tenure)

    outlasting_outages(session, settings, stop)
    _log.info("stopped", worker=role.name)
