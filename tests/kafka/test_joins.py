from types import SimpleNamespace

import pytest

from newsift.store.changes import Joined, Lapsed
from newsift.stream.kafka.wire import changelog_record, read_change

CLUSTER = SimpleNamespace(shapes={"memory-changelog": SimpleNamespace(partitions=1)})
JOIN, LAPSE = Joined("desk", "a", "b", 5.0), Lapsed("joined", "desk", "a")


@pytest.mark.parametrize("change", [JOIN, LAPSE])
def test_a_join_goes_through_the_changelog(change):
    sent = changelog_record(change, CLUSTER)
    record = SimpleNamespace(topic=sent.topic, partition=0, offset=0, key=sent.key, value=sent.value)
    assert read_change(record) == change
    assert sent.key == changelog_record(JOIN, CLUSTER).key  # so that the tombstone removes it
