"""Looking ahead keeps the models busy, and changes no verdict. A stand-in reads the pairs, in batches."""

from random import Random

import pytest
from msgspec.structs import asdict, replace

from newsift import NoveltyFilter, Settings
from newsift.classifier.judge import Judge
from newsift.encoder.pending import Batcher
from newsift.encoder.reader import Answer, Reader
from newsift.filter.lookahead import pace_on
from newsift.records import Arrival, Wanted
from tests.core.samples import FIRE, edited, stream

ALERTS = "https://alerts.example/feed"


@pytest.fixture(autouse=True)
def batches(monkeypatch):
    """The number of pairs in each."""
    sizes = []

    def answer(pairs):
        sizes.append(len(pairs))
        return [Answer(len(pair.claim) % 12 - 4.0, 3.0) for pair in pairs]

    batcher = Batcher(answer)
    monkeypatch.setattr(Reader, "start", lambda self, pairs: list(map(batcher.submit, pairs)))
    return sizes


def use_pace(monkeypatch, device):
    monkeypatch.setattr("newsift.filter.novelty_filter.pace_on", lambda _: pace_on(device))


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_verdicts_are_those_of_one_at_a_time_even_where_the_forecast_is_wrong(monkeypatch, device):
    use_pace(monkeypatch, device)
    random, arrivals = Random(0), []
    for at, article in enumerate(stream(8, 150)):
        article = replace(article, feed=ALERTS) if random.random() < 0.15 else article
        for channel in random.sample("abc", 2):
            odd = random.choice([{"excluded": "sport"}, {"wanted": Wanted(f"{channel}{at}")}, *[{}] * 10])
            arrivals.append(Arrival(article, channel, at, **odd))
    settings = Settings(feeds=[{"url": ALERTS, "always_deliver": True}], channels={"c": {"threshold": 0.8}})
    with NoveltyFilter(config=settings) as together, NoveltyFilter(config=settings) as singly:
        verdicts = together.decide(arrivals).verdicts
        for arrival, verdict in zip(arrivals, verdicts, strict=True):
            decision = singly.decide([arrival])
            singly.apply(decision.changes)
            assert asdict(decision.verdicts[0]) == asdict(verdict)
    assert {each.kind for each in verdicts} >= {"new", "update", "redundant", "duplicate", "off_topic"}


def test_a_gpu_gets_large_batches_across_articles_and_channels(monkeypatch, batches):
    use_pace(monkeypatch, "cuda")
    arrivals = [Arrival(article, f"c{seed}", 0) for seed in range(8) for article in stream(seed, 24)]
    with NoveltyFilter(config=Settings(early_exits=False)) as novelty_filter:
        novelty_filter.decide(arrivals)
    assert sum(size for size in batches if size > 24) > sum(batches) / 3


def test_channels_with_the_same_sources_share_one_judgement(monkeypatch):
    prepared, prepare = [], Judge.prepare
    monkeypatch.setattr(Judge, "prepare", lambda self, each: prepared.append(each) or prepare(self, each))
    later = edited(FIRE, "Sixty", "Ninety")
    with NoveltyFilter() as novelty_filter:
        for channel in range(0, 40, 2):
            novelty_filter.remember([FIRE], f"c{channel}")
        arrivals = novelty_filter.intake.admit([FIRE, later], "c0")
        verdicts = novelty_filter.decide(
            [replace(each, channel=f"c{channel}") for each in arrivals for channel in range(40)]
        ).verdicts
        assert (len(prepared), novelty_filter.analyse.misses) == (1, 2)
    assert {each.kind for each in verdicts[40:]} == {"update"}
