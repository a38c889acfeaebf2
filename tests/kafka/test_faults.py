from tests.kafka.trial import run_trial
from tests.support import corpus


def test_no_verdict_is_lost_or_doubled_whatever_breaks(broker, data, tmp_path):
    found = run_trial(broker, tmp_path, corpus(data, "reuters21578", 800), faults=7, seed=1)
    assert (found["articles"], found["channels"]) == (800, 8)
    assert (found["lost"], found["twice"], found["scored twice"]) == (0, 0, 0)
    assert found["novel-documents complete"]
    assert found["same as filter"] >= 0.995
