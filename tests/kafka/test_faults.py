from tests.kafka.trial import run_trial, short_articles

ROUNDS = [
    ["kill novelty", "kill relevance", "kill crawl"],
    ["pause novelty", "join novelty"],
    ["kill brokers"],
    ["wipe novelty"],
]


def test_no_verdict_is_lost_or_doubled_whatever_breaks(broker, program, data, tmp_path):
    program("kcat")
    articles = short_articles(data, 500)
    found = run_trial([broker], tmp_path, articles, ROUNDS, seed=1, session_timeout=3, poll_seconds=1)
    assert (found["articles"], found["channels"]) == (500, 8)
    assert (found["lost"], found["twice"], found["scored twice"]) == (0, 0, 0)
    assert found["novel-documents complete"] and found["subscriber got the same"]
    assert found["same as filter"] >= 0.995
