"""The loop that all three workers run."""

import uuid
from contextlib import suppress
from typing import Protocol

from newsift.config import Settings
from newsift.config.watch import SettingsWatcher
from newsift.stream.kafka import topics
from newsift.stream.kafka.cluster import Cluster
from newsift.stream.kafka.layout import check_layout
from newsift.stream.kafka.member import GroupMember, TenureEndedError, join
from newsift.stream.kafka.outages import connected
from newsift.stream.logs import log
from newsift.stream.stop import Stop


class Role(Protocol):
    name: str
    topic: str
    """The topic whose partitions the group shares out."""

    def work(self, member: GroupMember) -> None:
        """For one tenure. It may trust nothing left from an earlier one."""

    def configure(self, settings: Settings) -> None:
        """Takes changed feeds and channels, between two batches."""


def run_worker(role: Role, watcher: SettingsWatcher, stop: Stop) -> None:
    # One name for the life of the process, so that reconnecting ends whatever transaction it left open.
    group, own_name = f"{watcher.current.kafka.prefix}newsift-{role.name}", str(uuid.uuid4())

    def session(cluster: Cluster) -> None:
        check_layout(cluster)
        with join(cluster, role.topic, group, own_name, lambda: watcher.refresh(role.configure)) as member:
            while True:
                with suppress(TenureEndedError):
                    member.begin_tenure()
                    log.info("partitions assigned", worker=role.name, partitions=member.partitions)
                    role.work(member)

    connected(watcher.current.kafka, topics.ALL, session, stop)
    log.info("stopped", worker=role.name)
