"""The loop that all three workers run."""

import uuid
from collections.abc import Generator
from contextlib import closing, suppress
from typing import Protocol

from newsift.config import Settings
from newsift.config.kafka import KafkaSettings
from newsift.config.watch import SettingsWatcher
from newsift.stream import metrics
from newsift.stream.kafka import clients, topics
from newsift.stream.kafka.cluster import Cluster
from newsift.stream.kafka.layout import check_layout
from newsift.stream.kafka.membership import RebalancedError, Tenure, join
from newsift.stream.kafka.outages import outlasting_outages
from newsift.stream.logs import get_logger
from newsift.stream.stop import Stop

Steps = Generator[None, None, None]

BATCH_BYTES = 2 * 2**20

_log = get_logger(__name__)


class Role(Protocol):
    name: str
    topic: str
    """The topic whose partitions the group shares out."""

    def work(self, tenure: Tenure) -> Steps:
        """Yields wherever it can safely be stopped. It may trust nothing left from an earlier tenure."""
        ...

    def configure(self, settings: Settings) -> None:
        """Takes changed feeds and channels, between two steps of `work`."""
        ...


def run_worker(role: Role, settings: KafkaSettings, watcher: SettingsWatcher, stop: Stop) -> None:
    group = f"{settings.prefix}newsift-{role.name}"
    # One id for the life of the process, so that reconnecting ends whatever transaction it left open.
    transactional_id = f"{group}-{uuid.uuid4()}"

    def session() -> None:
        with clients.admin(settings) as admin:
            cluster = Cluster(settings, admin, topics.ALL)
            check_layout(cluster)
            with join(cluster, group, transactional_id, role.topic) as member:
                while _goes_on(cluster, stop):
                    if tenure := member.try_to_own():
                        _hold(role, tenure, watcher, stop)

    outlasting_outages(session, settings, stop)
    _log.info("stopped", worker=role.name)


def report_lag(topic: str, tenure: Tenure) -> None:
    metrics.lag({topic: sum(lag or 0 for lag in tenure.lags().values())})


def _hold(role: Role, tenure: Tenure, watcher: SettingsWatcher, stop: Stop) -> None:
    _log.info("partitions assigned", worker=role.name, partitions=tenure.partitions)
    with suppress(RebalancedError), closing(role.work(tenure)) as steps:
        for _ in steps:
            if not _goes_on(tenure.cluster, stop):
                return
            watcher.refresh(role.configure)


def _goes_on(cluster: Cluster, stop: Stop) -> bool:
    metrics.heartbeat()
    if not stop.requested:
        cluster.check()
    return not stop.requested
